// The table reader: converts a CSV or xlsx sheet to points and outputs.
#pragma once

#include "history/outputs.h"
#include "sheet/cell_errors.h"
#include "space/space.h"

#include <gasurr/study.h>

typedef struct {
    const char *path;         // as for sheet_read()
    const char *display_name; // optional: replaces the path in messages
    const char *encoding;     // a name that iconv knows; nullptr for UTF-8
    const char *hidden;       // "read" or "skip" hidden rows; nullptr refuses them
    const Space *space;
    const Outputs *outputs; // nullptr to read only points
    const double *before;   // optional: each variable's value where it has no column, or NaN
    bool skip_other_labels; // skip a row whose label the space lacks
    bool has_trial_columns; // also look for the columns trial, status and note, and the sds
    size_t map_count;
    const char *const *map;                  // each "SHEET COLUMN=NAME"
    const struct CandidateTable *candidates; // optional: `ask` wrote its other columns
    size_t default_map_count;
    const char *const *default_map; // the same, for columns that the sheet may lack
    const Grid *grid;               // optional: the sheet, if it is already read
} TableRequest;

// An unread column that `tell` keeps. Its cells are read as those of a recorded output.
typedef struct {
    const char *name; // differs from that of every other column
    size_t index;     // in the grid
    double *values;   // for each entry
    const char **texts;
} KeptColumn;

// One entry for each row of data. A number may lie outside its bounds or off its step.
typedef struct {
    size_t row_count;
    size_t other_label_count;    // of rows that `skip_other_labels` skipped
    double *points;              // row_count * variable_count; NaN for an inactive variable
    double *outputs;             // row_count * outputs->count; NaN for a blank cell
    double *noise_sds;           // parallel to `outputs`: each result's own sd, or NaN
    const char **texts;          // parallel to `outputs`: recorded text, or nullptr
    gasurr_record_state *states; // pending unless the status column says otherwise
    bool *is_missing; // parallel to `points`: a blank or a retired label; only with `allow_unused`
    Warnings warnings;
    size_t unread_count;
    const char **unread_columns;
    size_t extra_count, extra_capacity;
    KeptColumn *extras; // only with the trial columns
    Grid grid;
    size_t header_row;  // in the grid
    size_t *rows;       // for each entry, its row in the grid
    size_t *columns;    // in the grid, of each variable and then each output; or SIZE_MAX
    size_t *sd_columns; // in the grid, of each output, or SIZE_MAX; only with the trial columns
    size_t trial_column, status_column, note_column; // in the grid, or SIZE_MAX
} Table;

// Only a recorded output may lack its column. A table may have no entries. The outputs of a row
// whose status is not done are NaN. Warnings go to the warning handler.
[[nodiscard]] gasurr_status table_read(Table *table, const TableRequest *request, Arena *arena,
                                       gasurr_error *error);

// Stored values, which disambiguate the cells that a spreadsheet has reformatted.
typedef struct {
    const double *points, *outputs; // as in the table: those of each entry's trial, or NaN
    const bool *incompatible;       // the row's trial does not fit the space
    const bool *allow_unused;       // the row may have a blank variable or a retired label

    size_t stored_count;
    const double *stored_points, *stored_outputs; // of every trial; NaN if told as a percentage
} TableHints;

// The two phases of table_read(): finding the rows, and parsing their values. Cell errors go to
// `errors`, whose arena holds the table.
[[nodiscard]] gasurr_status table_find(Table *table, const TableRequest *request,
                                       CellErrors *errors, gasurr_error *error);
[[nodiscard]] gasurr_status table_fill(Table *table, const TableRequest *request,
                                       const TableHints *hints, CellErrors *errors,
                                       gasurr_error *error);

static inline size_t table_count_values(const TableRequest *request) {
    return request->space->variable_count + (request->outputs ? request->outputs->count : 0);
}

static inline const char *table_get_text(const Table *table, size_t entry, size_t column) {
    return grid_get_text(&table->grid, table->rows[entry], column);
}
