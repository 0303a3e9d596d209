// Parses the cells of one column. An ambiguous cell is an error.
#pragma once

#include "sheet/cell_errors.h"
#include "space/variable.h"

// The decimal separators that occur unambiguously in a sheet, as in 0.5 or 12,75.
typedef struct {
    bool has_point, has_comma;
    // An exported value still has its point, which is weak evidence about the typed cells.
    bool has_exported_point;
} DecimalSeparators;

typedef struct {
    const Grid *grid;
    const char *name;
    size_t index; // in the grid
    size_t row_count;
    const size_t *rows;
    double *values; // values[i * stride] is that of rows[i]
    size_t stride;

    // All of these are optional.
    const char **texts;  // as `values`: receives recorded text; required for a recorded output
    bool is_result;      // a number that is merged over several cells is an error
    bool optional;       // of a variable: a blank gives NaN
    CellErrors *errors;  // collects errors; an invalid cell gives NaN
    const double *known; // as `values`: the stored value of the row's trial, or NaN
    const bool *allow_invalid; // for each row: an invalid cell gives NaN
    const bool *allow_unused;  // for each row: a blank gives NaN, and a retired label -1
    size_t stored_count;
    const double *stored; // its stored values that were not percentages, `stride` apart
} Column;

// Adds the separators that occur in this numeric column.
void column_detect_separators(const Column *column, DecimalSeparators *separators);

[[nodiscard]] gasurr_status column_read_variable(const Column *column, const Variable *variable,
                                                 DecimalSeparators separators, gasurr_error *error);

// A blank gives NaN. In a recorded output, a cell that a number would not reproduce is kept as
// text.
[[nodiscard]] gasurr_status column_read_output(const Column *column, const gasurr_output *output,
                                               DecimalSeparators separators, gasurr_error *error);

// With `skip_others`, a label that the variable lacks gives -1.
[[nodiscard]] gasurr_status column_read_labels(const Column *column, const Variable *variable,
                                               bool skip_others, gasurr_error *error);

// Also NA, NaN and nan, which R and Python write for a missing value. "Na" is sodium.
bool cell_text_is_blank(const char *text);

// Whether a result cell is blank or says pending. A `required` output has no text values, so letter
// case does not matter there.
bool cell_is_missing_result(const char *text, bool required);

// Rejects a formula that has no stored value.
[[nodiscard]] gasurr_status cell_check_calculated(CellKind kind, gasurr_error *error);

static inline const char *column_get_text(const Column *column, size_t i) {
    return grid_get_text(column->grid, column->rows[i], column->index);
}

static inline CellKind column_get_kind(const Column *column, size_t i) {
    return grid_get_kind(column->grid, column->rows[i], column->index);
}

static inline double column_get_trial_value(const Column *column, size_t i) {
    return column->known ? column->known[i * column->stride] : NAN;
}

static inline bool column_allows_invalid(const Column *column, size_t i) {
    return column->allow_invalid && column->allow_invalid[i];
}

static inline bool column_allows_unused(const Column *column, size_t i) {
    return column->allow_unused && column->allow_unused[i];
}

// As cell_errors_add(), for the column's `i`th cell.
[[nodiscard]] static inline gasurr_status
column_add_error(const Column *column, size_t i, gasurr_status status, gasurr_error *error) {
    return cell_errors_add(column->errors, column->grid, column->rows[i], column->index, status,
                           error);
}

// As error_invalid(), but recorded for the column's `i`th cell.
#define column_report_invalid(column, i, error, ...)                                               \
    column_add_error(column, i, error_invalid(error, __VA_ARGS__), error)
