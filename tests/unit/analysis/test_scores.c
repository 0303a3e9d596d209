// Prediction scores, against analytic values.
#include "analysis/scores.h"
#include "support/suite.h"

#include <math.h>

START_TEST(test_scores_match_analytic_values) {
    const double y[] = {1, 2, 3, 6}, mean[] = {2, 1, 3, 4}, sd[] = {0.52, 0.5, 0, 2};
    PredictionScores score;
    ck_assert_int_eq(scores_compute(4, y, mean, sd, &score, nullptr), GASURR_OK);
    ck_assert_double_eq_tol(score.rmse, sqrt(6.0 / 4), 1e-14);
    ck_assert_double_eq_tol(score.r2, 1 - 6.0 / 14, 1e-14);
    ck_assert_double_eq_tol(score.rank_correlation, 0.8, 1e-14);
    ck_assert_double_eq(score.coverage, 0.75);
}

START_TEST(test_scores_are_nan_for_a_constant_response) {
    const double y[] = {0.1, 0.1, 0.1}, sd[] = {0, 0, 0};
    PredictionScores score;
    ck_assert_int_eq(scores_compute(3, y, y, sd, &score, nullptr), GASURR_OK);
    ck_assert(score.rmse == 0 && isnan(score.r2) && isnan(score.rank_correlation));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, test_scores_match_analytic_values);
    tcase_add_test(tests, test_scores_are_nan_for_a_constant_response);
}
