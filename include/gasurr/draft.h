// Drafts a config from a sheet of earlier experiments. docs/import.md gives the rules.
#pragma once

#include <gasurr/status.h>

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *path;         // of a CSV or xlsx file; "-" is standard input
    const char *display_name; // optional: replaces the path in messages and comments
    const char *encoding;     // of a CSV file, as iconv names it; NULL for UTF-8
    const char *hidden;       // "read" or "skip" a workbook's hidden rows; NULL refuses them
    // The columns that get a goal. Without any, one is guessed, and a question says so.
    size_t maximize_count;
    const char *const *maximize;
    size_t minimize_count;
    const char *const *minimize;
} gasurr_draft_options;

typedef struct {
    const char *name;
    const char
        *role; // "variable", "goal", "recorded", or "other" if the config does not declare it
    bool is_numeric;
} gasurr_draft_column;

typedef struct {
    const char *config; // YAML
    size_t question_count;
    const char *const *questions; // what the sheet cannot show; the config has each as a comment
    size_t column_count;
    const gasurr_draft_column *columns;
    void *storage; // private
} gasurr_draft;

// Call gasurr_draft_free() whatever the outcome.
GASURR_API gasurr_status gasurr_draft_config(const gasurr_draft_options *options,
                                             gasurr_draft *draft, gasurr_error *error);

GASURR_API void gasurr_draft_free(gasurr_draft *draft);
