// A study's trials and their summary.
#include "report/advice.h"
#include "sheet/warnings.h"
#include "store/directory.h"
#include "strategy/settings.h"
#include "study/exclusion.h"
#include "study/handle.h"

#include <string.h>

constexpr size_t MIN_RESULTS_FOR_FLAT = 5;

gasurr_status gasurr_study_trials(gasurr_study *study, const gasurr_record **trials, size_t *count,
                                  gasurr_error *error) {
    TRY(study_refresh(study, error));
    *trials = sequence_get_records(&study->sequence);
    *count = sequence_get_counts(&study->sequence).total;
    return GASURR_OK;
}

static void count_states(const TrialSequence *sequence, gasurr_result *result) {
    for (size_t i = 0; i < sequence_get_counts(sequence).total; i++) {
        gasurr_record_state state = sequence_get_records(sequence)[i].state;
        result->pending += state == GASURR_RECORD_PENDING;
        result->lost += state == GASURR_RECORD_LOST;
        result->abandoned += state == GASURR_RECORD_ABANDONED;
    }
}

static bool has_constant_objectives(const TrialSequence *sequence, const Outputs *outputs) {
    size_t count = 0;
    const double *first_outputs = nullptr;
    for (size_t i = 0; i < sequence_get_counts(sequence).total; i++) {
        if (sequence_get_records(sequence)[i].state == GASURR_RECORD_DONE &&
            !sequence_get_records(sequence)[i].is_other_task) {
            const double *values = sequence_get_records(sequence)[i].outputs;
            first_outputs = count++ ? first_outputs : values;
            for (size_t g = 0; g < outputs->primary_count; g++) {
                if (values[outputs->objective_indices[g]] !=
                    first_outputs[outputs->objective_indices[g]]) {
                    return false;
                }
            }
        }
    }
    return count >= MIN_RESULTS_FOR_FLAT;
}

static gasurr_status list_pareto_front(gasurr_study *study, gasurr_result *result,
                                       gasurr_error *error) {
    const gasurr_optimizer *optimizer = sequence_get_optimizer(&study->sequence);
    const gasurr_trial *const *front = gasurr_front(optimizer, &result->front_count);
    if (!RESERVE(&study->arena, study->front, study->front_capacity, result->front_count)) {
        return error_no_memory(error);
    }
    for (size_t i = 0; i < result->front_count; i++) {
        study->front[i] = sequence_find_record(&study->sequence, front[i]);
    }
    result->front = study->front;
    return GASURR_OK;
}

// A faulty surrogate plugin must not hide the stored results, so only the recommendation is
// omitted.
static gasurr_status compute_advice(gasurr_study *study, gasurr_advice *advice,
                                    gasurr_error *error) {
    gasurr_error cause = {};
    gasurr_status status = sequence_advise(&study->sequence, advice, &cause);
    if (status != GASURR_FAILED || !strategy_has_plugin(&study->config.settings.strategy)) {
        return status == GASURR_OK ? status : error_copy(error, &cause);
    }
    gasurr_estimate *estimates = NEW(&study->advice, gasurr_estimate, study->config.outputs.count);
    for (size_t i = 0; estimates && i < study->config.outputs.count; i++) {
        estimates[i] = (gasurr_estimate){NAN, NAN, NAN, NAN};
    }
    *advice =
        (gasurr_advice){.estimates = estimates,
                        .forecast = {.improvement_probability = NAN, .expected_improvement = NAN}};
    Warnings warnings = {.arena = &study->advice};
    warnings_add(&warnings, "there is no recommendation, since %s", cause.message);
    warnings_emit(&warnings);
    return arena_check(&study->advice, error);
}

gasurr_status study_summarize(gasurr_study *study, gasurr_result *result, gasurr_error *error) {
    TRY(study_refresh(study, error));
    const TrialSequence *sequence = &study->sequence;
    const gasurr_optimizer *optimizer = sequence_get_optimizer(sequence);
    *result = (gasurr_result){
        .evaluations = sequence_count_evaluations(sequence),
        .failed = sequence_get_counts(sequence).failed,
        .unused = exclusion_count_unused(sequence),
        .seed = sequence_get_stored_seed(sequence),
        .live = study->directory && directory_is_locked(study->directory),
        .stopped = termination_get_name(sequence_get_termination_reason(sequence)),
        .best = sequence_find_record(sequence, gasurr_best(optimizer)),
        .nearest_miss = sequence_find_record(sequence, gasurr_nearest_miss(optimizer)),
        .trial_count = sequence_get_counts(sequence).total,
        .trials = sequence_get_records(sequence),
        .other_task_count = sequence_get_counts(sequence).other_task,
        .cost = gasurr_get_total_cost(optimizer),
        .flat = has_constant_objectives(sequence, &study->config.outputs),
    };
    count_states(sequence, result);
    exclusion_list_better(sequence, &result->better_excluded);
    TRY(exclusion_list_outliers(sequence, &result->suspected_outliers, error));
    return list_pareto_front(study, result, error);
}

gasurr_status gasurr_study_result(gasurr_study *study, gasurr_result *result, gasurr_error *error) {
    TRY(study_summarize(study, result, error));
    gasurr_advice advice;
    arena_free(&study->advice);
    TRY(compute_advice(study, &advice, error));
    gasurr_recommendation recommendation = advice.recommendation;
    result->recommended = sequence_find_record(&study->sequence, recommendation.trial);
    result->modelled = recommendation.modelled;
    result->feasibility_probability = recommendation.feasibility_probability;
    result->verdict = recommendation.verdict;
    result->alternative = sequence_find_record(&study->sequence, recommendation.alternative);
    result->estimates = advice.estimates;
    result->forecast = advice.forecast;
    result->similarity_count = advice.similarity_count;
    result->similarities = advice.similarities;
    memcpy(result->means, recommendation.means, sizeof result->means);
    memcpy(result->sds, recommendation.sds, sizeof result->sds);
    result->advice = advice_format_all(&study->config, result, &study->advice);
    return GASURR_OK;
}
