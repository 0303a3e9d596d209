// Recognises a row of totals or means below the data.
#pragma once

#include "sheet/grid.h"

// The column of the row's first text, if that is a word such as Total that no earlier row has
// there, and no row of data follows. Otherwise SIZE_MAX.
size_t summary_row_find_title(const Grid *grid, size_t row);
