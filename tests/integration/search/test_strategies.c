// The contract of a strategy. Each test runs for each entry of STRATEGY_TYPES.
#include "conformance/checks.h"
#include "strategy/strategy.h"
#include "support/optimizer_fixture.h"
#include "surrogate/surrogate.h"

// One of STRATEGY_TYPES, with a small population.
static gasurr_strategy get_strategy(size_t index) {
    const StrategyType *type = STRATEGY_TYPES[index];
    return (gasurr_strategy){.name = type->name, .population = 8};
}

START_TEST(test_strategy_works_with_every_surrogate) {
    gasurr_strategy strategy = get_strategy(_i / SURROGATE_TYPE_COUNT);
    strategy.surrogate = SURROGATE_TYPES[_i % SURROGATE_TYPE_COUNT]->name;
    gasurr_optimizer *optimizer =
        create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){.strategy = strategy});
    run_evaluations(optimizer, sphere, 36);
    ck_assert_double_lt(distance_to_optimum(gasurr_best(optimizer)->x), 0.08);
    ck_assert_double_gt(compute_min_pair_distance(optimizer), 0);
    gasurr_free(optimizer);
}

START_TEST(test_strategy_passes_plugin_checks) {
    gasurr_strategy strategy = get_strategy(_i);
    for (size_t i = 0; i < STRATEGY_CHECK_COUNT; i++) {
        gasurr_error error;
        ck_assert_msg(STRATEGY_CHECKS[i].run(&SQUARE_PROBLEM, &strategy, &error) == GASURR_OK,
                      "%s: %s", STRATEGY_CHECKS[i].name, error.message);
    }
}

START_TEST(test_strategy_replicates_each_point) {
    gasurr_optimizer *optimizer = create_optimizer(
        &SQUARE_PROBLEM, (gasurr_settings){.strategy = get_strategy(_i), .replicates = 3});
    run_evaluations(optimizer, sphere, 39);
    for (size_t i = 0; i < 39; i++) {
        for (size_t j = 0; j < i; j++) {
            const double *a = gasurr_trial_at(optimizer, i)->x;
            const double *b = gasurr_trial_at(optimizer, j)->x;
            ck_assert((a[0] == b[0] && a[1] == b[1]) == (i / 3 == j / 3));
        }
    }
    gasurr_free(optimizer);
}

START_TEST(test_strategy_does_not_replicate_added_trial) {
    gasurr_optimizer *optimizer = create_optimizer(
        &SQUARE_PROBLEM, (gasurr_settings){.strategy = get_strategy(_i), .replicates = 2});
    add_result(optimizer, (double[]){0.123, 0.456}, (double[]){1});
    run_evaluations(optimizer, sphere, 1);
    add_result(optimizer, (double[]){0.789, 0.456}, (double[]){1});
    run_evaluations(optimizer, sphere, 1);
    ck_assert_double_ne(gasurr_trial_at(optimizer, 1)->x[0], 0.123);
    ck_assert_double_eq(gasurr_trial_at(optimizer, 1)->x[0], gasurr_trial_at(optimizer, 3)->x[0]);
    gasurr_free(optimizer);
}

// The first ask may queue a full initial design, which historical data then makes redundant.
START_TEST(test_strategy_uses_added_trials_immediately) {
    gasurr_optimizer *optimizer =
        create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){.strategy = get_strategy(_i)});
    run_evaluations(optimizer, sphere, 1);
    Random random = random_create_stream(1, 0);
    for (size_t i = 0; i < 60; i++) {
        double x[] = {random_uniform(&random), random_uniform(&random)}, cost;
        sphere(x, &cost);
        add_result(optimizer, x, &cost);
    }
    run_evaluations(optimizer, sphere, 2);
    bool is_model_based = schedule_uses_models(STRATEGY_TYPES[_i]->schedule);
    ck_assert_double_lt(distance_to_optimum(gasurr_best(optimizer)->x),
                        is_model_based ? 0.02 : 0.2);
    gasurr_free(optimizer);
}

START_TEST(test_strategy_tolerates_trial_far_out_of_bounds) {
    gasurr_optimizer *optimizer =
        create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){.strategy = get_strategy(_i)});
    add_result(optimizer, (double[]){1e200, -1e200}, (double[]){0.5});
    run_evaluations(optimizer, sphere, 36);
    bool is_model_based = schedule_uses_models(STRATEGY_TYPES[_i]->schedule);
    ck_assert_double_lt(distance_to_optimum(gasurr_best(optimizer)->x),
                        is_model_based ? 0.08 : 0.4);
    gasurr_recommendation recommendation;
    assert_ok(gasurr_recommend(optimizer, &recommendation, nullptr));
    ck_assert_uint_gt(recommendation.trial->id, 0);
    gasurr_free(optimizer);
}

void add_tests(TCase *tests) {
    for (size_t i = 0; i < STRATEGY_TYPE_COUNT; i++) {
        if (schedule_uses_models(STRATEGY_TYPES[i]->schedule)) {
            tcase_add_loop_test(tests, test_strategy_works_with_every_surrogate,
                                i * SURROGATE_TYPE_COUNT, (i + 1) * SURROGATE_TYPE_COUNT);
        }
    }
    tcase_add_loop_test(tests, test_strategy_passes_plugin_checks, 0, STRATEGY_TYPE_COUNT);
    tcase_add_loop_test(tests, test_strategy_replicates_each_point, 0, STRATEGY_TYPE_COUNT);
    tcase_add_loop_test(tests, test_strategy_does_not_replicate_added_trial, 0,
                        STRATEGY_TYPE_COUNT);
    tcase_add_loop_test(tests, test_strategy_uses_added_trials_immediately, 0, STRATEGY_TYPE_COUNT);
    tcase_add_loop_test(tests, test_strategy_tolerates_trial_far_out_of_bounds, 0,
                        STRATEGY_TYPE_COUNT);
}
