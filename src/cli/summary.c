#include "cli/summary.h"

#include "cli/chart.h"
#include "cli/display.h"

static void print_report_status(const Invocation *invocation, gasurr_status status,
                                const char *path, const gasurr_error *error) {
    if (status != GASURR_OK) {
        fprintf(stderr, "The results are stored, but the report is incomplete: %s\n",
                error->message);
    } else if (!invocation->quiet) {
        fprintf(stderr, "Report: %s\n", path);
    }
}

// Also flushes the results, before any later step can fail.
static bool should_draw_chart(const Invocation *invocation) {
    fflush(stdout);
    return !invocation->quiet && !invocation->json && terminal_is_interactive(stderr);
}

void summary_write_run(const Invocation *invocation, const gasurr_result *result) {
    if (should_draw_chart(invocation)) {
        chart_draw_convergence(invocation->study, result);
    }
    const char *path = nullptr;
    gasurr_error error;
    gasurr_status status = gasurr_study_report_run(invocation->study, result, &path, &error);
    print_report_status(invocation, status, path, &error);
}

void summary_write_comparison(const Invocation *invocation, const gasurr_comparison *comparison) {
    if (should_draw_chart(invocation)) {
        chart_draw_evaluations(comparison);
    }
    const char *path = nullptr;
    gasurr_error error;
    gasurr_status status = gasurr_study_report(invocation->study, &path, &error);
    print_report_status(invocation, status, path, &error);
}

void summary_write_fit(const Invocation *invocation, size_t count,
                       gasurr_ranking *const *rankings) {
    fflush(stdout);
    const char *path = nullptr;
    gasurr_error error;
    gasurr_status status =
        gasurr_study_report_fit(invocation->study, count, rankings, &path, &error);
    print_report_status(invocation, status, path, &error);
}
