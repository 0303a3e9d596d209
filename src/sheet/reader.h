// Reads a CSV or xlsx file as a grid. The format is detected from the file's first bytes.
#pragma once

#include "sheet/header.h"
#include "sheet/warnings.h"

// If `path` is "FILE#WORKSHEET", truncates it to FILE and returns WORKSHEET; otherwise nullptr.
const char *sheet_split_path(char *path);

// `path` may be "-" for standard input, or "book.xlsx#Plate 2" for one worksheet. `encoding` is the
// iconv name of a CSV file's encoding; nullptr for UTF-8. The grid uses the arena of `warnings`.
// Messages call the file `display_name`, unless that is nullptr.
[[nodiscard]] gasurr_status sheet_read_named(Grid *grid, const char *path, const char *display_name,
                                             const char *encoding, const ExpectedColumns *expected,
                                             Warnings *warnings, gasurr_error *error);

[[nodiscard]] static inline gasurr_status sheet_read(Grid *grid, const char *path,
                                                     const char *encoding,
                                                     const ExpectedColumns *expected,
                                                     Warnings *warnings, gasurr_error *error) {
    return sheet_read_named(grid, path, nullptr, encoding, expected, warnings, error);
}
