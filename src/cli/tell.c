// gasurr tell: imports a sheet, and prints a summary.
#include "base/text_stream.h"
#include "cli/result.h"

constexpr size_t MAX_LISTED_ROWS = 100; // rows of one kind; --json has them all

static const char *const TITLES[GASURR_ROW_EFFECTS] = {
    [GASURR_ROW_RESULT] = "New results",
    [GASURR_ROW_FAILED] = "Failed",
    [GASURR_ROW_ABANDONED] = "Abandoned",
    [GASURR_ROW_CORRECTED] = "Corrected, with the old values kept on record",
    [GASURR_ROW_PARTIAL] = "Partial results, stored with the trial still open",
    [GASURR_ROW_AMENDED] = "Amended with a note or a further output",
    [GASURR_ROW_KNOWN] = "Already known",
    [GASURR_ROW_SKIPPED] = "Skipped as equal to a stored result (--replicate adds them)",
    [GASURR_ROW_BLANK] = "Still without a result",
};

static void print_rows(const gasurr_told *told, gasurr_row_effect effect) {
    size_t count = 0;
    for (const gasurr_told_row *row = told->rows; row < told->rows + told->count; row++) {
        if (row->effect == effect && row->notable && count++ < MAX_LISTED_ROWS) {
            printf("  row %zu, trial %s%s", row->row, row->trial, row->changes ? ": " : "");
            text_write_escaped(stdout, row->changes ? row->changes : "");
            putchar('\n');
        }
    }
    if (count > MAX_LISTED_ROWS) {
        printf("  and %zu more\n", count - MAX_LISTED_ROWS);
    }
}

static void print_summary(const gasurr_plan *plan, const gasurr_told *told) {
    fputs(told->count ? "" : "The sheet has no rows of data.\n", stdout);
    for (size_t i = 0; i < GASURR_ROW_EFFECTS; i++) {
        if (told->effects[i]) {
            printf("%s: %zu\n", TITLES[i], told->effects[i]);
            print_rows(told, (gasurr_row_effect)i);
        }
    }
    for (size_t i = 0; i < told->unread_column_count; i++) {
        fputs(i ? ", " : "Unread columns: ", stdout);
        text_write_escaped(stdout, told->unread_columns[i]);
        fputs(i + 1 == told->unread_column_count ? "\n" : "", stdout);
    }
    if (told->earlier) {
        printf("Not proposed, so added as historical data: %zu\n", told->earlier);
    }
    if (told->outside) {
        printf("Outside the bounds or constraints, so never recommended: %zu\n", told->outside);
    }
    result_print_exclusions(stdout, plan, told->unused, &told->better_excluded);
    result_print_outliers(stdout, plan, &told->suspected_outliers);
    if (told->best) {
        const char *title = told->new_best ? "New best" : "Still the best";
        result_print_record(plan, plan->goal_count > 1 ? "Best compromise" : title, told->best);
    }
    fputs(told->dry_run ? "\nThis was a dry run: nothing is stored.\n" : "", stdout);
}

static gasurr_status run_tell(const Invocation *invocation, gasurr_error *error) {
    gasurr_tell_options options = {.path = invocation->arguments[1],
                                   .encoding = invocation->encoding,
                                   .hidden = invocation->hidden,
                                   .map_count = invocation->map.count,
                                   .map = invocation->map.items,
                                   .dry_run = invocation->dry_run,
                                   .correct = invocation->correct,
                                   .replicate = invocation->replicate};
    gasurr_told told;
    gasurr_status status = gasurr_study_tell_sheet(invocation->study, &options, &told, error);
    for (size_t i = 0; i < told.listed_count; i++) {
        fprintf(stderr, "%s\n", told.problems[i]);
    }
    if (told.listed_count) {
        return error_invalid(error, "the sheet has %zu problem%s%s, so nothing was stored",
                             told.problem_count, get_plural_suffix(told.problem_count),
                             told.unlisted_count ? ", not all of them listed" : "");
    }
    TRY(status);
    for (size_t i = 0; i < told.warning_count; i++) {
        fprintf(stderr, "gasurr: warning: %s\n", told.warnings[i]);
    }
    if (invocation->json) {
        gasurr_write_told(invocation->study, &told, stdout);
    } else {
        print_summary(gasurr_study_plan(invocation->study), &told);
    }
    return GASURR_OK;
}

const Command tell_command = {
    .name = "tell",
    .arguments = "CONFIG SHEET",
    .summary = "Store a filled-in sheet, or historical data; - is standard input",
    .options = OPTIONS_CONFIG | OPTION_JSON | OPTION_DRY_RUN | OPTION_CORRECT | OPTION_REPLICATE |
               OPTION_ENCODING | OPTION_MAP | OPTION_HIDDEN_ROWS | OPTION_FRESH | OPTION_KEEP,
    .run = run_tell,
};
