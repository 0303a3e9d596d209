#include "study/compare/standings.h"

#include "analysis/runtime_ecdf.h"
#include "base/number_format.h"
#include "report/description.h"
#include "strategy/settings.h"
#include "study/hypervolume_metric.h"

#include <math.h>
#include <string.h>

static gasurr_standing create_standing(const StrategyConfig *entry) {
    return (gasurr_standing){.name = entry->curves ? "curves"
                                                   : strategy_get_name(&entry->settings.strategy),
                             .label = entry->label,
                             .best = NAN,
                             .reached = NAN,
                             .evaluations = NAN,
                             .saved = NAN,
                             .saved_interval = {NAN, NAN},
                             .saved_lower_bound = NAN,
                             .saved_by_surrogate = NAN,
                             .saved_by_surrogate_interval = {NAN, NAN},
                             .saved_by_surrogate_lower_bound = NAN,
                             .expected_running_time = NAN,
                             .rank = NAN,
                             .imported = entry->curves};
}

static const char *format_target(const Config *problem, const gasurr_comparison *result,
                                 Arena *arena) {
    const Outputs *outputs = &problem->outputs;
    const char *names[GASURR_MOST_GOALS] = {};
    for (size_t g = 0; g < outputs->objective_count; g++) {
        names[g] = description_format_score_name(outputs_get_objective(outputs, g), arena);
    }
    bool is_multi_objective = outputs->objective_count > 1;
    const char *text =
        arena_format(arena, "%s of %s or %s%s", is_multi_objective ? "hypervolume" : names[0],
                     format_rounded(result->target, 6).text,
                     outputs_get_metric_sign(outputs) > 0 ? "more" : "less",
                     problem->has_target ? "" : ", which half of the baseline's runs reached");
    for (size_t g = 0; text && is_multi_objective && g < outputs->objective_count; g++) {
        text = arena_format(arena, "%s%s%s = %s", text, g ? ", " : ". Reference point: ", names[g],
                            format_rounded(result->reference[g], 6).text);
    }
    return text;
}

static gasurr_status fill_standing(const Config *problem, const Curves *curves, size_t index,
                                   const gasurr_comparison *result, gasurr_standing *standing,
                                   Arena *arena, gasurr_error *error) {
    double sign = outputs_get_metric_sign(&problem->outputs);
    const Curves *own = &curves[index];
    double *ecdf = NEW(arena, double, own->budget);
    TRY(arena_check(arena, error));
    runtime_ecdf_compute(own, sign, result->ecdf_targets, ecdf);
    *standing = create_standing(&problem->strategies[index]);
    standing->repeats = own->repeats;
    standing->values = own->values;
    standing->runtime_ecdf = ecdf;
    size_t control = problem->strategies[index].control;
    if (control != SIZE_MAX) {
        gasurr_standing against;
        TRY(comparison_compute_statistics(own, &curves[control], sign, result->target, &against,
                                          error));
        standing->control = problem->strategies[control].label;
        standing->saved_by_surrogate = against.saved;
        standing->saved_by_surrogate_lower_bound = against.saved_lower_bound;
        memcpy(standing->saved_by_surrogate_interval, against.saved_interval,
               sizeof against.saved_interval);
    }
    return comparison_compute_statistics(own, curves, sign, result->target, standing, error);
}

gasurr_status standings_summarize_problem(const Config *problem, const Curves *curves,
                                          gasurr_comparison *result, Arena *arena,
                                          gasurr_error *error) {
    size_t count = problem->strategy_count;
    gasurr_standing *standings = NEW(arena, gasurr_standing, count);
    TRY(arena_check(arena, error));
    if (problem->outputs.objective_count > 1) {
        TRY(hypervolume_metric_fill_curves(curves, count, &problem->outputs, result->reference,
                                           error));
    }
    double sign = outputs_get_metric_sign(&problem->outputs);
    result->name = problem->name;
    result->target = problem->target;
    if (!problem->has_target) {
        TRY(comparison_compute_target(curves, sign, &result->target, error));
    }
    result->target_summary =
        isnan(result->target) ? nullptr : format_target(problem, result, arena);
    TRY(runtime_ecdf_choose_targets(count, curves, sign, result->ecdf_targets, error));
    for (size_t i = 0; i < count; i++) {
        if (curves[i].repeats) {
            TRY(fill_standing(problem, curves, i, result, &standings[result->count++], arena,
                              error));
        }
    }
    result->standings = standings;
    return comparison_test_pairs(result, sign, arena, error);
}

static bool covers_all_problems(const gasurr_comparison *comparison, const char *label) {
    for (size_t p = 0; p < comparison->problem_count; p++) {
        if (!comparison_find_standing(&comparison->problems[p], label)) {
            return false;
        }
    }
    return true;
}

// Tied entries share the mean of their ranks. An entry takes part if its rank is not NaN.
static void rank_standings(size_t count, gasurr_standing *standings, double sign) {
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (!isnan(standings[i].rank) && !isnan(standings[j].rank)) {
                int order = comparison_compare_standings(&standings[i], &standings[j], sign);
                standings[i].rank += (1.0 + order) / 2;
                standings[j].rank += (1.0 - order) / 2;
            }
        }
    }
}

// Past its budget on a problem, an entry keeps its last fraction there.
static gasurr_status average_problems(const gasurr_comparison *comparison, gasurr_standing *mean,
                                      Arena *arena, gasurr_error *error) {
    size_t count = comparison->problem_count;
    for (size_t p = 0; p < count; p++) {
        mean->budget = max_size(
            mean->budget, comparison_find_standing(&comparison->problems[p], mean->label)->budget);
    }
    double *ecdf = NEW(arena, double, mean->budget), rank_sum = 0;
    TRY(arena_check(arena, error));
    for (size_t p = 0; p < count; p++) {
        const gasurr_standing *standing =
            comparison_find_standing(&comparison->problems[p], mean->label);
        rank_sum += standing->rank;
        for (size_t n = 0; n < mean->budget; n++) {
            ecdf[n] += standing->runtime_ecdf[min_size(n, standing->budget - 1)] / (double)count;
        }
    }
    mean->rank = rank_sum / (double)count;
    mean->runtime_ecdf = ecdf;
    return GASURR_OK;
}

gasurr_status standings_rank_entries(const Config *config, gasurr_comparison *comparison,
                                     Arena *arena, gasurr_error *error) {
    for (size_t p = 0; p < config_count_problems(config); p++) {
        const gasurr_comparison *result = comparison_get_problem(comparison, p);
        gasurr_standing *standings = (gasurr_standing *)result->standings;
        for (size_t i = 0; i < result->count; i++) {
            standings[i].rank = covers_all_problems(comparison, standings[i].label) ? 1 : NAN;
        }
        rank_standings(result->count, standings,
                       outputs_get_metric_sign(&config_get_problem(config, p)->outputs));
    }
    if (!config->problems) {
        return GASURR_OK;
    }
    gasurr_standing *means = NEW(arena, gasurr_standing, config->strategy_count);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < config->strategy_count; i++) {
        means[i] = create_standing(&config->strategies[i]);
        if (covers_all_problems(comparison, means[i].label)) {
            TRY(average_problems(comparison, &means[i], arena, error));
        }
    }
    comparison->count = config->strategy_count;
    comparison->standings = means;
    return GASURR_OK;
}
