#include "ga/evolution.h"

#include "ga/operators.h"
#include "space/candidates.h"

#include <math.h>
#include <string.h>

constexpr double CANDIDATE_SAMPLE_FRACTION = 0.4;
constexpr size_t CANDIDATE_NEIGHBOR_COUNT = 48;

gasurr_status evolution_init(Evolution *evolution, Arena *arena, gasurr_error *error) {
    size_t dimension = evolution->space->variable_count;
    evolution->operators = ga_read_operators(evolution->options);
    evolution->member_count = 0;
    evolution->points = NEW(arena, double, evolution->population_size *dimension);
    evolution->scores = NEW(arena, double, evolution->population_size);
    evolution->offspring = NEW(arena, double, evolution->population_size *dimension);
    evolution->offspring_scores = NEW(arena, double, evolution->population_size);
    evolution->scored_points = (PointSet){.arena = arena, .dimension = dimension};
    return arena_check(arena, error);
}

static void insert_individual(Evolution *evolution, const double *x, double score) {
    size_t dimension = evolution->space->variable_count;
    size_t index = evolution->member_count;
    while (index > 0 && score > evolution->scores[index - 1]) {
        index--;
    }
    if (index == evolution->population_size || !(score > -INFINITY)) {
        return;
    }
    evolution->member_count = min_size(evolution->member_count + 1, evolution->population_size);
    size_t shifted_count = evolution->member_count - 1 - index;
    double *slot = &evolution->points[index * dimension];
    memmove(slot + dimension, slot, shifted_count * dimension * sizeof *slot);
    memcpy(slot, x, dimension * sizeof *slot);
    memmove(&evolution->scores[index + 1], &evolution->scores[index], shifted_count * sizeof score);
    evolution->scores[index] = score;
}

static gasurr_status evaluate_and_select(Evolution *evolution, const double *points, size_t count,
                                         gasurr_error *error) {
    PointSet *scored = &evolution->scored_points;
    for (size_t i = 0; i < count;) {
        size_t first = scored->count;
        for (; i < count && scored->count - first < evolution->population_size; i++) {
            if (!point_set_add(scored, &points[i * scored->dimension])) {
                return error_no_memory(error);
            }
        }
        evolution->fitness(evolution->user, scored->count - first, point_set_get(scored, first),
                           evolution->offspring_scores);
        for (size_t j = first; j < scored->count; j++) {
            insert_individual(evolution, point_set_get(scored, j),
                              evolution->offspring_scores[j - first]);
        }
    }
    return GASURR_OK;
}

gasurr_status evolution_add_offspring(Evolution *evolution, const double *parents,
                                      size_t parent_count, size_t count, gasurr_error *error) {
    while (count > 0) {
        size_t batch_size = min_size(count, evolution->population_size);
        for (size_t i = 0; i < batch_size; i++) {
            double *x = &evolution->offspring[i * evolution->space->variable_count];
            if (parent_count > 0) {
                ga_create_offspring(&evolution->operators, evolution->space, parents, parent_count,
                                    evolution->random, x);
            } else {
                space_sample(evolution->space, evolution->random, x);
            }
        }
        TRY(evaluate_and_select(evolution, evolution->offspring, batch_size, error));
        count -= batch_size;
    }
    return GASURR_OK;
}

gasurr_status evolution_run(Evolution *evolution, size_t generation_count, gasurr_error *error) {
    for (size_t i = 0; i < generation_count; i++) {
        TRY(evolution_add_offspring(evolution, evolution->points, evolution->member_count,
                                    evolution->population_size, error));
    }
    return GASURR_OK;
}

static bool is_unscored(const void *user, const double *x) {
    const Evolution *evolution = user;
    return point_set_find(&evolution->scored_points, x) == SIZE_MAX;
}

// `points` has capacity for CANDIDATE_NEIGHBOR_COUNT.
static gasurr_status add_nearest_candidates(Evolution *evolution, const double *x, double *points,
                                            gasurr_error *error) {
    const CandidateList *list = evolution->space->candidates;
    size_t indices[CANDIDATE_NEIGHBOR_COUNT];
    NearestQuery query = {CANDIDATE_NEIGHBOR_COUNT, is_unscored, evolution};
    size_t count = candidates_find_nearest(evolution->space, x, query, indices);
    for (size_t i = 0; i < count; i++) {
        memcpy(&points[i * list->dimension], candidates_get_point(list, indices[i]),
               list->dimension * sizeof *points);
    }
    return evaluate_and_select(evolution, points, count, error);
}

gasurr_status evolution_search_candidates(Evolution *evolution, const double *parents,
                                          size_t parent_count, size_t max_count,
                                          gasurr_error *error) {
    const CandidateList *list = evolution->space->candidates;
    if (list->row_count <= max_count) {
        return evaluate_and_select(evolution, list->points, list->row_count, error);
    }
    SCRATCH(scratch);
    PointSet expanded = {.arena = &scratch, .dimension = list->dimension};
    double *points = NEW(&scratch, double, (CANDIDATE_NEIGHBOR_COUNT * list->dimension));
    TRY(arena_check(&scratch, error));
    size_t sample_count = (size_t)(CANDIDATE_SAMPLE_FRACTION * (double)max_count);
    TRY(evolution_add_offspring(evolution, nullptr, 0, sample_count, error));
    for (size_t i = 0; i < parent_count; i++) {
        TRY(add_nearest_candidates(evolution, &parents[i * list->dimension], points, error));
    }
    // Best-first search, until the neighbours of the whole population are known.
    for (size_t i = 0; i < evolution->member_count && evolution->scored_points.count < max_count;) {
        const double *x = &evolution->points[i++ * list->dimension];
        if (point_set_find(&expanded, x) == SIZE_MAX) {
            TRY(point_set_add(&expanded, x) ? add_nearest_candidates(evolution, x, points, error)
                                            : error_no_memory(error));
            i = 0;
        }
    }
    return GASURR_OK;
}
