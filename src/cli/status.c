// gasurr status: the study's trial counts and best result.
#include "cli/result.h"

static gasurr_status print_status(const Invocation *invocation, gasurr_error *error) {
    gasurr_result result;
    TRY(gasurr_study_result(invocation->study, &result, error));
    result_print_status(invocation, &result);
    return GASURR_OK;
}

const Command status_command = {
    .name = "status",
    .arguments = "CONFIG",
    .summary = "Count the trials by state, and show the best so far",
    .options = OPTIONS_CONFIG | OPTION_JSON,
    .run = print_status,
};
