// Number formats, which alone distinguish a date or a percentage from a plain number.
#pragma once

#include "sheet/xlsx/package.h"

typedef enum : unsigned char { FORMAT_PLAIN, FORMAT_PERCENT, FORMAT_DATE } NumberFormat;

typedef struct {
    size_t count, capacity;
    NumberFormat *items; // by a cell's style index
} Styles;

[[nodiscard]] gasurr_status styles_read(Styles *styles, Package *package, const char *part,
                                        Arena *arena, gasurr_error *error);
