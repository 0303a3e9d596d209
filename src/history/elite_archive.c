#include "history/elite_archive.h"

#include "base/number.h"

#include <stdlib.h>

// More than any model is trained on.
constexpr size_t DEFAULT_MAX_SIZE = 300;

typedef struct {
    Trials replicates; // of one point, oldest first
    ObjectiveVector mean;
    double violation, fitness;
} PointSummary;

typedef struct {
    size_t count;
    PointSummary *items;
} PointSummaries;

static const Trial *get_latest_trial(const PointSummary *summary) {
    return summary->replicates.items[summary->replicates.count - 1];
}

static int compare_by_point(const void *a, const void *b) {
    const Trial *first = *(const Trial *const *)a;
    const Trial *second = *(const Trial *const *)b;
    if (first->point_index != second->point_index) {
        return first->point_index < second->point_index ? -1 : 1;
    }
    return first->public_view.id < second->public_view.id ? -1 : 1;
}

static int compare_summaries(const void *a, const void *b) {
    const PointSummary *first = a;
    const PointSummary *second = b;
    if (get_latest_trial(first)->is_within_space != get_latest_trial(second)->is_within_space) {
        return get_latest_trial(first)->is_within_space ? -1 : 1;
    }
    int order = compare_numbers(&first->violation, &second->violation);
    order = order ? order : compare_numbers(&second->fitness, &first->fitness);
    return order ? order
           : get_latest_trial(first)->public_view.id < get_latest_trial(second)->public_view.id ? -1
                                                                                                : 1;
}

// Sorts the trials, and adds a summary for each distinct point among them.
static void group_by_point(Trials trials, PointSummaries *summaries) {
    qsort((void *)trials.items, trials.count, sizeof *trials.items, compare_by_point);
    for (size_t i = 0; i < trials.count; i++) {
        if (i == 0 || trials.items[i]->point_index != trials.items[i - 1]->point_index) {
            summaries->items[summaries->count++].replicates.items = &trials.items[i];
        }
        PointSummary *summary = &summaries->items[summaries->count - 1];
        double count = (double)++summary->replicates.count;
        for (size_t g = 0; g < GASURR_MOST_GOALS; g++) {
            summary->mean.values[g] +=
                (trials.items[i]->objectives.values[g] - summary->mean.values[g]) / count;
        }
        summary->fitness = summary->mean.values[0];
    }
}

static double sum_violations(Trials trials, const Outputs *outputs, size_t output) {
    double sum = 0;
    for (size_t i = 0; i < trials.count; i++) {
        sum += output_compute_violation(&outputs->items[output], trials.items[i]->outputs[output]);
    }
    return sum;
}

// Each constraint's violation is divided by its sum over the trials, so units do not matter.
static void add_violations(const EliteArchive *archive, size_t output, PointSummaries summaries) {
    double sum = sum_violations(archive->trials, archive->outputs, output);
    for (size_t i = 0; i < summaries.count && sum > 0; i++) {
        PointSummary *summary = &summaries.items[i];
        summary->violation += sum_violations(summary->replicates, archive->outputs, output) / sum;
    }
}

// Only eligible points are sorted, since another must not lower their rank.
static gasurr_status assign_nsga2_fitness(PointSummaries summaries, gasurr_error *error) {
    SCRATCH(scratch);
    ObjectiveVector *objectives = NEW(&scratch, ObjectiveVector, summaries.count);
    double *fitnesses = NEW(&scratch, double, summaries.count);
    PointSummary **eligible = NEW(&scratch, PointSummary *, summaries.count);
    TRY(arena_check(&scratch, error));
    size_t eligible_count = 0;
    for (size_t i = 0; i < summaries.count; i++) {
        PointSummary *summary = &summaries.items[i];
        if (get_latest_trial(summary)->is_within_space && summary->violation == 0) {
            eligible[eligible_count] = summary;
            objectives[eligible_count++] = summary->mean;
        }
    }
    TRY(pareto_compute_nsga2_fitness(eligible_count, objectives, fitnesses, error));
    for (size_t i = 0; i < eligible_count; i++) {
        eligible[i]->fitness = fitnesses[i];
    }
    return GASURR_OK;
}

static gasurr_status rank_points(const EliteArchive *archive, PointSummaries *summaries,
                                 Arena *arena, gasurr_error *error) {
    Trials trials = archive->trials;
    trials.items = (const Trial **)COPY(arena, trials.items, trials.count);
    *summaries = (PointSummaries){0, NEW(arena, PointSummary, trials.count)};
    TRY(arena_check(arena, error));
    group_by_point(trials, summaries);
    for (size_t output = 0; output < archive->outputs->count; output++) {
        if (output_has_constraint(&archive->outputs->items[output])) {
            add_violations(archive, output, *summaries);
        }
    }
    TRY(archive->outputs->objective_count > 1 ? assign_nsga2_fitness(*summaries, error)
                                              : GASURR_OK);
    qsort(summaries->items, summaries->count, sizeof *summaries->items, compare_summaries);
    return GASURR_OK;
}

// Telling a result must not fail. If memory is short, pruning is postponed.
void elite_archive_add_trial(EliteArchive *archive, const Trial *trial) {
    Trials *trials = &archive->trials;
    trials->items[trials->count++] = trial;
    size_t size_limit = max_size(archive->max_size, DEFAULT_MAX_SIZE);
    SCRATCH(scratch);
    PointSummaries summaries;
    if (trials->count < 2 * max_size(size_limit, archive->survivor_count) ||
        rank_points(archive, &summaries, &scratch, nullptr) != GASURR_OK) {
        return;
    }
    trials->count = 0;
    for (size_t i = 0; i < min_size(size_limit, summaries.count); i++) {
        Trials replicates = summaries.items[i].replicates;
        for (size_t r = 0; r < replicates.count; r++) {
            trials->items[trials->count++] = replicates.items[r];
        }
    }
    archive->survivor_count = trials->count;
}

gasurr_status elite_archive_rank_trials(const EliteArchive *archive, Trials *ranked, Arena *arena,
                                        gasurr_error *error) {
    SCRATCH(scratch);
    PointSummaries summaries;
    TRY(rank_points(archive, &summaries, &scratch, error));
    *ranked = (Trials){0, NEW(arena, const Trial *, summaries.count)};
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < summaries.count; i++) {
        const Trial *trial = ranked->items[ranked->count] = get_latest_trial(&summaries.items[i]);
        ranked->count += trial->is_encodable;
    }
    return GASURR_OK;
}
