// Collects a sheet's validation errors, so that one attempt reports them all.
#pragma once

#include "sheet/grid.h"
#include "sheet/warnings.h"

// One message, and every row of one column in which it occurs.
typedef struct {
    size_t row, column; // of the first occurrence, in the grid
    const char *text;   // with that location
    const char *cause;  // without it
    RowList other_rows;
} CellError;

// Initialise as {.arena = arena}.
typedef struct {
    Arena *arena;
    size_t count;                // of invalid cells
    size_t item_count, capacity; // of `items`, which holds the first 1000 distinct errors
    size_t unlisted_count;       // of cells that `items` does not cover
    CellError *items;
    bool *row_has_error; // for each row of the grid; nullptr until the first error
} CellErrors;

// If `status` is GASURR_INVALID, records the message with the cell's location and returns
// GASURR_OK. If `errors` is nullptr, returns the error instead. Any other status is returned
// unchanged.
[[nodiscard]] gasurr_status cell_errors_add(CellErrors *errors, const Grid *grid, size_t row,
                                            size_t column, gasurr_status status,
                                            gasurr_error *error);

static inline bool cell_errors_has_row(const CellErrors *errors, size_t row) {
    return errors->row_has_error && errors->row_has_error[row];
}

// Sorts the errors by location. If there are any, returns GASURR_INVALID with as many as fit in the
// message. Call it once.
[[nodiscard]] gasurr_status cell_errors_check(CellErrors *errors, gasurr_error *error);
