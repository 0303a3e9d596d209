// The state transitions of a job, which the drivers share.
#include "evaluate/driver.h"
#include "history/formulas.h"
#include "history/range.h"
#include "sheet/curve_text.h"

#include <math.h>

gasurr_status job_reset(const Evaluator *evaluator, Job *job, gasurr_error *error) {
    size_t count = evaluator->config->outputs.value_count;
    job->outputs = NEW(&job->arena, double, count);
    job->texts = NEW(&job->arena, const char *, evaluator->config->outputs.count);
    TRY(arena_check(&job->arena, error));
    for (size_t i = 0; i < count; i++) {
        job->outputs[i] = NAN;
    }
    job->outcome = (Outcome){.number = job->outcome.number};
    return GASURR_OK;
}

void job_fail_with_reason(Job *job, OutcomeKind kind, char *reason) {
    if (reason) {
        text_replace_control_characters(reason, false);
    }
    job->outcome.kind = kind;
    job->outcome.reason = reason ? reason : "out of memory";
}

void job_complete(const Evaluator *evaluator, Job *job) {
    const Outputs *outputs = &evaluator->config->outputs;
    job->outcome.outputs = job->outputs;
    job->outcome.texts = job->texts;
    gasurr_error cause;
    if (outputs_find_missing(outputs, job->outputs) != SIZE_MAX &&
        curve_text_check_all(outputs, job->texts, &cause) != GASURR_OK) {
        job_fail(job, OUTCOME_FAILED, "%s", cause.message);
        return;
    }
    for (size_t i = 0; i < outputs->count; i++) {
        double value = job->outputs[i];
        if (!isfinite(value) && output_is_required(&outputs->items[i])) {
            job_fail(job, OUTCOME_FAILED, "%s is %s", outputs->items[i].name,
                     isnan(value) ? "nan" : number_format(value).text);
            return;
        }
        job->outputs[i] = isfinite(value) ? value : NAN;
    }
    outputs_compute_formulas(outputs, job->x, job->outputs);
    if (range_check_values(outputs, job->outputs, &cause) != GASURR_OK) {
        job_fail(job, OUTCOME_FAILED, "%s", cause.message);
        return;
    }
    job->outcome.kind = OUTCOME_DONE;
    job->outcome.noiseless_value = job->outputs[outputs->first_objective];
}

gasurr_status job_finish_parsing(const Evaluator *evaluator, Job *job, gasurr_status status,
                                 const gasurr_error *parse_error, gasurr_error *error) {
    if (status == GASURR_OK) {
        job_complete(evaluator, job);
        return GASURR_OK;
    }
    job_fail(job, OUTCOME_FAILED, "%s", parse_error->message);
    return status == GASURR_INVALID ? GASURR_OK : error_copy(error, parse_error);
}

bool job_parse_response(const Evaluator *evaluator, Job *job, const char *response) {
    gasurr_error parse_error;
    gasurr_status status = response_parse(response, &evaluator->config->outputs, nullptr,
                                          job_get_output_buffer(job), &parse_error);
    (void)job_finish_parsing(evaluator, job, status, &parse_error, nullptr);
    return status == GASURR_OK;
}
