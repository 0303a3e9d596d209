// A table to write as CSV or xlsx.
#pragma once

#include "base/arena.h"

#include <math.h>
#include <stdio.h>

// Determines a column's style in a workbook.
typedef enum {
    ROLE_TEXT,
    ROLE_NUMBER,
    ROLE_RESULT,
    ROLE_STATUS,
    ROLE_NOTE,
    ROLE_PREDICTION
} ColumnRole;

typedef struct {
    const char *name;
    ColumnRole role;
} OutputColumn;

// The text if there is one, else the number. NaN is blank.
typedef struct {
    const char *text;
    double number;
} OutputCell;

static inline bool output_cell_is_blank(OutputCell cell) {
    return !cell.text && isnan(cell.number);
}

typedef struct {
    size_t column_count, row_count;
    OutputColumn *columns;
    OutputCell *cells; // `row_count` rows of `column_count`
    const char *
        *json_arrays; // optional; as `cells`: a permutation or a curve in JSON, else nullptr
} OutputTable;

[[nodiscard]] gasurr_status output_table_write_csv(const OutputTable *table, FILE *stream,
                                                   gasurr_error *error);

// A new output file, whose extension selects CSV or xlsx.
typedef struct {
    const char *path;
    bool workbook;
    FILE *stream;
    bool written;
} OutputFile;

// Declares a file that is removed at the end of its scope, unless a table was written to it.
#define OUTPUT_FILE(name) [[gnu::cleanup(output_file_close)]] OutputFile name = {}
void output_file_close(OutputFile *file);

// Rejects a file that exists, since it may hold results that are nowhere else.
[[nodiscard]] gasurr_status output_file_create(OutputFile *file, const char *path,
                                               gasurr_error *error);
[[nodiscard]] gasurr_status output_file_write(OutputFile *file, const OutputTable *table,
                                              gasurr_error *error);
