// An xlsx workbook as a grid of cells.
#pragma once

#include "sheet/header.h"
#include "sheet/warnings.h"
#include "system/file.h"

// Only `grid->source` must be set. If `worksheet` is nullptr, reads the visible worksheet that has
// the expected columns.
[[nodiscard]] gasurr_status workbook_read(Grid *grid, Bytes file, const char *worksheet,
                                          const ExpectedColumns *expected, Warnings *warnings,
                                          gasurr_error *error);
