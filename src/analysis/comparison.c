#include "analysis/comparison.h"

#include "analysis/rank_test.h"
#include "base/number.h"
#include "base/random.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>
#include <string.h>

constexpr size_t RESAMPLE_COUNT = 4000;
constexpr size_t TAIL_COUNT = RESAMPLE_COUNT / 40; // of a 95% interval

const gasurr_standing *comparison_find_standing(const gasurr_comparison *comparison,
                                                const char *label) {
    for (size_t i = 0; i < comparison->count; i++) {
        if (strcmp(comparison->standings[i].label, label) == 0) {
            return &comparison->standings[i];
        }
    }
    return nullptr;
}

// At most 9 digits, so that it is easy to pass to `gasurr run --seed`.
uint64_t comparison_derive_seed(uint64_t seed, size_t repeat) {
    Random random = random_create_stream(seed, repeat);
    return random_index(&random, 1'000'000'000);
}

static double replace_infinity_with_nan(double value) {
    return isfinite(value) ? value : NAN;
}

// The smallest value that at least half of `values` do not exceed. Reorders them.
static double select_lower_median(double *values, size_t count) {
    return gsl_stats_select(values, 1, count, (count - 1) / 2);
}

// The value of each run after `budget` evaluations, as a loss; INFINITY without a feasible result.
static double *compute_losses(const Curves *curves, size_t budget, double sign, Arena *arena) {
    double *losses = NEW(arena, double, curves->repeats);
    for (size_t r = 0; losses && r < curves->repeats; r++) {
        double value = curves->values[r * curves->budget + budget - 1];
        losses[r] = isnan(value) ? INFINITY : -sign * value;
    }
    return losses;
}

// The evaluations that each run needed to reach the target; `censored_value` for one that never
// did.
static double *count_evaluations_to_target(const Curves *curves, double sign, double target,
                                           double censored_value, Arena *arena) {
    double *counts = NEW(arena, double, curves->repeats);
    for (size_t r = 0; counts && r < curves->repeats; r++) {
        const double *curve = &curves->values[r * curves->budget];
        size_t n = 0;
        while (n < curves->budget && !(sign * curve[n] >= sign * target)) {
            n++;
        }
        counts[r] = n < curves->budget ? (double)(n + 1) : censored_value;
    }
    return counts;
}

gasurr_status comparison_compute_target(const Curves *curves, double sign, double *target,
                                        gasurr_error *error) {
    SCRATCH(scratch);
    double *losses = compute_losses(curves, curves->budget, sign, &scratch);
    TRY(arena_check(&scratch, error));
    *target = replace_infinity_with_nan(-sign * select_lower_median(losses, curves->repeats));
    return GASURR_OK;
}

static double resample_median(const double *values, size_t count, Random *random, double *buffer) {
    for (size_t i = 0; i < count; i++) {
        buffer[i] = values[random_index(random, count)];
    }
    return select_lower_median(buffer, count);
}

// Percentile bootstrap. A censored run counts as its budget for the baseline and as infinite for
// the other strategy, so the interval is conservative.
static gasurr_status bootstrap_saving(const Curves *curves, const Curves *baseline, double sign,
                                      double target, double interval[2], gasurr_error *error) {
    SCRATCH(scratch);
    double *counts = count_evaluations_to_target(curves, sign, target, INFINITY, &scratch);
    double *baseline_counts =
        count_evaluations_to_target(baseline, sign, target, (double)baseline->budget, &scratch);
    double *buffer = NEW(&scratch, double, curves->repeats + baseline->repeats);
    double *savings = NEW(&scratch, double, RESAMPLE_COUNT);
    TRY(arena_check(&scratch, error));
    Random random = random_create_stream(0, 0);
    for (size_t i = 0; i < RESAMPLE_COUNT; i++) {
        double needed = resample_median(counts, curves->repeats, &random, buffer);
        savings[i] =
            1 - needed / resample_median(baseline_counts, baseline->repeats, &random, buffer);
    }
    gsl_sort(savings, 1, RESAMPLE_COUNT);
    interval[0] = replace_infinity_with_nan(savings[TAIL_COUNT]);
    interval[1] = replace_infinity_with_nan(savings[RESAMPLE_COUNT - 1 - TAIL_COUNT]);
    return GASURR_OK;
}

gasurr_status comparison_compute_statistics(const Curves *curves, const Curves *baseline,
                                            double sign, double target, gasurr_standing *standing,
                                            gasurr_error *error) {
    SCRATCH(scratch);
    double *losses = compute_losses(curves, curves->budget, sign, &scratch);
    double *counts = count_evaluations_to_target(curves, sign, target, INFINITY, &scratch);
    double *baseline_counts =
        count_evaluations_to_target(baseline, sign, target, INFINITY, &scratch);
    TRY(arena_check(&scratch, error));
    size_t reached_count = 0;
    double total_evaluations = 0;
    for (size_t r = 0; r < curves->repeats; r++) {
        reached_count += isfinite(counts[r]) != 0;
        total_evaluations += fmin(counts[r], (double)curves->budget);
    }
    standing->expected_running_time =
        reached_count ? total_evaluations / (double)reached_count : NAN;
    standing->budget = curves->budget;
    standing->best =
        replace_infinity_with_nan(-sign * gsl_stats_median(losses, 1, curves->repeats));
    standing->reached = (double)reached_count / (double)curves->repeats;
    standing->evaluations = replace_infinity_with_nan(select_lower_median(counts, curves->repeats));
    standing->saved =
        1 - standing->evaluations /
                replace_infinity_with_nan(select_lower_median(baseline_counts, baseline->repeats));
    standing->saved_lower_bound =
        isnan(standing->saved) ? 1 - standing->evaluations / (double)baseline->budget : NAN;
    if (curves == baseline) {
        standing->saved_interval[0] = standing->saved_interval[1] = standing->saved;
        return GASURR_OK;
    }
    TRY(bootstrap_saving(curves, baseline, sign, target, standing->saved_interval, error));
    if (!isnan(standing->saved_lower_bound)) { // the baseline may need any number of evaluations
        standing->saved_interval[1] = 1;
    }
    return GASURR_OK;
}

// NaN is the worst loss.
static int compare_losses(double a, double b) {
    return isnan(a) || isnan(b) ? (isnan(a) != 0) - (isnan(b) != 0) : (a > b) - (a < b);
}

int comparison_compare_standings(const gasurr_standing *a, const gasurr_standing *b, double sign) {
    int order = compare_losses(a->evaluations, b->evaluations);
    return order ? order : compare_losses(-sign * a->best, -sign * b->best);
}

// Both sides are censored at the smaller budget: beyond it, the order of two runs is unknown.
static gasurr_status test_pair(const gasurr_standing *first, const gasurr_standing *second,
                               double sign, double target, gasurr_pairwise_test *test,
                               gasurr_error *error) {
    SCRATCH(scratch);
    size_t budget = min_size(first->budget, second->budget);
    double *counts[2], *losses[2];
    for (size_t side = 0; side < 2; side++) {
        Curves curves = comparison_get_curves(side ? second : first);
        counts[side] = count_evaluations_to_target(&curves, sign, target, INFINITY, &scratch);
        losses[side] = compute_losses(&curves, budget, sign, &scratch);
        TRY(arena_check(&scratch, error));
        for (size_t r = 0; r < curves.repeats; r++) {
            counts[side][r] = counts[side][r] > (double)budget ? INFINITY : counts[side][r];
        }
    }
    RankTest runtime, best;
    TRY(rank_test_compute(first->repeats, counts[0], second->repeats, counts[1], &runtime, error));
    TRY(rank_test_compute(first->repeats, losses[0], second->repeats, losses[1], &best, error));
    *test = (gasurr_pairwise_test){.labels = {first->label, second->label},
                                   .budget = budget,
                                   .unadjusted_p_value = runtime.p_value,
                                   .effect_size = runtime.effect_size,
                                   .best_p_value = best.p_value,
                                   .best_effect_size = best.effect_size};
    return GASURR_OK;
}

gasurr_status comparison_test_pairs(gasurr_comparison *comparison, double sign, Arena *arena,
                                    gasurr_error *error) {
    SCRATCH(scratch);
    size_t count = comparison->count * (comparison->count - 1) / 2;
    gasurr_pairwise_test *tests = NEW(arena, gasurr_pairwise_test, count);
    double *p_values = NEW(&scratch, double, 2 * count);
    TRY(arena_check(arena, error));
    TRY(arena_check(&scratch, error));
    for (size_t i = 0, k = 0; i < comparison->count; i++) {
        for (size_t j = i + 1; j < comparison->count; j++, k++) {
            TRY(test_pair(&comparison->standings[i], &comparison->standings[j], sign,
                          comparison->target, &tests[k], error));
            p_values[k] = tests[k].unadjusted_p_value;
            p_values[count + k] = tests[k].best_p_value;
        }
    }
    TRY(rank_test_adjust_holm(count, p_values, error));
    TRY(rank_test_adjust_holm(count, p_values + count, error));
    for (size_t k = 0; k < count; k++) {
        tests[k].p_value = p_values[k];
        tests[k].best_p_value = p_values[count + k];
    }
    comparison->pairwise_test_count = count;
    comparison->pairwise_tests = tests;
    return GASURR_OK;
}
