#include "sheet/grid.h"

#include "base/number.h"

#include <stdint.h>
#include <stdio.h>

CellName grid_format_cell_name(size_t row_number, size_t column) {
    char letters[16] = "";
    char *first = letters + sizeof letters - 1;
    for (size_t remainder = column + 1; remainder > 0; remainder = (remainder - 1) / 26) {
        *--first = (char)('A' + (remainder - 1) % 26);
    }
    CellName name;
    snprintf(name.text, sizeof name.text, "%s%zu", first, row_number);
    return name;
}

void grid_add_error_location(const Grid *grid, size_t row, size_t column, gasurr_error *error) {
    if (!error) {
        return;
    }
    if (column == SIZE_MAX) {
        error_set(error, GASURR_INVALID, "%s:%zu: row %zu: %s", grid->source, grid->rows[row].line,
                  grid->rows[row].number, error->message);
        return;
    }
    error_set(error, GASURR_INVALID, "%s:%zu: cell %s: %s", grid->source, grid->rows[row].line,
              grid_format_cell_name(grid->rows[row].number, column).text, error->message);
}

gasurr_status grid_check_size(const char *source, const Row *row, GridSize size,
                              gasurr_error *error) {
    const struct {
        size_t count, max;
        const char *unit;
    } limits[] = {
        {size.row_count, MAX_SHEET_ROWS, "rows"},
        {size.column_count, MAX_SHEET_COLUMNS, "columns"},
        {size.cell_count, MAX_SHEET_CELLS, "cells, counting the empty ones before each row's last"},
        {size.cell_bytes, MAX_CELL_BYTES, "bytes in one cell"},
        {size.total_bytes, MAX_SHEET_BYTES, "bytes of text in all cells"},
    };
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        if (limits[i].count > limits[i].max) {
            return error_invalid(
                error, "%s:%zu: cell %s: the sheet is too large; expected at most %zu %s", source,
                row->line, grid_format_cell_name(row->number, size.column_count - 1).text,
                limits[i].max, limits[i].unit);
        }
    }
    return GASURR_OK;
}

gasurr_status grid_check_values(const Grid *grid, size_t row_count, size_t column_count,
                                gasurr_error *error) {
    return row_count * column_count <= MAX_SHEET_CELLS
               ? GASURR_OK
               : error_invalid(
                     error, "%s is too large; expected at most %zu values, found %zu rows of %zu",
                     grid->source, MAX_SHEET_CELLS, row_count, column_count);
}
