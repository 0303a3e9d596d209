// A sheet with the data or the weights of a curve, one value to a row.
#pragma once

#include "base/arena.h"

typedef struct {
    size_t count;
    const double *values;
    const double *weights; // nullptr without a further column named weight
} CurveTable;

// Reads the only numeric column, or else the one with the header `name`.
[[nodiscard]] gasurr_status curve_table_read(CurveTable *table, const char *path, const char *name,
                                             Arena *arena, gasurr_error *error);
