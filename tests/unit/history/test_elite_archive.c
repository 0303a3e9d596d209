// The elite archive of a long study, which is pruned as trials arrive.
#include "base/random.h"
#include "history/history.h"
#include "support/optimizer_fixture.h"

#include <gsl/gsl_sort_double.h>

constexpr size_t TRIAL_COUNT = 5000;

// Check runs each test in a process of its own.
static Arena arena;
static Space space;
static Outputs outputs;
static History history;

static void init_history(const gasurr_problem *problem) {
    assert_ok(space_init(&space, problem, &arena, nullptr, nullptr));
    assert_ok(outputs_init(&outputs, problem, &arena, nullptr, nullptr));
    assert_ok(history_init(&history, &space, &outputs, &arena, nullptr));
}

static void add_trial(double a, const double *results) {
    const Trial *trial;
    assert_ok(history_add_pending(&history, (double[]){a, 0}, &trial, nullptr));
    history_finish_trial(&history, trial->public_view.id, results);
}

static Trials rank_trials() {
    Trials trials;
    assert_ok(elite_archive_rank_trials(&history.archive, &trials, &arena, nullptr));
    return trials;
}

START_TEST(test_archive_matches_full_sort) {
    init_history(&SQUARE_PROBLEM);
    size_t size_limit = history.archive.max_size = _i ? 1000 : 300;
    Random random = random_create_stream(3, 0);
    static double costs[TRIAL_COUNT];
    for (size_t i = 0; i < TRIAL_COUNT; i++) {
        costs[i] = random_uniform(&random);
        add_trial((double)i / TRIAL_COUNT, &costs[i]);
    }
    gsl_sort(costs, 1, TRIAL_COUNT);
    Trials trials = rank_trials();
    ck_assert_uint_ge(trials.count, size_limit);
    ck_assert_uint_le(trials.count, 2 * size_limit);
    for (size_t i = 0; i < size_limit; i++) {
        ck_assert_double_eq(trials.items[i]->outputs[0], costs[i]);
    }
}

START_TEST(test_archive_averages_replicates_across_pruning) {
    init_history(&SQUARE_PROBLEM);
    add_trial(1, (double[]){0});
    for (size_t i = 0; i < TRIAL_COUNT; i++) {
        add_trial((double)i / TRIAL_COUNT, (double[]){(double)i + 1});
    }
    add_trial(1, (double[]){5});
    ck_assert_uint_eq(rank_trials().items[2]->public_view.id,
                      TRIAL_COUNT + 1); // 2.5 comes after 1 and 2
}

START_TEST(test_archive_keeps_early_pareto_front) {
    const gasurr_output objectives[] = {COST, {.name = "waste", .goal = GASURR_MINIMIZE}};
    gasurr_problem problem = SQUARE_PROBLEM;
    problem.output_count = 2;
    problem.outputs = objectives;
    init_history(&problem);
    Random random = random_create_stream(3, 0);
    for (size_t i = 0; i < TRIAL_COUNT; i++) {
        double fraction = random_uniform(&random);
        double offset = i < 50 ? 0 : 1 + random_uniform(&random);
        add_trial((double)i / TRIAL_COUNT, (double[]){fraction + offset, 1 - fraction + offset});
    }
    Trials trials = rank_trials();
    for (size_t i = 0; i < 50; i++) {
        ck_assert_uint_lt(trials.items[i]->public_view.id, 50);
    }
}

static void free_history() {
    arena_free(&arena);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, nullptr, free_history);
    tcase_add_loop_test(tests, test_archive_matches_full_sort, 0, 2);
    tcase_add_test(tests, test_archive_averages_replicates_across_pruning);
    tcase_add_test(tests, test_archive_keeps_early_pareto_front);
}
