#include "study/compare/benchmark_run.h"

#include "evaluate/files.h"
#include "strategy/settings.h"
#include "study/compare/score.h"
#include "study/compatibility.h"
#include "study/export.h"
#include "study/fingerprint.h"
#include "study/generations.h"
#include "study/runner.h"
#include "system/atomic_file.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    Benchmark *benchmark;
    BenchmarkProblem *problem;
    Arena arena;
    TrialSequence sequence;
    size_t batch;
    const char *directory; // its own, if its trials are stored
    Score score;
    GenerationLog *log;                // in the study's comparison arena, which the mutex guards
    size_t initial_evaluation_count;   // evaluations stored before this call
    gasurr_progress reported_progress; // this run's part of the benchmark's progress
} BenchmarkRun;

static void add_progress(BenchmarkRun *run, gasurr_progress now) {
    Benchmark *benchmark = run->benchmark;
    pthread_mutex_lock(&benchmark->mutex);
    benchmark->progress.evaluations += now.evaluations - run->reported_progress.evaluations;
    benchmark->progress.failed += now.failed - run->reported_progress.failed;
    benchmark->progress.running += now.running - run->reported_progress.running;
    benchmark->progress.stopping = benchmark->study->stop_count > 0;
    if (benchmark->callbacks.progress) {
        benchmark->callbacks.progress(&benchmark->progress, benchmark->callbacks.user);
    }
    pthread_mutex_unlock(&benchmark->mutex);
    run->reported_progress = now;
}

static gasurr_status observe_progress(const gasurr_progress *progress, const Outcome *outcome,
                                      void *user, gasurr_error *error) {
    BenchmarkRun *run = user;
    gasurr_progress now = *progress;
    if (run->score.cost_step > 0) {
        now.evaluations =
            min_size((size_t)(now.cost / run->score.cost_step), run->score.step_count);
    }
    add_progress(run, now);
    return outcome ? score_outcome(&run->score, outcome, error) : GASURR_OK;
}

static gasurr_status evaluate_trials(BenchmarkRun *run, gasurr_error *error) {
    const Benchmark *benchmark = run->benchmark;
    const gasurr_study *study = benchmark->study;
    TrialSequence *sequence = &run->sequence;
    TRY(sequence_begin(sequence, error));
    run->initial_evaluation_count = sequence_count_evaluations(sequence);
    if (sequence->store) {
        run->directory = arena_format(&run->arena, "%s/compare/%s-%" PRId64, study->directory,
                                      strategy_get_name(&sequence->settings.strategy),
                                      sequence_get_id(sequence));
    }
    run->score.noiseless_values =
        run->problem->true_values ? NEW(&run->arena, double, sequence->settings.budget) : nullptr;
    TRY(arena_check(&run->arena, error));
    if (sequence->store) {
        TRY(compatibility_check(&(CompatibilityCheck){sequence, &run->problem->fingerprint,
                                                      run->directory, .keep = study->keep},
                                error));
    }
    RunPlan plan = {.sequence = sequence,
                    .directory = run->directory,
                    .fingerprint = &run->problem->fingerprint,
                    .callbacks = &benchmark->callbacks,
                    .jobs = 1,
                    .batch = run->batch,
                    .disable_early_stopping = true,
                    .stop_count = &study->stop_count,
                    .observe = observe_progress,
                    .user = run};
    gasurr_status status = runner_execute(&plan, error);
    // A run that found nothing in a sparse table is a valid, unsuccessful run.
    if (!(run->problem->recomputable && sequence_get_termination_reason(sequence))) {
        TRY(status);
    }
    score_complete(&run->score);
    return GASURR_OK;
}

// With a `key`, also stores the log.
static gasurr_status compute_log(BenchmarkRun *run, const char *key, gasurr_error *error) {
    gasurr_study *study = run->benchmark->study;
    pthread_mutex_lock(&run->benchmark->mutex);
    gasurr_status status =
        generations_compute_log(&run->sequence, run->log, &study->comparison, error);
    if (status == GASURR_OK && key) {
        status = generations_store_log(study->sequence.store, key, run->log, error);
    }
    pthread_mutex_unlock(&run->benchmark->mutex);
    return status;
}

static gasurr_status run_recomputable(BenchmarkRun *run, bool *reused, gasurr_error *error) {
    Benchmark *benchmark = run->benchmark;
    Store *store = benchmark->study->sequence.store;
    const gasurr_settings *settings = &run->sequence.settings;
    double *curve = run->score.results ? (double *)run->score.results : run->score.values;
    size_t size = run->score.step_count * (run->score.results ? GASURR_MOST_GOALS : 1);
    char *key = arena_format(&run->arena, "%s budget %zu", run->sequence.key, settings->budget);
    if (key && run->score.cost_step > 0) {
        key = arena_format(&run->arena, "%s cost_budget %g step %g", key, settings->cost_budget,
                           run->score.cost_step);
    }
    TRY(arena_check(&run->arena, error));

    pthread_mutex_lock(&benchmark->mutex);
    gasurr_status status = store_get_curve(store, key, curve, size, reused, error);
    if (status == GASURR_OK && *reused) {
        status = generations_load_log(store, key, run->log, &benchmark->study->comparison, error);
    }
    pthread_mutex_unlock(&benchmark->mutex);
    if (status != GASURR_OK || *reused || benchmark->read_only) {
        return status;
    }
    TRY(evaluate_trials(run, error));
    if (sequence_get_termination_reason(&run->sequence) != TERMINATION_INTERRUPTED) {
        TRY(compute_log(run, key, error)); // first, since a stored curve marks the run as finished
        pthread_mutex_lock(&benchmark->mutex);
        status = store_put_curve(store, key, curve, size, error);
        pthread_mutex_unlock(&benchmark->mutex);
    }
    return status;
}

// Writes the run's stored trials as seed-SEED.csv.
static gasurr_status export_trials(BenchmarkRun *run, gasurr_error *error) {
    char *path = arena_format(&run->arena, "%s/seed-%" PRIu64 ".csv", run->directory,
                              run->sequence.settings.seed);
    TRY(arena_check(&run->arena, error));
    AtomicFile atomic_file;
    TRY(file_make_directories(run->directory) ? GASURR_OK : report_write_error(path, error));
    TRY(atomic_file_open(&atomic_file, path, error));
    return atomic_file_commit(&atomic_file,
                              export_write_csv(&run->sequence, atomic_file.stream, error), error);
}

static gasurr_status load_persistent(BenchmarkRun *run, bool *is_complete, gasurr_error *error) {
    TrialSequence *sequence = &run->sequence;
    TRY(sequence_refresh(sequence, error));
    size_t budget = sequence->settings.budget;
    *is_complete = (budget && sequence_count_evaluations(sequence) >= budget) ||
                   sequence_get_termination_reason(sequence) == TERMINATION_COST_BUDGET ||
                   sequence_get_termination_reason(sequence) == TERMINATION_EXHAUSTED;
    score_complete(&run->score);
    return compute_log(run, nullptr, error);
}

// The key omits the budget, so that a larger one extends the run and repeats no evaluation.
static gasurr_status run_persistent(BenchmarkRun *run, bool *reused, gasurr_error *error) {
    const char *path = run->benchmark->study->store_path;
    if (path) {
        TRY(store_open(path, false, &run->sequence.store, error));
    }
    if (run->benchmark->read_only) {
        return load_persistent(run, reused, error);
    }
    TRY(evaluate_trials(run, error));
    TRY(compute_log(run, nullptr, error));
    *reused = run->initial_evaluation_count == sequence_count_evaluations(&run->sequence);
    return path ? export_trials(run, error) : GASURR_OK;
}

static gasurr_status load_or_execute(BenchmarkRun *run, gasurr_error *error) {
    Benchmark *benchmark = run->benchmark;
    TrialSequence *sequence = &run->sequence;
    const char *search_fingerprint =
        fingerprint_format_search(sequence->config, &sequence->settings, &run->arena);
    const char *versions = strategy_format_versions(&sequence->settings.strategy, &run->arena);
    TRY(arena_check(&run->arena, error));
    // The same command in another directory is another objective.
    const Config *config = sequence->config;
    bool is_elsewhere = !run->problem->recomputable &&
                        strcmp(config->directory, benchmark->study->config.directory) != 0;
    const char *objective = run->problem->fingerprint.definition;
    sequence->key = arena_format(&run->arena, "%s%s batch %zu objective %s%s%s", search_fingerprint,
                                 versions, run->batch, objective ? objective : "a callback",
                                 is_elsewhere ? " problem " : "", is_elsewhere ? config->name : "");
    if (sequence->key && space_has_candidates(&config->space)) {
        sequence->key = arena_format(&run->arena, "%s candidates %s", sequence->key,
                                     hash_format(hash_candidates(&config->space)).text);
    }
    TRY(arena_check(&run->arena, error));
    bool reused = false;
    TRY(run->problem->recomputable ? run_recomputable(run, &reused, error)
                                   : run_persistent(run, &reused, error));
    if (!benchmark->study->stop_count) {
        add_progress(run, (gasurr_progress){.evaluations = run->score.step_count,
                                            .failed = run->reported_progress.failed});
    }
    pthread_mutex_lock(&benchmark->mutex);
    run->problem->reused += reused;
    pthread_mutex_unlock(&benchmark->mutex);
    return GASURR_OK;
}

gasurr_status benchmark_execute_run(BenchmarkProblem *problem, size_t strategy, size_t repeat,
                                    gasurr_error *error) {
    const StrategyConfig *strategy_config = &problem->config->strategies[strategy];
    const Curves *curves = &problem->curves[strategy];
    size_t first = repeat * curves->budget;
    BenchmarkRun run = {
        .benchmark = problem->benchmark,
        .problem = problem,
        .sequence = {.config = problem->config,
                     .settings = strategy_config->settings,
                     .has_seed = true},
        .batch = strategy_config->batch,
        .log = &problem->logs[strategy].runs[repeat],
        .score = {.sequence = &run.sequence,
                  .step_count = curves->budget,
                  .cost_step = problem->cost_step,
                  .values = &curves->values[first],
                  .results = curves->results ? &curves->results[first] : nullptr},
    };
    run.sequence.settings.seed = comparison_derive_seed(problem->benchmark->seed, repeat);
    gasurr_status status = load_or_execute(&run, error);
    sequence_rollback(&run.sequence);
    store_close(run.sequence.store);
    arena_free(&run.arena);
    return status;
}
