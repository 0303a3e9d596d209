// The state of a config's draft. A step that returns nothing marks the arena if memory runs out.
#pragma once

#include "base/number.h"
#include "sheet/header.h"
#include "sheet/warnings.h"

#include <gasurr/draft.h>
#include <gasurr/problem.h>

#include <math.h>

constexpr size_t MAX_DRAFT_VARIABLES = 100; // and as many recorded outputs
constexpr size_t MAX_DRAFT_LABELS = 1000;   // of one variable, and as many aliases
constexpr size_t MAX_DRAFT_TEXT_BYTES = 500;

typedef enum { DRAFT_VARIABLE, DRAFT_GOAL, DRAFT_RECORDED, DRAFT_OTHER } DraftRole;

// One distinct text of a column.
typedef struct {
    const char *text;
    size_t count; // of rows; 0 if it occurs only in remarks
    bool is_alias;
    const char *value; // of an alias; nullptr for null
} DraftText;

typedef struct DraftColumn {
    size_t index; // in the grid
    const char *name, *folded;
    DraftRole role;
    gasurr_goal goal;
    const char *mapped_name; // its entry in `column_map`: "" for null, or nullptr for none
    Warnings questions;

    bool is_numeric;
    size_t blank_count, date_count;
    size_t text_count;
    DraftText *texts; // sorted; in a numeric column, those that are no number
    double *values;   // of a numeric column, for each row; NaN if it has none
    size_t number_count, level_count;
    double *levels;          // the distinct numbers, ascending
    const char *first_error; // of a number that is ambiguous, or nullptr

    gasurr_type type;
    double min, max, step;
    bool is_log, is_censored, is_blank_zero;
    gasurr_percent percent;
    size_t mixture;                   // its index plus 1, or 0
    const struct DraftColumn *parent; // the variable of its `when`, or nullptr
    bool *is_active;                  // for each text of `parent`
} DraftColumn;

typedef struct {
    double total;
    size_t at_most; // 0 for no limit
} DraftMixture;

typedef struct {
    const gasurr_draft_options *options;
    Arena *arena;
    Grid grid;
    size_t header_row;
    size_t row_count, data_count; // the second excludes the remarks
    size_t *rows;                 // in the grid
    bool *is_remark;              // for each of them: one cell of text, such as a footnote
    size_t column_count;
    DraftColumn *columns;
    size_t mixture_count;
    DraftMixture mixtures[MAX_DRAFT_VARIABLES];
    Warnings questions, mixture_questions;
} Draft;

#define FOR_EACH_COLUMN(column, draft)                                                             \
    for (DraftColumn * (column) = (draft)->columns;                                                \
         (column) < (draft)->columns + (draft)->column_count; (column)++)

// The steps, in order.
[[nodiscard]] gasurr_status draft_read_sheet(Draft *draft, gasurr_error *error);
[[nodiscard]] gasurr_status draft_profile_columns(Draft *draft, gasurr_error *error);
[[nodiscard]] gasurr_status draft_assign_roles(Draft *draft, gasurr_error *error);
void draft_find_mixtures(Draft *draft);
[[nodiscard]] gasurr_status draft_resolve_blanks(Draft *draft, gasurr_error *error);
void draft_infer_range(const Draft *draft, DraftColumn *column);
void draft_infer_text_rules(const Draft *draft, DraftColumn *column);
void draft_merge_labels(const Draft *draft, DraftColumn *column);
const char *draft_format_config(const Draft *draft);

// Whether `text` is a word for a result below the detection limit, such as trace.
bool draft_is_undetected(const char *text);

// Sets the levels of a numeric column from its values.
void draft_update_levels(const Draft *draft, DraftColumn *column);

// The entry of `column->texts` for the cell in this row, or nullptr.
const DraftText *draft_find_text(const Draft *draft, const DraftColumn *column, size_t row);

// The largest step of which each of `values` lies a multiple away from `origin`; 0 if there is none
// of a practical size.
double draft_find_step(const double *values, size_t count, double origin);

// `text` as a YAML scalar on one line. The second always has quotes, for use in a sentence.
const char *draft_format_scalar(const char *text, Arena *arena);
const char *draft_quote_text(const char *text, Arena *arena);

static inline const char *draft_get_cell(const Draft *draft, const DraftColumn *column,
                                         size_t row) {
    return grid_get_text(&draft->grid, draft->rows[row], column->index);
}
