// gasurr_optimize(), and the optimiser's validation of its arguments.
#include "support/optimizer_fixture.h"

#include <string.h>

static int count_sphere_calls(const double *x, double *outputs, void *call_count) {
    ++*(size_t *)call_count;
    outputs[0] = x[0] > 0.8 ? -1 : square(distance_to_optimum(x));
    return x[0] > 0.8;
}

static int omit_outputs(const double *, double *, void *) {
    return 0;
}

static gasurr_error error;

static void assert_error(gasurr_status status, gasurr_status expected, const char *cause) {
    ck_assert_int_eq(status, expected);
    ck_assert_msg(strstr(error.message, cause), "expected %s in: %s", cause, error.message);
}

START_TEST(test_optimize_uses_budget_and_ignores_failed_outputs) {
    double x[2], cost;
    size_t call_count = 0;
    assert_ok(gasurr_optimize(&SQUARE_PROBLEM, &(gasurr_settings){.budget = 30, .seed = 1},
                              count_sphere_calls, &call_count, x, &cost, nullptr));
    ck_assert_uint_eq(call_count, 30);
    ck_assert_double_lt(distance_to_optimum(x), 0.03);
    ck_assert_double_eq(cost, square(distance_to_optimum(x)));
}

START_TEST(test_optimize_stops_when_space_is_exhausted) {
    gasurr_problem problem = SQUARE_PROBLEM;
    problem.variables = (gasurr_variable[]){{.name = "a", .max = 1, .step = 0.5},
                                            {.name = "b", .max = 1, .step = 0.5}};
    double x[2], cost;
    size_t call_count = 0;
    assert_ok(gasurr_optimize(&problem, &(gasurr_settings){.budget = 30}, count_sphere_calls,
                              &call_count, x, &cost, nullptr));
    ck_assert(call_count == 9 && x[0] == 0.5 && x[1] == 0.5);
}

START_TEST(test_optimize_requires_budget_and_one_result) {
    double x[2], cost = 0;
    assert_error(gasurr_optimize(&SQUARE_PROBLEM, &(gasurr_settings){}, omit_outputs, nullptr, x,
                                 &cost, &error),
                 GASURR_INVALID, "budget");
    assert_error(gasurr_optimize(&SQUARE_PROBLEM, &(gasurr_settings){.budget = 5}, omit_outputs,
                                 nullptr, x, &cost, &error),
                 GASURR_FAILED, "none of 5");
}

START_TEST(test_optimizer_errors_name_invalid_argument) {
    gasurr_optimizer *optimizer;
    assert_error(gasurr_create(nullptr, nullptr, &optimizer, &error), GASURR_INVALID, "NULL");
    assert_error(gasurr_create(&SQUARE_PROBLEM, &(gasurr_settings){.noise = GASURR_NOISE_KNOWN},
                               &optimizer, &error),
                 GASURR_INVALID, "noise_sd is 0");
    optimizer = create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){});
    run_evaluations(optimizer, sphere, 1);
    for (size_t id = 0; id < 2; id++) {
        assert_error(gasurr_tell(optimizer, id, &(double){-1}, &error), GASURR_INVALID, "pending");
    }
    const gasurr_trial *trial;
    assert_error(gasurr_add(optimizer, (double[]){0, INFINITY}, &trial, &error), GASURR_INVALID,
                 "\"b\" is inf");
    ck_assert(gasurr_trial_count(optimizer) == 1 && gasurr_best(optimizer)->outputs[0] >= 0);
    gasurr_free(optimizer);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, test_optimize_uses_budget_and_ignores_failed_outputs);
    tcase_add_test(tests, test_optimize_stops_when_space_is_exhausted);
    tcase_add_test(tests, test_optimize_requires_budget_and_one_result);
    tcase_add_test(tests, test_optimizer_errors_name_invalid_argument);
}
