// Merged ranges, whose first cell's value is shown over all of their cells.
#pragma once

#include "sheet/grid.h"

// Inclusive. Rows and columns both count from 1.
typedef struct {
    size_t first_row, first_column, last_row, last_column;
} CellRange;

// Copies the first cell of each range to its other cells, in the rows that the grid has, and sets
// Grid.merges. The copies are added to `size`.
[[nodiscard]] gasurr_status grid_expand_merges(Grid *grid, const CellRange *ranges,
                                               size_t range_count, GridSize *size, Arena *arena,
                                               gasurr_error *error);
