// A CSV file as a grid of cells.
#pragma once

#include "sheet/header.h"
#include "system/file.h"

// Only `grid->source` must be set. Chooses the separator that yields the most expected columns. The
// grid overwrites `file` and refers to it, so that a large file is in memory once.
[[nodiscard]] gasurr_status csv_read(Grid *grid, Bytes file, const char *encoding,
                                     const ExpectedColumns *expected, Arena *arena,
                                     gasurr_error *error);
