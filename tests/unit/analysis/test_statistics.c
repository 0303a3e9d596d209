// The analyses that need no model: progress, failure groups and curve quartiles.
#include "analysis/curve_quartiles.h"
#include "analysis/failure_groups.h"
#include "analysis/progress.h"
#include "support/assertions.h"

START_TEST(test_progress_tracks_the_best_eligible_score) {
    static const struct {
        double last_score;
        bool is_last_eligible;
        double expected_best;
    } CASES[] = {{-5, true, -5}, {0.999, true, 0.999}, {2, true, 1}, {-5, false, 1}};
    SCRATCH(scratch);
    Observations observations = {.space = &(Space){},
                                 .points = (double[]){0},
                                 .sign = -1,
                                 .count = 8,
                                 .scores = (double[]){9, 7, 8, 1, 6, 5, 4, CASES[_i].last_score},
                                 .evaluation_numbers = (double[]){1, 2, 3, 4, 5, 6, 7, 8},
                                 .is_eligible = (bool[]){false, true, true, true, true, true, true,
                                                         CASES[_i].is_last_eligible}};
    Progress progress;
    assert_ok(progress_compute(&progress, &observations, 8, &scratch, nullptr));
    ck_assert_double_eq(progress.running_best[7], CASES[_i].expected_best);
    ck_assert_double_eq(progress.previous_best, 1);
    ck_assert_double_nan(progress.running_best[0]);
    ck_assert_double_eq(progress.running_best[2], 7);
}

START_TEST(test_inlier_range_excludes_outliers_on_the_bad_side_only) {
    const double values[] = {1, 2, 3, 1e30, 4};
    ck_assert_double_eq(value_range_compute_inliers(values, 5, -1).high, 4);
    ck_assert_double_eq(value_range_compute_inliers(values, 5, 1).high, 1e30);
}

START_TEST(test_failure_groups_ignore_numbers_after_the_colon) {
    SCRATCH(scratch);
    const char *reasons[] = {"exit 4: at 1", nullptr, "exit 3: at 0.5", "exit 3: at -2e-3"};
    FailureGroup *groups;
    size_t count;
    assert_ok(failure_groups_compute(4, reasons, &scratch, &groups, &count, nullptr));
    ck_assert_uint_eq(count, 2);
    ck_assert(groups[0].count == 2 && groups[0].indices[0] == 2 && groups[0].indices[1] == 3);
    ck_assert(groups[1].count == 1 && groups[1].indices[0] == 0);
}

START_TEST(test_curve_quartiles_rank_a_run_without_a_result_last) {
    const double values[] = {NAN, 2, 1, 4, 3, 8};
    CurveQuartiles quartiles;
    assert_ok(
        curve_quartiles_compute(&quartiles, (QuartileSpec){values, 3, 2, 1, 1, false}, nullptr));
    ck_assert_uint_eq(quartiles.count, 2);
    ck_assert(isnan(quartiles.worse[0]) && quartiles.median[0] == 1 && quartiles.better[0] == 2);
    ck_assert(quartiles.worse[1] == 3 && quartiles.median[1] == 4 && quartiles.better[1] == 6);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_progress_tracks_the_best_eligible_score, 0, 4);
    tcase_add_test(tests, test_inlier_range_excludes_outliers_on_the_bad_side_only);
    tcase_add_test(tests, test_failure_groups_ignore_numbers_after_the_colon);
    tcase_add_test(tests, test_curve_quartiles_rank_a_run_without_a_result_last);
}
