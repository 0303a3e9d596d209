// Objectives that need no other process: tables, plugins and callbacks.
#include "support/evaluator_fixture.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define TABLE                                                                                      \
    "variables:\n"                                                                                 \
    "- {name: metal, type: categorical, values: [Pd, Ni]}\n"                                       \
    "- {name: dose, type: real, min: 0, max: 1, step: 0.1}\n"                                      \
    "outputs: [{name: y, goal: maximize}]\n"                                                       \
    "objective: {table: data.csv}\n"

START_TEST(test_table_returns_matching_row) {
    write_file("data.csv", "y;dose;metal\n1,5;0,30000000000000004;Ni\n2;0,3;Co\n;0,5;Pd\n");
    open_config(TABLE, 1);
    assert_done(evaluate_point(1, POINT(1, 0.3)), 1.5);
    assert_failed(
        evaluate_point(2, POINT(0, 0.3)),
        "no row with a result for this point; rows left out for a label that the config lacks: 1");
    assert_failed(evaluate_point(3, POINT(0, 0.5)), "no row with a result");
}
END_TEST

START_TEST(test_table_samples_replicates) {
    write_file("data.csv", "metal,dose,y\nPd,0,1\nNi,0,9\nPd,0,2\n");
    open_config(TABLE, 1);
    size_t counts[10] = {};
    for (size_t i = 0; i < 100; i++) {
        counts[(size_t)evaluate_point(i, POINT(0, 0)).outputs[0]]++;
    }
    ck_assert(counts[1] > 30 && counts[2] > 30 && counts[1] + counts[2] == 100);
}
END_TEST

START_TEST(test_table_missing_or_mismatched_is_rejected) {
    assert_contains(get_check_error(TABLE), "data.csv");
    write_file("data.csv", "metal,dose,y\nCo,0,1\n");
    assert_contains(get_check_error(TABLE), "no row");
}
END_TEST

static void link_plugin(const char *variable) {
    const char *path = getenv(variable);
    ck_assert(path && symlink(path, "objective.so") == 0);
}

#define PLUGIN X_TO_Y "objective: {plugin: objective.so}"

START_TEST(test_plugin_is_called) {
    link_plugin("PLUGIN");
    open_config(PLUGIN, 2);
    assert_done(evaluate_point(1, POINT(3)), 9);
    assert_failed(evaluate_point(2, POINT(13)), "returned 7");
    start_evaluation(3, POINT(1));
    evaluator_cancel(evaluator);
    assert_done(evaluate_point(4, POINT(4)), 16);
}
END_TEST

START_TEST(test_invalid_plugin_is_rejected) {
    assert_contains(get_check_error(PLUGIN), "cannot load the plugin");
    link_plugin("NEWER_PLUGIN");
    assert_contains(get_check_error(PLUGIN), "ABI version 99; expected 1");
}
END_TEST

// Returns only once all the calls have begun.
static int wait_at_barrier(const double *x, double *outputs, void *barrier) {
    pthread_barrier_wait(barrier);
    outputs[0] = x[0];
    return 0;
}

START_TEST(test_callback_runs_in_every_slot) {
    size_t jobs = (size_t)_i;
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, nullptr, (unsigned)jobs);
    ck_assert_int_eq(config_parse(&config, X_TO_Y, (StringList){}, nullptr), GASURR_OK);
    EvaluatorOptions options = {.jobs = jobs, .fitness = wait_at_barrier, .user = &barrier};
    ck_assert_int_eq(evaluator_open(&config, &options, &evaluator, nullptr), GASURR_OK);
    for (size_t i = 0; i < jobs; i++) {
        start_evaluation(i, POINT((double)i));
    }
    ck_assert_int_eq(evaluator_start(evaluator, 9, "t9", POINT(0), nullptr), GASURR_INVALID);
    while (evaluator_count_open(evaluator)) {
        Outcome outcome = wait_for_outcome();
        assert_done(outcome, (double)outcome.number);
    }
}
END_TEST

void add_tests(TCase *tests) {
    use_fixture(tests);
    tcase_add_test(tests, test_table_returns_matching_row);
    tcase_add_test(tests, test_table_samples_replicates);
    tcase_add_test(tests, test_table_missing_or_mismatched_is_rejected);
    tcase_add_test(tests, test_plugin_is_called);
    tcase_add_test(tests, test_invalid_plugin_is_rejected);
    tcase_add_loop_test(tests, test_callback_runs_in_every_slot, 1, 4);
}
