#include "sheet/xlsx/merged_cells.h"

#include "base/number.h"

#include <string.h>

// The grid's arrays, with each row extended to the end of its last merged range.
typedef struct {
    Row *rows;
    const char **cells;
    CellKind *kinds;
    MergeOrigin *merges;
} ExpandedGrid;

// The index of the first row whose number is at least `number`.
static size_t find_row(const Grid *grid, size_t number) {
    size_t low = 0, high = grid->row_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (grid->rows[middle].number < number) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// Every covered cell counts towards `size`, which bounds the time that overlapping ranges take.
static gasurr_status extend_rows(const Grid *grid, CellRange range, Row *rows, GridSize *size,
                                 gasurr_error *error) {
    for (size_t r = find_row(grid, range.first_row);
         r < grid->row_count && rows[r].number <= range.last_row; r++) {
        size->column_count = range.last_column;
        size->cell_count +=
            range.last_column + 1 - min_size(range.first_column, rows[r].cell_count + 1);
        TRY(grid_check_size(grid->source, &rows[r], *size, error));
        rows[r].cell_count = max_size(rows[r].cell_count, range.last_column);
    }
    return GASURR_OK;
}

static gasurr_status copy_cells(const Grid *grid, ExpandedGrid *expanded, Arena *arena,
                                gasurr_error *error) {
    size_t cell_count = 0;
    for (size_t r = 0; r < grid->row_count; r++) {
        expanded->rows[r].first_cell = cell_count;
        cell_count += expanded->rows[r].cell_count;
    }
    expanded->cells = NEW(arena, const char *, cell_count);
    expanded->kinds = NEW(arena, CellKind, cell_count);
    expanded->merges = NEW(arena, MergeOrigin, cell_count);
    TRY(arena_check(arena, error));
    for (size_t r = 0; r < grid->row_count; r++) {
        for (size_t c = 0; c < expanded->rows[r].cell_count; c++) {
            expanded->cells[expanded->rows[r].first_cell + c] = grid_get_text(grid, r, c);
            expanded->kinds[expanded->rows[r].first_cell + c] = grid_get_kind(grid, r, c);
        }
    }
    return GASURR_OK;
}

// A value that is left in a covered cell is not shown, so it is overwritten.
static gasurr_status fill_range(const Grid *grid, CellRange range, const ExpandedGrid *expanded,
                                GridSize *size, gasurr_error *error) {
    size_t top = find_row(grid, range.first_row), left = range.first_column - 1;
    bool has_top = top < grid->row_count && grid->rows[top].number == range.first_row;
    const char *text = has_top ? grid_get_text(grid, top, left) : "";
    CellKind kind = has_top ? grid_get_kind(grid, top, left) : CELL_TEXT;
    for (size_t r = top; r < grid->row_count && grid->rows[r].number <= range.last_row; r++) {
        for (size_t c = left + (has_top && r == top); c < range.last_column; c++) {
            size_t index = expanded->rows[r].first_cell + c;
            expanded->cells[index] = text;
            expanded->kinds[index] = kind;
            expanded->merges[index] = c == left ? MERGED_FROM_ABOVE : MERGED_FROM_LEFT;
        }
        size->total_bytes += strlen(text) * (range.last_column - left);
        TRY(grid_check_size(grid->source, &grid->rows[r], *size, error));
    }
    return GASURR_OK;
}

// Clips a range that spans whole rows to `width`. One that lies beyond `width` becomes empty.
static CellRange clip_range(CellRange range, size_t width) {
    range.last_column = min_size(range.last_column, width);
    range.last_row =
        range.first_column && range.first_column <= range.last_column ? range.last_row : 0;
    return range;
}

gasurr_status grid_expand_merges(Grid *grid, const CellRange *ranges, size_t range_count,
                                 GridSize *size, Arena *arena, gasurr_error *error) {
    size_t width = 0;
    for (size_t r = 0; r < grid->row_count; r++) {
        if (r && grid->rows[r].number <= grid->rows[r - 1].number) {
            return error_invalid(error, "%s is a damaged workbook: row %zu is out of order",
                                 grid->source, grid->rows[r].number);
        }
        width = max_size(width, grid->rows[r].cell_count);
    }
    ExpandedGrid expanded = {.rows = COPY(arena, grid->rows, grid->row_count)};
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < range_count; i++) {
        TRY(extend_rows(grid, clip_range(ranges[i], width), expanded.rows, size, error));
    }
    TRY(copy_cells(grid, &expanded, arena, error));
    for (size_t i = 0; i < range_count; i++) {
        TRY(fill_range(grid, clip_range(ranges[i], width), &expanded, size, error));
    }
    grid->rows = expanded.rows;
    grid->cells = expanded.cells;
    grid->kinds = expanded.kinds;
    grid->merges = expanded.merges;
    return GASURR_OK;
}
