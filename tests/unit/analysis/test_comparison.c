#include "analysis/comparison.h"
#include "analysis/rank_test.h"
#include "analysis/runtime_ecdf.h"
#include "base/number.h"
#include "support/suite.h"

#include <math.h>

constexpr size_t BUDGET = 100;
constexpr size_t MAX_RUNS = 5;
constexpr size_t NEVER = BUDGET + 1;

// Each run scores 0 until it reaches the target, and `sign` from then on.
static Curves build_step_curves(double *values, const size_t *evaluations_to_target, size_t repeats,
                                double sign) {
    for (size_t i = 0; i < repeats * BUDGET; i++) {
        values[i] = i % BUDGET + 1 >= evaluations_to_target[i / BUDGET] ? sign : 0;
    }
    return (Curves){.budget = BUDGET, .repeats = repeats, .values = values};
}

static gasurr_standing summarize_runs(const size_t *strategy_counts, const size_t *baseline_counts,
                                      size_t repeats, double sign) {
    double values[2][MAX_RUNS * BUDGET];
    Curves curves = build_step_curves(values[0], strategy_counts, repeats, sign);
    Curves baseline = build_step_curves(values[1], baseline_counts, repeats, sign);
    gasurr_standing standing;
    ck_assert_int_eq(
        comparison_compute_statistics(&curves, &baseline, sign, sign, &standing, nullptr),
        GASURR_OK);
    return standing;
}

START_TEST(test_comparison_uses_lower_median) {
    double sign = _i ? 1 : -1;
    gasurr_standing standing =
        summarize_runs((size_t[]){NEVER, 20, 10, NEVER}, (size_t[]){80, 70, 90, 95}, 4, sign);
    ck_assert_double_eq(standing.evaluations, 20);
    ck_assert_double_eq(standing.reached, 0.5);
    ck_assert_double_eq(standing.saved, 0.75);
    ck_assert_double_eq(standing.best, sign / 2);
    // 5 of 16 resamples hold too many censored runs to have a median.
    ck_assert_double_nan(standing.saved_interval[0]);
    // Only 1.3% of them pair 10 with 95, and 8% pair it with 90 or more.
    ck_assert_double_eq(standing.saved_interval[1], 1 - 10.0 / 90);
}

START_TEST(test_comparison_censors_baseline_at_budget) {
    gasurr_standing standing =
        summarize_runs((size_t[]){10, 10, 10}, (size_t[]){50, 50, NEVER}, 3, 1);
    ck_assert_double_eq(standing.saved_interval[0], 0.8);
    ck_assert_double_eq(standing.saved_interval[1], 0.9);
}

START_TEST(test_comparison_saving_is_nan_without_median) {
    gasurr_standing standing =
        summarize_runs((size_t[]){1, NEVER, NEVER}, (size_t[]){50, 50, 50}, 3, 1);
    ck_assert_double_nan(standing.evaluations);
    ck_assert_double_nan(standing.saved);
    standing = summarize_runs((size_t[]){5, 5, 5}, (size_t[]){50, NEVER, NEVER}, 3, 1);
    ck_assert_double_nan(standing.saved);
}

START_TEST(test_comparison_target_is_median_final_value) {
    Curves curves = {.budget = 1, .repeats = 4, .values = (double[]){3, NAN, 1, 7}};
    double target;
    ck_assert_int_eq(comparison_compute_target(&curves, 1, &target, nullptr), GASURR_OK);
    ck_assert_double_eq(target, 3);
    curves = (Curves){.budget = 1, .repeats = 5, .values = (double[]){4, NAN, 1, 7, 2}};
    ck_assert_int_eq(comparison_compute_target(&curves, -1, &target, nullptr), GASURR_OK);
    ck_assert_double_eq(target, 4);
    curves = (Curves){.budget = 1, .repeats = 3, .values = (double[]){NAN, NAN, 1}};
    ck_assert_int_eq(comparison_compute_target(&curves, 1, &target, nullptr), GASURR_OK);
    ck_assert_double_nan(target);
}

START_TEST(test_comparison_bounds_saving_when_baseline_misses_target) {
    gasurr_standing standing =
        summarize_runs((size_t[]){20, 30, NEVER}, (size_t[]){50, NEVER, NEVER}, 3, 1);
    ck_assert_double_eq(standing.saved_lower_bound, 0.7);
    ck_assert_double_eq(standing.saved_interval[1], 1);
    ck_assert_double_eq(standing.expected_running_time, (20 + 30 + 100) / 2.0);
    standing = summarize_runs((size_t[]){NEVER, NEVER, NEVER}, (size_t[]){5, 5, 5}, 3, 1);
    ck_assert(isnan(standing.saved_lower_bound) && isnan(standing.expected_running_time));
}

// From scipy.stats.mannwhitneyu with its defaults; the effect size is 1 - U / (m n).
static const struct {
    size_t a_count, b_count;
    double a[11], b[11], p_value, effect_size;
} RANK_TESTS[] = {
    {5, 5, {12, 15, 9, 20, 31}, {25, 40, 33, 18, 52}, 0.05555555555555555, 0.88},
    {3, 10, {3, 1, 2}, {4, 5, 6, 7, 8, 9, 10, 11, 12, 13}, 0.006993006993006993, 1},
    {11,
     11,
     {1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21},
     {8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28},
     0.03561636409984438,
     0.768595041322314},
    {6,
     7,
     {10, 20, 20, INFINITY, 35, 12},
     {20, INFINITY, INFINITY, INFINITY, 50, 35, INFINITY},
     0.05430401669951195,
     0.8214285714285714},
    {2, 2, {1, 4}, {2, 3}, 1, 0.5},
    {2, 2, {INFINITY, INFINITY}, {INFINITY, INFINITY}, 1, 0.5},
};

START_TEST(test_rank_test_matches_scipy) {
    typeof_unqual(RANK_TESTS[0]) samples = RANK_TESTS[_i];
    RankTest test, swapped;
    ck_assert_int_eq(
        rank_test_compute(samples.a_count, samples.a, samples.b_count, samples.b, &test, nullptr),
        GASURR_OK);
    ck_assert_int_eq(rank_test_compute(samples.b_count, samples.b, samples.a_count, samples.a,
                                       &swapped, nullptr),
                     GASURR_OK);
    ck_assert_double_eq_tol(test.p_value, samples.p_value, 1e-14);
    ck_assert_double_eq_tol(test.effect_size, samples.effect_size, 1e-14);
    ck_assert_double_eq_tol(swapped.p_value, samples.p_value, 1e-14);
    ck_assert_double_eq_tol(swapped.effect_size, 1 - samples.effect_size, 1e-14);
}

START_TEST(test_holm_adjustment_is_monotonic_and_capped) {
    double p_values[] = {0.04, 0.01, 0.7, 0.035, 0.6};
    const double expected[] = {4 * 0.035, 5 * 0.01, 1, 4 * 0.035, 1};
    ck_assert_int_eq(rank_test_adjust_holm(COUNT_OF(p_values), p_values, nullptr), GASURR_OK);
    for (size_t i = 0; i < COUNT_OF(p_values); i++) {
        ck_assert_double_eq_tol(p_values[i], expected[i], 1e-15);
    }
}

// The distances from the best value, 0, fall from 100 to 1: ten targets for each decade.
START_TEST(test_runtime_ecdf_counts_log_spaced_targets) {
    double sign = _i ? 1 : -1, targets[GASURR_ECDF_TARGET_COUNT], fractions[3];
    double values[] = {100, 9, 0, NAN, 100, 1, 200, 200, 11};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        values[i] *= -sign;
    }
    Curves curves = {.budget = 3, .repeats = 3, .values = values};
    ck_assert_int_eq(runtime_ecdf_choose_targets(1, &curves, sign, targets, nullptr), GASURR_OK);
    ck_assert(targets[0] == -sign * 100 && targets[20] == -sign);
    ck_assert_double_eq_tol(targets[10], -sign * 10, 1e-12);
    runtime_ecdf_compute(&curves, sign, targets, fractions);
    ck_assert_double_eq(fractions[0], 1.0 / 63);
    ck_assert_double_eq(fractions[1], (11.0 + 1) / 63);
    ck_assert_double_eq(fractions[2], (21.0 + 21 + 10) / 63);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_comparison_uses_lower_median, 0, 2);
    tcase_add_test(tests, test_comparison_bounds_saving_when_baseline_misses_target);
    tcase_add_loop_test(tests, test_rank_test_matches_scipy, 0, COUNT_OF(RANK_TESTS));
    tcase_add_test(tests, test_holm_adjustment_is_monotonic_and_capped);
    tcase_add_loop_test(tests, test_runtime_ecdf_counts_log_spaced_targets, 0, 2);
    tcase_add_test(tests, test_comparison_censors_baseline_at_budget);
    tcase_add_test(tests, test_comparison_saving_is_nan_without_median);
    tcase_add_test(tests, test_comparison_target_is_median_final_value);
}
