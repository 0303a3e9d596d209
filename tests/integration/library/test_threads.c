// Two handles give the same results concurrently as sequentially. scripts/races runs this under
// TSan.
#include "base/arena.h"
#include "base/number.h"
#include "strategy/strategy.h"
#include "support/suite.h"
#include "surrogate/surrogate.h"

#include <gasurr/lab.h>
#include <gasurr/model.h>
#include <gasurr/report.h>

#include <ftw.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t BUDGET = 24;

// Check's own assertions take a lock, which would hide races, so a thread only keeps its status.
typedef struct Task {
    gasurr_status (*run)(struct Task *task);
    gasurr_settings settings;
    const char *directory;
    double results[2 * BUDGET + 2];
    gasurr_status status;
    gasurr_error error;
} Task;

static void *run_task(void *argument) {
    Task *task = argument;
    task->status = task->run(task);
    return nullptr;
}

// The concurrent runs come first, so that they also race on any lazy initialisation.
static void assert_concurrent_matches_sequential(Task concurrent[2], Task sequential[2]) {
    pthread_t threads[2];
    int create_errors[2];
    for (size_t i = 0; i < 2; i++) {
        create_errors[i] = pthread_create(&threads[i], nullptr, run_task, &concurrent[i]);
    }
    for (size_t i = 0; i < 2; i++) {
        ck_assert(create_errors[i] == 0 && pthread_join(threads[i], nullptr) == 0);
    }
    for (size_t i = 0; i < 2; i++) {
        run_task(&sequential[i]);
        ck_assert_msg(concurrent[i].status == GASURR_OK, "%s", concurrent[i].error.message);
        ck_assert_msg(sequential[i].status == GASURR_OK, "%s", sequential[i].error.message);
        for (size_t j = 0; j < COUNT_OF(sequential[i].results); j++) {
            ck_assert_double_eq(concurrent[i].results[j], sequential[i].results[j]);
        }
    }
    ck_assert_double_ne(sequential[0].results[0], sequential[1].results[0]);
}

static int evaluate_objective(const double *x, double *outputs, void *) {
    outputs[0] = square(x[0] - 0.3) + square(x[1] - 0.6) + 0.1 * x[2];
    outputs[1] = x[0] + x[1];
    return x[0] > 0.9;
}

static const gasurr_variable VARIABLES[] = {
    {.name = "a", .max = 1},
    {.name = "b", .max = 1},
    {.name = "c", .type = GASURR_CATEGORICAL, .count = 2, .labels = (const char *[]){"p", "q"}}};
static const gasurr_output OUTPUTS[] = {{.name = "y", .goal = GASURR_MINIMIZE},
                                        {.name = "z", .has_max = true, .max = 1.2}};
static const gasurr_problem PROBLEM = {.variable_count = COUNT_OF(VARIABLES),
                                       .variables = VARIABLES,
                                       .output_count = COUNT_OF(OUTPUTS),
                                       .outputs = OUTPUTS,
                                       .rule_count = 1,
                                       .rules = &(gasurr_rule){.inequality = "sin(a) * b <= 0.5"}};

static gasurr_status run_evaluations(gasurr_optimizer *optimizer, Task *task) {
    for (size_t i = 0; i < BUDGET; i++) {
        const gasurr_trial *trial;
        double outputs[2];
        TRY(gasurr_ask(optimizer, &trial, &task->error));
        memcpy(&task->results[2 * i], trial->x, sizeof(double[2]));
        bool failed = evaluate_objective(trial->x, outputs, nullptr);
        TRY(gasurr_tell(optimizer, trial->id, failed ? nullptr : outputs, &task->error));
    }
    gasurr_recommendation recommendation;
    TRY(gasurr_recommend(optimizer, &recommendation, &task->error));
    task->results[2 * BUDGET] = recommendation.means[0];
    return GASURR_OK;
}

static gasurr_status run_optimizer(Task *task) {
    gasurr_optimizer *optimizer;
    TRY(gasurr_create(&PROBLEM, &task->settings, &optimizer, &task->error));
    gasurr_status status = run_evaluations(optimizer, task);
    gasurr_free(optimizer);
    return status;
}

START_TEST(test_optimizers_are_thread_safe) {
    const StrategyType *type = STRATEGY_TYPES[_i / SURROGATE_TYPE_COUNT];
    gasurr_strategy strategy = {.name = type->name,
                                .population = 6,
                                .surrogate = schedule_uses_models(type->schedule)
                                                 ? SURROGATE_TYPES[_i % SURROGATE_TYPE_COUNT]->name
                                                 : nullptr};
    Task tasks[4];
    for (size_t i = 0; i < 4; i++) {
        tasks[i] = (Task){run_optimizer, .settings = {.strategy = strategy, .seed = 1 + i % 2}};
    }
    assert_concurrent_matches_sequential(tasks, tasks + 2);
}

static const char CONFIG[] = "variables:\n"
                             "- {name: a, type: real, min: 0, max: 1}\n"
                             "- {name: b, type: real, min: 0, max: 1}\n"
                             "constraints: [sin(a) * b <= 0.5]\n"
                             "outputs: [{name: y, goal: minimize, pattern: '(\\S+)'}]\n"
                             "objective: {command: 'echo {a}'}\n"
                             "budget: 12\n";
static const char COMPARISON[] = "objective: {builtin: goldstein}\n"
                                 "budget: 14\n"
                                 "compare: {strategies: [random, bayes], repeats: 3}\n";

static void close_study(void *study) {
    gasurr_study_close(study);
}

static gasurr_status open_study(Task *task, const char *text, const char *directory, Arena *arena,
                                gasurr_study **study) {
    const char *seed = arena_format(arena, "seed=%d", (int)task->settings.seed);
    gasurr_study_options options = {
        .text = text, .override_count = 1, .overrides = &seed, .folder = directory};
    TRY(gasurr_study_open(&options, study, &task->error));
    return arena_adopt(arena, *study, close_study) ? GASURR_OK : GASURR_NO_MEMORY;
}

// Commands, the store, export and import of a workbook, and fits and repeats on OpenMP's threads.
static gasurr_status run_study(Task *task) {
    SCRATCH(scratch);
    gasurr_error *error = &task->error;
    const char *workbook = arena_format(&scratch, "%s/all.xlsx", task->directory);
    gasurr_study *study;
    TRY(open_study(task, CONFIG, task->directory, &scratch, &study));
    TRY(gasurr_study_run(study, nullptr, error));
    TRY(gasurr_study_export_sheet(study, workbook, error));
    TRY(gasurr_study_tell_sheet(study, &(gasurr_tell_options){.path = workbook}, &(gasurr_told){},
                                error));
    gasurr_result result;
    TRY(gasurr_study_result(study, &result, error));
    for (size_t i = 0; i < result.trial_count; i++) {
        memcpy(&task->results[2 * i], result.trials[i].x, sizeof(double[2]));
    }
    gasurr_ranking *ranking;
    TRY(gasurr_study_fit(study, &(gasurr_fit_options){}, &ranking, error));
    task->results[2 * BUDGET] = ranking->scores[0].cv_rmse;
    gasurr_ranking_free(ranking);

    gasurr_comparison comparison;
    TRY(open_study(task, COMPARISON, nullptr, &scratch, &study));
    TRY(gasurr_study_compare(study, nullptr, &comparison, error));
    task->results[2 * BUDGET + 1] = comparison.standings[1].best;
    return GASURR_OK;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    return remove(path);
}

START_TEST(test_studies_are_thread_safe) {
    // Under Archer, libomp 22 crashes in a critical section once the first thread that used it has
    // exited.
    ck_assert_int_gt(omp_get_max_threads(), 0);
    SCRATCH(scratch);
    char root[] = P_tmpdir "/gasurr-threads-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(root));
    Task tasks[4];
    for (size_t i = 0; i < 4; i++) {
        tasks[i] = (Task){run_study, .settings = {.seed = 1 + i % 2},
                          .directory = arena_format(&scratch, "%s/%zu", root, i)};
    }
    assert_concurrent_matches_sequential(tasks, tasks + 2);
    ck_assert_int_eq(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

void add_tests(TCase *tests) {
    for (size_t i = 0; i < STRATEGY_TYPE_COUNT; i++) {
        size_t first = i * SURROGATE_TYPE_COUNT;
        bool has_surrogate = schedule_uses_models(STRATEGY_TYPES[i]->schedule);
        tcase_add_loop_test(tests, test_optimizers_are_thread_safe, first,
                            first + (has_surrogate ? SURROGATE_TYPE_COUNT : 1));
    }
    tcase_add_test(tests, test_studies_are_thread_safe);
}
