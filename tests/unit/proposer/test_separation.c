// The minimum distance between the open trials of manual experiments.
#include "support/optimizer_fixture.h"

static const char *const STRATEGY_NAMES[] = {"auto", "bayes",      "random",
                                             "ga",   "individual", "generation"};

static gasurr_optimizer *create_study(size_t variable_count, const gasurr_variable *variables,
                                      gasurr_settings settings) {
    settings.source = GASURR_SOURCE_MANUAL;
    return create_optimizer(&(gasurr_problem){.variable_count = variable_count,
                                              .variables = variables,
                                              .output_count = 1,
                                              .outputs = &COST},
                            settings);
}

static void ask_points(gasurr_optimizer *optimizer, size_t count, const gasurr_trial **trials) {
    size_t opened_count;
    assert_ok(gasurr_ask_batch(optimizer, count, trials, &opened_count, nullptr));
    ck_assert_uint_eq(opened_count, count);
}

// The least Chebyshev distance of two trials, as a fraction of each range in its scale.
static double compute_separation(size_t variable_count, const gasurr_variable *variables,
                                 size_t count, const gasurr_trial **trials) {
    double minimum = INFINITY;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            double distance = 0;
            for (size_t v = 0; v < variable_count; v++) {
                double a = trials[i]->x[v], b = trials[j]->x[v], min = variables[v].min,
                       max = variables[v].max;
                distance = fmax(distance, variables[v].log ? fabs(log(a / b)) / log(max / min)
                                                           : fabs(a - b) / (max - min));
            }
            minimum = fmin(minimum, distance);
        }
    }
    return minimum;
}

// Each batch takes two asks, so the first one's trials are pending in the second.
START_TEST(test_batches_are_separated_and_converge) {
    gasurr_variable variables[] = {{.name = "a", .max = 1, .step = _i % 2 ? 0.005 : 0},
                                   {.name = "b", .min = 0.01, .max = 1, .log = true}};
    gasurr_optimizer *optimizer = create_study(
        2, variables,
        (gasurr_settings){.strategy = {.name = STRATEGY_NAMES[_i], .initial = _i == 2 ? 0 : 8}});
    for (size_t batch = 0; batch < 4; batch++) {
        const gasurr_trial *trials[8];
        ask_points(optimizer, 5, trials);
        ask_points(optimizer, 3, &trials[5]);
        ck_assert_double_gt(compute_separation(2, variables, 8, trials), 0.02);
        for (size_t i = 0; i < 8; i++) {
            assert_ok(gasurr_tell(optimizer, trials[i]->id,
                                  (double[]){square(distance_to_optimum(trials[i]->x))}, nullptr));
        }
    }
    ck_assert_double_lt(distance_to_optimum(gasurr_best(optimizer)->x), _i < 2 ? 0.01 : 0.3);
    gasurr_free(optimizer);
}

START_TEST(test_crowded_batch_is_complete) {
    gasurr_optimizer *optimizer =
        create_study(1, UNIT_SQUARE, (gasurr_settings){.strategy.name = STRATEGY_NAMES[_i]});
    for (size_t batch = 0; batch < 2; batch++) {
        const gasurr_trial *trials[96];
        size_t count = batch ? 60 : 96;
        ask_points(optimizer, count, trials);
        ck_assert_double_gt(compute_separation(1, UNIT_SQUARE, count, trials), 0.4 / (double)count);
        for (size_t i = 0; i < count; i++) {
            assert_ok(gasurr_tell(optimizer, trials[i]->id,
                                  (double[]){square(trials[i]->x[0] - 0.3)}, nullptr));
        }
    }
    gasurr_free(optimizer);
}

START_TEST(test_per_batch_separates_other_variables_and_keeps_replicates) {
    gasurr_variable variables[] = {UNIT_SQUARE[0], {.name = "b", .max = 1, .per_batch = true}};
    gasurr_optimizer *optimizer = create_study(2, variables, (gasurr_settings){.replicates = 2});
    for (size_t batch = 0; batch < 3; batch++) {
        const gasurr_trial *trials[12], *distinct[6];
        ask_points(optimizer, 12, trials);
        for (size_t i = 0; i < 12; i++) {
            distinct[i / 2] = trials[i];
            ck_assert(trials[i]->x[0] == trials[i ^ 1]->x[0] && trials[i]->x[1] == trials[0]->x[1]);
            assert_ok(gasurr_tell(optimizer, trials[i]->id,
                                  (double[]){square(distance_to_optimum(trials[i]->x))}, nullptr));
        }
        ck_assert_double_gt(compute_separation(2, variables, 6, distinct), 0.02);
    }
    gasurr_free(optimizer);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_batches_are_separated_and_converge, 0,
                        COUNT_OF(STRATEGY_NAMES));
    tcase_add_loop_test(tests, test_crowded_batch_is_complete, 0, 4);
    tcase_add_test(tests, test_per_batch_separates_other_variables_and_keeps_replicates);
}
