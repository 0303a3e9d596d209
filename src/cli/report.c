// gasurr report: writes the report, and prints its path.
#include "base/json_writer.h"
#include "cli/cli.h"

static gasurr_status run_report(const Invocation *invocation, gasurr_error *error) {
    const char *path;
    TRY(gasurr_study_report(invocation->study, &path, error));
    if (invocation->json) {
        JsonWriter writer = {.file = stdout};
        json_open(&writer, nullptr, '{');
        json_put_text(&writer, "report", path);
        json_close(&writer, '}');
    }
    puts(invocation->json ? "" : path);
    return GASURR_OK;
}

const Command report_command = {
    .name = "report",
    .arguments = "CONFIG",
    .summary = "Write the study's report.html, with its plots",
    .options = OPTIONS_CONFIG | OPTION_JSON,
    .prints_data = true,
    .run = run_report,
};
