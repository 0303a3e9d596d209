// Failed trials, grouped by their reason.
#include "analysis/failure_groups.h"
#include "report/sections/sections.h"

constexpr size_t MAX_LISTED_GROUPS = 20;
constexpr size_t MAX_LISTED_TRIALS = 3; // of one group

// A sheet gives the reason in its note column.
static const char *get_reason(const gasurr_record *record) {
    const char *reason = record->reason && *record->reason ? record->reason : record->note;
    return reason ? reason : "no reason was given";
}

static void write_group(Html *page, const gasurr_record *trials, const FailureGroup *group) {
    html_begin_row(page, get_reason(&trials[group->indices[0]]));
    html_put_number_cell(page, number_format((double)group->count));
    fputs("<td class=text>", page->file);
    for (size_t i = 0; i < min_size(group->count, MAX_LISTED_TRIALS); i++) {
        html_put(page, "span class=id", "%s%s", trials[group->indices[i]].id,
                 i + 1 < group->count ? "," : "");
    }
    fputs(group->count > MAX_LISTED_TRIALS ? "…" : "", page->file);
}

gasurr_status section_write_failures(Html *page, const ReportData *data, gasurr_error *error) {
    const gasurr_result *result = data->result;
    const char **reasons = NEW(&page->arena, const char *, result->trial_count);
    TRY(arena_check(&page->arena, error));
    for (size_t i = 0; i < result->trial_count; i++) {
        const gasurr_record *record = &result->trials[i];
        reasons[i] = record->state == GASURR_RECORD_FAILED ? get_reason(record) : nullptr;
    }
    FailureGroup *groups;
    size_t group_count;
    TRY(failure_groups_compute(result->trial_count, reasons, &page->arena, &groups, &group_count,
                               error));
    gasurr_fallbacks fallbacks = gasurr_count_fallbacks(result->trials, result->trial_count);
    if (fallbacks.count) {
        html_put(page, "p class=warning",
                 "Random points, because a model fit failed: %zu. Latest cause: %s",
                 fallbacks.count, fallbacks.cause);
    }
    if (group_count == 0) {
        html_put(page, "p class=conclusion", "%s evaluation has failed.",
                 fallbacks.count ? "No" : "Nothing: no");
        return GASURR_OK;
    }
    html_put(page, "p class=conclusion", "%zu of %zu evaluations failed.", result->failed,
             result->evaluations);
    html_begin_table(page, 3,
                     (const char *[]){"Reason (of the first trial)", "#Failures", "Trials"});
    for (size_t i = 0; i < min_size(group_count, MAX_LISTED_GROUPS); i++) {
        write_group(page, result->trials, &groups[i]);
    }
    html_end_table(page);
    if (group_count > MAX_LISTED_GROUPS) {
        html_put(page, "p class=note", "The table of trials has %zu rarer reasons.",
                 group_count - MAX_LISTED_GROUPS);
    }
    return GASURR_OK;
}
