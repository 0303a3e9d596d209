// Finds the column that gives each result's own standard deviation.
#pragma once

#include "sheet/header.h"

// Its name in an export, in the store and in a column map: "yield sd". nullptr if memory ran out.
[[nodiscard]] const char *sd_column_format_name(const char *output_name, Arena *arena);

// The column of the header `row` with another spelling of that name, or SIZE_MAX. A column of
// predictions does not count. `value_column` is that of the output itself.
size_t sd_column_find_synonym(const Grid *grid, size_t row, const char *output_name,
                              size_t value_column, Arena *arena);
