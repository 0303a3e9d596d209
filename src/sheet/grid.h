// A sheet as rows of text cells, whatever the format of its file.
#pragma once

#include "base/arena.h"

constexpr size_t MAX_SHEET_ROWS = 2'000'000;
constexpr size_t MAX_SHEET_COLUMNS = 16'384; // as in Excel
constexpr size_t MAX_SHEET_CELLS = 20'000'000;
constexpr size_t MAX_CELL_BYTES = 1 << 20;
constexpr size_t MAX_SHEET_BYTES = 256 << 20; // of a file, and of the text of all its cells

typedef struct {
    size_t first_cell, cell_count; // its cells, in Grid.cells
    size_t number;                 // as a spreadsheet counts rows, from 1
    size_t line;                   // where it starts in the file
    bool is_hidden;                // or filtered out
} Row;

// A cell's type in a workbook. All CSV cells are text.
typedef enum : unsigned char {
    CELL_TEXT,
    CELL_NUMBER,  // written with a point, and as 85% if it is shown so
    CELL_DATE,    // written as 2027-01-31, or as a time of day
    CELL_FORMULA, // without a stored value
} CellKind;

// Where a cell's text was copied from, if it lies in a merged range and is not its first cell.
typedef enum : unsigned char { MERGED_NONE, MERGED_FROM_ABOVE, MERGED_FROM_LEFT } MergeOrigin;

// Rows without text are omitted.
typedef struct {
    const char *source; // the file, for messages
    size_t row_count;
    const Row *rows;
    const char *const *cells;     // UTF-8
    bool has_ambiguous_separator; // the format suggests that 1.234 may mean 1234
    const CellKind *kinds;        // parallel to `cells`; nullptr for CSV
    const MergeOrigin *merges;    // parallel to `cells`; nullptr if no cells are merged
    const bool *hidden_columns;   // for each of MAX_SHEET_COLUMNS; nullptr if none is hidden
    bool lacks_comma;             // no cell has one; false if that is unknown
} Grid;

// "" past the end of a row.
static inline const char *grid_get_text(const Grid *grid, size_t row, size_t column) {
    return column < grid->rows[row].cell_count ? grid->cells[grid->rows[row].first_cell + column]
                                               : "";
}

static inline CellKind grid_get_kind(const Grid *grid, size_t row, size_t column) {
    return grid->kinds && column < grid->rows[row].cell_count
               ? grid->kinds[grid->rows[row].first_cell + column]
               : CELL_TEXT;
}

static inline MergeOrigin grid_get_merge_origin(const Grid *grid, size_t row, size_t column) {
    return grid->merges && column < grid->rows[row].cell_count
               ? grid->merges[grid->rows[row].first_cell + column]
               : MERGED_NONE;
}

// Prefixes the message in `error` with a cell's location: "data.csv:7: cell B7: ...". A `column` of
// SIZE_MAX names only the row.
void grid_add_error_location(const Grid *grid, size_t row, size_t column, gasurr_error *error);

// Such as "B7". The column counts from 0.
typedef struct {
    char text[40];
} CellName;
CellName grid_format_cell_name(size_t row_number, size_t column);

// The size of a sheet, including its most recent cell.
typedef struct {
    size_t row_count, column_count, cell_count, cell_bytes, total_bytes;
} GridSize;

// Rejects a `size` that exceeds a limit, and names the cell in `row`.
[[nodiscard]] gasurr_status grid_check_size(const char *source, const Row *row, GridSize size,
                                            gasurr_error *error);

// Rejects more than MAX_SHEET_CELLS values, which short rows under a wide header can imply.
[[nodiscard]] gasurr_status grid_check_values(const Grid *grid, size_t row_count,
                                              size_t column_count, gasurr_error *error);
