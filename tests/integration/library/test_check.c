// A study's plan, check and try, through the public header.
#include "support/suite.h"

#include <gasurr/gasurr.h>

#include <math.h>
#include <string.h>

static const char WAVY[] = "objective: {builtin: wavy}\nbudget: 12\nstrategy: random\n";
static const char LAB[] = "variables:\n"
                          "  - {name: n, type: integer, min: 1, max: 5}\n"
                          "  - {name: m, type: categorical, values: [p, q], per_batch: true}\n"
                          "outputs:\n"
                          "  - {name: cost, max: 5}\n"
                          "  - {name: pH, goal: {match: 7}}\n"
                          "strategy: random\n";

static gasurr_error error;
#define ASSERT_OK(call) ck_assert_msg((call) == GASURR_OK, "%s", error.message)

static gasurr_study *open_study(const char *text) {
    gasurr_study *study;
    ASSERT_OK(gasurr_study_open(&(gasurr_study_options){.text = text}, &study, &error));
    return study;
}

START_TEST(test_plan_and_check_describe_config) {
    gasurr_study *study = open_study(LAB);
    const gasurr_plan *plan = gasurr_study_plan(study);
    ck_assert(!plan->path && !plan->has_objective && !plan->has_comparison && plan->per_batch);
    ck_assert_uint_eq(plan->goal_count, 1);
    ck_assert_uint_eq(plan->goals[0], 1);
    ck_assert_str_eq(plan->measures[0], "distance of pH from 7");

    gasurr_checked checked;
    ASSERT_OK(gasurr_study_check(study, &checked, &error));
    ck_assert(checked.exact && checked.points == 10 && checked.middle[0] == 3);
    ck_assert_ptr_nonnull(strstr(checked.description, "  n: an integer from 1 to 5\n"));
    ck_assert_int_eq(gasurr_study_try(study, checked.middle, &(gasurr_attempt){}, nullptr),
                     GASURR_INVALID);
    gasurr_study_close(study);
}

START_TEST(test_try_evaluates_valid_point_and_stores_nothing) {
    gasurr_study *study = open_study(WAVY);
    gasurr_attempt attempt;
    ck_assert_int_eq(gasurr_study_try(study, &(double){2}, &attempt, nullptr), GASURR_INVALID);
    gasurr_study_stop(study);
    ASSERT_OK(gasurr_study_try(study, &(double){1}, &attempt, &error));
    ck_assert(gasurr_record_is_open(&attempt.trial));
    ASSERT_OK(gasurr_study_try(study, &(double){1}, &attempt, &error));
    ck_assert_str_eq(gasurr_record_state_name(attempt.trial.state), "done");
    ck_assert_double_eq_tol(attempt.trial.outputs[0], -2, 1e-9); // sin(12 pi) / 2 + 2 cos(7 pi)

    gasurr_result result;
    ASSERT_OK(gasurr_study_result(study, &result, &error));
    ck_assert_uint_eq(result.trial_count, 0);
    gasurr_study_close(study);
}

START_TEST(test_best_after_skips_failed_and_infeasible_trials) {
    static const double TOLD[][2] = {{1, NAN}, {1, 4}, {9, 7}, {1, 12}, {1, 8}};
    gasurr_study *study = open_study(LAB);
    for (size_t i = 0; i < sizeof TOLD / sizeof *TOLD; i++) {
        gasurr_record trial;
        ASSERT_OK(gasurr_study_ask(study, &trial, &error));
        ASSERT_OK(gasurr_study_tell(study, trial.id, TOLD[i], nullptr, &error));
    }
    gasurr_result result;
    ASSERT_OK(gasurr_study_result(study, &result, &error));
    ck_assert_double_nan(gasurr_best_after(study, &result, 0, 1));
    ck_assert_double_eq(gasurr_best_after(study, &result, 0, 2), 3);
    ck_assert_double_eq(gasurr_best_after(study, &result, 0, 4), 3);
    ck_assert_double_eq(gasurr_best_after(study, &result, 0, 99), 1);
    gasurr_study_close(study);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, test_plan_and_check_describe_config);
    tcase_add_test(tests, test_try_evaluates_valid_point_and_stores_nothing);
    tcase_add_test(tests, test_best_after_skips_failed_and_infeasible_trials);
}
