// Strategies and surrogates that a C program passes as tables.
#include "support/optimizer_fixture.h"

#include <gasurr/search_plugin.h>

#include <string.h>

static const gasurr_variable VARIABLES[] = {{.name = "rate", .min = 1, .max = 100, .log = true},
                                            {.name = "count", .type = GASURR_INTEGER, .max = 10},
                                            {.name = "metal",
                                             .type = GASURR_CATEGORICAL,
                                             .count = 3,
                                             .labels = (const char *[]){"Pd", "Ni", "Cu"}}};
static const gasurr_problem MIXED_PROBLEM = {
    .variable_count = 3, .variables = VARIABLES, .output_count = 1, .outputs = &COST};

static void evaluate_mixed(const double *x, double *outputs) {
    outputs[0] = x[0] + x[1] + x[2];
}

static gasurr_optimizer *create_with_strategy(const gasurr_problem *problem,
                                              const gasurr_strategy_plugin *table) {
    gasurr_named_plugin plugin = {"mine", .strategy = table};
    return create_optimizer(
        problem, (gasurr_settings){.strategy = {"mine", .plugin_count = 1, .plugins = &plugin}});
}

static int propose_fixed_point(gasurr_search *search, void *, gasurr_error *) {
    ck_assert_uint_eq(search->level_counts[1], 11);
    ck_assert(search->add_point(search, (double[]){0.5, 0.32, 1}));
    ck_assert(!search->add_point(search, (double[]){0.5, 0.29, 0.9})); // the same after rounding
    return 0;
}

START_TEST(test_unit_coordinates_are_decoded_and_deduplicated) {
    gasurr_strategy_plugin table = {GASURR_SEARCH_ABI, .propose = propose_fixed_point};
    gasurr_optimizer *optimizer = create_with_strategy(&MIXED_PROBLEM, &table);
    run_evaluations(optimizer, evaluate_mixed, 11);
    const gasurr_trial *trial = gasurr_trial_at(optimizer, 10);
    ck_assert_str_eq(trial->proposer, "mine");
    ck_assert_double_eq_tol(trial->x[0], 10, 1e-9);
    ck_assert(trial->x[1] == 3 && trial->x[2] == 2);
    gasurr_free(optimizer);
}

// Screens GA offspring by the posterior mean.
static int propose_screened_offspring(gasurr_search *search, void *, gasurr_error *) {
    constexpr size_t COUNT = 100;
    double children[COUNT][2], mean[COUNT], sd[COUNT], best_x[2];
    gasurr_search_trial best;
    search->get_trial(search, search->population[0], best_x, &best);
    search->predict(search, 0, 1, best_x, mean, sd);
    ck_assert_double_eq(best.fitness[0], -best.outputs[0]);
    ck_assert_double_eq_tol(mean[0], best.fitness[0], 0.01);
    for (size_t i = 0; i < COUNT; i++) {
        search->create_offspring(search, i % 2, best_x, children[i]);
    }
    search->predict(search, 0, COUNT, children[0], mean, nullptr);
    size_t chosen = 0;
    for (size_t i = 0; i < COUNT; i++) {
        chosen = mean[i] > mean[chosen] ? i : chosen;
    }
    search->add_point(search, children[chosen]);
    return 0;
}

START_TEST(test_strategy_uses_operators_and_surrogate) {
    gasurr_strategy_plugin table = {GASURR_SEARCH_ABI, propose_screened_offspring,
                                    .uses_surrogate = true};
    gasurr_optimizer *optimizer = create_with_strategy(&SQUARE_PROBLEM, &table);
    run_evaluations(optimizer, sphere, 20);
    ck_assert_double_lt(distance_to_optimum(gasurr_best(optimizer)->x), 0.01);
    gasurr_free(optimizer);
}

static const char *const FAULT_MESSAGES[] = {
    "add_point got an invalid point: coordinate 1 (\"b\") is nan",
    "add_point got an invalid point: coordinate 0 (\"a\") is 1.5",
    "get_trial got the id 99",
    "score_points needs uses_surrogate",
    "it returned 7",
};

static int propose_with_fault(gasurr_search *search, void *user, gasurr_error *) {
    ck_assert_uint_eq(search->state_count, 0); // a failed call leaves no state
    ck_assert(search->resize_state(search, 3));
    switch (*(int *)user) {
    case 0:
        return !search->add_point(search, (double[]){0.5, NAN});
    case 1:
        search->add_point(search, (double[]){1.5, 0.5});
        return 0;
    case 2:
        search->get_trial(search, 99, (double[2]){}, nullptr);
        return 0;
    case 3:
        search->score_points(search, 1, (double[2]){}, (double[1]){});
        return 0;
    default:
        return 7;
    }
}

START_TEST(test_strategy_fault_names_plugin_and_call) {
    gasurr_strategy_plugin table = {GASURR_SEARCH_ABI, propose_with_fault, .user = &_i};
    gasurr_optimizer *optimizer = create_with_strategy(&SQUARE_PROBLEM, &table);
    run_evaluations(optimizer, sphere, 10);
    for (size_t attempt = 0; attempt < 2; attempt++) {
        gasurr_error error;
        ck_assert_int_eq(gasurr_ask(optimizer, &(const gasurr_trial *){}, &error), GASURR_FAILED);
        ck_assert_msg(strstr(error.message, "the strategy plugin \"mine\" failed in propose: ") &&
                          strstr(error.message, FAULT_MESSAGES[_i]),
                      "%s", error.message);
    }
    ck_assert_uint_eq(gasurr_trial_count(optimizer), 10);
    gasurr_free(optimizer);
}

static int live_model_count;

static int fit_counted(const gasurr_training_data *data, void **, void *, gasurr_error *) {
    ck_assert_uint_eq(data->feature_count, 5);
    double sum = 0, sum_of_squares = 0;
    for (size_t i = 0; i < data->row_count; i++) {
        const double *row = &data->x[i * 5];
        ck_assert(row[0] >= 0 && row[0] <= 1 && row[2] + row[3] + row[4] == 1);
        sum += data->y[i];
        sum_of_squares += square(data->y[i]);
    }
    ck_assert_double_eq_tol(sum, 0, 1e-9);
    ck_assert_double_eq_tol(sum_of_squares, data->row_count, 1e-9);
    ck_assert_double_eq(data->options.numbers[0], 2.5);
    ck_assert_str_eq(data->options.texts[1], "cubic");
    live_model_count++;
    return 0;
}

static int predict_first_feature(void *, size_t count, const double *x, double *mean, double *sd,
                                 gasurr_error *) {
    for (size_t i = 0; i < count; i++) {
        mean[i] = -x[i * 5];
        sd[i] = 0;
    }
    return 0;
}

static void free_counted(void *) {
    live_model_count--;
}

START_TEST(test_surrogate_gets_one_hot_rows_and_is_freed) {
    gasurr_surrogate_plugin table = {
        GASURR_SEARCH_ABI, fit_counted, predict_first_feature, free_counted,
        .options = (gasurr_option[]){{"width", "1"}, {"kernel", "cubic"}, {}}};
    gasurr_strategy strategy = {
        "bayes",           "mine",
        .option_count = 1, .options = &(gasurr_option){"surrogate.options.width", "2.5"},
        .plugin_count = 1, .plugins = &(gasurr_named_plugin){"mine", .surrogate = &table}};
    gasurr_optimizer *optimizer =
        create_optimizer(&MIXED_PROBLEM, (gasurr_settings){.strategy = strategy});
    run_evaluations(optimizer, evaluate_mixed, 12);
    ck_assert_double_lt(gasurr_trial_at(optimizer, 10)->x[0], 1.5);
    gasurr_free(optimizer);
    ck_assert_int_eq(live_model_count, 0);
}

START_TEST(test_invalid_table_is_refused) {
    gasurr_strategy_plugin valid = {GASURR_SEARCH_ABI, .propose = propose_fixed_point};
    const struct {
        gasurr_named_plugin plugin;
        const char *message;
    } cases[] = {
        {{"mine", .strategy = &(gasurr_strategy_plugin){.abi = 99}},
         "\"mine\" has ABI version 99; expected 1"},
        {{"mine", .surrogate = &(gasurr_surrogate_plugin){GASURR_SEARCH_ABI, .fit = fit_counted}},
         "has no predict function"},
        {{.name = "mine"}, "either a strategy or a surrogate"},
        {{.strategy = &valid}, "a plugin's name is \"\""},
        {{"ga", .strategy = &valid}, "\"ga\" has the name of a built-in"},
        {{"mind", .strategy = &valid}, "did you mean \"mind\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gasurr_settings settings = {
            .strategy = {"mine", .plugin_count = 1, .plugins = &cases[i].plugin}};
        gasurr_error error;
        ck_assert_int_eq(gasurr_create(&SQUARE_PROBLEM, &settings, &(gasurr_optimizer *){}, &error),
                         GASURR_INVALID);
        ck_assert_msg(strstr(error.message, cases[i].message), "%s", error.message);
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, test_unit_coordinates_are_decoded_and_deduplicated);
    tcase_add_test(tests, test_strategy_uses_operators_and_surrogate);
    tcase_add_loop_test(tests, test_strategy_fault_names_plugin_and_call, 0,
                        COUNT_OF(FAULT_MESSAGES));
    tcase_add_test(tests, test_surrogate_gets_one_hot_rows_and_is_freed);
    tcase_add_test(tests, test_invalid_table_is_refused);
}
