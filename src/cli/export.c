// gasurr export: every trial, as a sheet or as JSON.
#include "cli/cli.h"

static gasurr_status run_export(const Invocation *invocation, gasurr_error *error) {
    if (invocation->sheet) {
        TRY(gasurr_study_export_sheet(invocation->study, invocation->sheet, error));
    }
    if (invocation->json) {
        return gasurr_study_export_json(invocation->study, stdout, error);
    }
    return invocation->sheet ? GASURR_OK : gasurr_study_export(invocation->study, stdout, error);
}

const Command export_command = {
    .name = "export",
    .arguments = "CONFIG",
    .summary = "Write every trial as CSV, xlsx or JSON",
    .options = OPTIONS_CONFIG | OPTION_SHEET | OPTION_JSON,
    .prints_data = true,
    .run = run_export,
};
