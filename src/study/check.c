// Checks a config's objective, and evaluates it at one point.
#include "evaluate/evaluator.h"
#include "report/description.h"
#include "study/codec.h"
#include "study/compare/compare.h"
#include "study/handle.h"
#include "study/plugin_check.h"
#include "system/clock.h"

#include <gasurr/check.h>

#include <math.h>
#include <unistd.h>

constexpr double POLL_INTERVAL_SECONDS = 1;

// A simulator is likeliest to succeed at the centre of the space.
static void find_center_point(const Space *space, double *x) {
    for (size_t i = 0; i < space->variable_count; i++) {
        x[i] = variable_from_unit(&space->variables[i], 0.5);
    }
    if (!space_repair(space, x)) {
        space_sample(space, &(Random){}, x);
    }
}

gasurr_status gasurr_study_check(gasurr_study *study, gasurr_checked *checked,
                                 gasurr_error *error) {
    const Config *config = &study->config;
    TRY(evaluator_check(config, error));
    TRY(study_check_comparison(study, error));
    SpaceSize size;
    TRY(space_compute_size(&config->space, &size, error));
    const char *description = description_format_config(config, size, &study->arena);
    double *center = NEW(&study->arena, double, config->space.variable_count);
    TRY(arena_check(&study->arena, error));
    TRY(plugin_check_config(config, &description, &study->arena, error));
    find_center_point(&config->space, center);
    *checked = (gasurr_checked){description, size.point_count, size.is_exact, center};
    return GASURR_OK;
}

static gasurr_status copy_outcome(gasurr_study *study, const Evaluator *evaluator,
                                  const Outcome *outcome, gasurr_attempt *attempt,
                                  gasurr_error *error) {
    const Outputs *outputs = &study->config.outputs;
    gasurr_record *trial = &attempt->trial;
    if (outcome->kind == OUTCOME_DONE) {
        trial->state = GASURR_RECORD_DONE;
        trial->outputs = COPY(&study->arena, outcome->outputs, outputs->count);
        trial->texts = codec_copy_texts(outputs, outcome->texts, &study->arena);
    } else {
        trial->state = GASURR_RECORD_FAILED;
        trial->reason = arena_strdup(&study->arena, outcome->reason);
    }
    attempt->seconds = outcome->seconds;
    attempt->details = evaluator_describe(evaluator, &study->arena);
    return arena_check(&study->arena, error);
}

// Restarts a lost evaluation.
static gasurr_status evaluate_attempt(gasurr_study *study, Evaluator *evaluator,
                                      gasurr_attempt *attempt, gasurr_error *error) {
    Outcome outcome = {};
    while (outcome.kind != OUTCOME_DONE && outcome.kind != OUTCOME_FAILED) {
        if (study->stop_count > 0) {
            evaluator_cancel(evaluator);
            return GASURR_OK;
        }
        if (!evaluator_count_open(evaluator)) {
            TRY(evaluator_start(evaluator, 0, attempt->trial.id, attempt->trial.x, error));
        }
        TRY(evaluator_wait(evaluator, POLL_INTERVAL_SECONDS, &outcome, error));
    }
    return copy_outcome(study, evaluator, &outcome, attempt, error);
}

static gasurr_status init_attempt(gasurr_study *study, const double *x, gasurr_attempt *attempt,
                                  gasurr_error *error) {
    const Config *config = &study->config;
    double *nan_outputs = NEW(&study->arena, double, config->outputs.count);
    gasurr_record trial = {.x = COPY(&study->arena, x, config->space.variable_count),
                           .outputs = nan_outputs,
                           .opened = clock_get_unix_time()};
    TRY(arena_check(&study->arena, error));
    for (size_t i = 0; i < config->outputs.count; i++) {
        nan_outputs[i] = NAN;
    }
    // A unique id, or the evaluator would reattach to an earlier attempt's stale output.
    snprintf(trial.id, sizeof trial.id, "try-%.0f-%d", 1000 * trial.opened, gettid());
    *attempt = (gasurr_attempt){.trial = trial, .details = ""};
    return GASURR_OK;
}

gasurr_status gasurr_study_try(gasurr_study *study, const double *x, gasurr_attempt *attempt,
                               gasurr_error *error) {
    const Config *config = &study->config;
    TRY(space_check_point(&config->space, x, error));
    TRY(init_attempt(study, x, attempt, error));
    EvaluatorOptions options = {.directory = study->directory, .seed = config->settings.seed};
    Evaluator *evaluator;
    TRY(evaluator_open(config, &options, &evaluator, error));
    gasurr_status status = evaluate_attempt(study, evaluator, attempt, error);
    status =
        status == GASURR_OK ? evaluator_finish(evaluator, true, &(TrialNumbers){}, error) : status;
    evaluator_close(evaluator);
    gasurr_study_clear_stops(study);
    return status;
}
