// Reads the cells of one worksheet.
#pragma once

#include "sheet/grid.h"
#include "sheet/xlsx/styles.h"

// State that a workbook's worksheets share.
typedef struct {
    Package package;
    Arena *arena; // holds every text
    char *pool;   // the unused part of the latest block of texts
    size_t pool_left;
    Styles styles;
    const char **strings;
    size_t string_count, string_capacity, string_bytes;
    GridSize size; // of all worksheets read so far, since all stay in memory
    bool dates_from_1904;
    bool never_calculated; // a library wrote it, and put 0 as the value of each formula
} Workbook;

[[nodiscard]] gasurr_status workbook_read_strings(Workbook *workbook, const char *part,
                                                  gasurr_error *error);

// Only `grid->source` must be set.
[[nodiscard]] gasurr_status worksheet_read(Workbook *workbook, const char *part, Grid *grid,
                                           gasurr_error *error);
