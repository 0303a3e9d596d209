// The state of a sheet's import. Each step skips rows that already have an error.
#pragma once

#include "sheet/status.h"
#include "sheet/table.h"
#include "study/sequence.h"

#include <gasurr/lab.h>

#include <jansson.h>
#include <string.h>

typedef struct {
    TrialSequence *sequence;
    const Config *config;
    const gasurr_tell_options *options;
    Arena *arena;
    TableRequest request;
    Table table;
    bool should_write;        // false to only validate
    const char *display_name; // optional: replaces the path in messages
    // Optional: record_format_version() by trial id, as the caller last read them. If one differs,
    // or a corrected trial is not listed, the import fails and sets `has_conflict`.
    json_t *expected_versions;
    bool has_conflict;

    CellErrors errors;
    StoredTrials stored;  // as before the import
    size_t added_count;   // trials
    size_t *row_by_trial; // for each stored trial, the number of the row that updates it, or 0
    // For each entry of the table:
    size_t *trial_numbers; // its trial, or 0

    gasurr_told_row *rows;
    HashText *versions;               // of its trial before the import, if that was stored
    RowList rows_without_result;      // and without an id, so nothing of them is stored
    RowList rows_with_changed_extras; // which keep their stored cells
} SheetImport;

// As gasurr_study_tell_sheet(). The caller sets `options` and the optional fields of `import`,
// whose table and errors stay readable until the next call on the study.
[[nodiscard]] gasurr_status study_import_sheet(gasurr_study *study, SheetImport *import,
                                               gasurr_told *told, gasurr_error *error);

// Sets `versions` and enforces `expected_versions`, after the rows are imported and before the
// cache is reloaded.
[[nodiscard]] gasurr_status import_check_versions(SheetImport *import, gasurr_error *error);

// Parses each row's id, and then its values, using the stored ones to resolve ambiguity.
[[nodiscard]] gasurr_status import_read_rows(SheetImport *import, gasurr_error *error);

// Decodes a trial's stored outputs, whatever its state.
[[nodiscard]] gasurr_status import_decode_outputs(const SheetImport *import,
                                                  const StoredTrial *trial, double *outputs,
                                                  gasurr_error *error);

// Imports a row into a stored trial, or as a new trial.
[[nodiscard]] gasurr_status import_update_trial(SheetImport *import, size_t entry, size_t number,
                                                gasurr_error *error);
[[nodiscard]] gasurr_status import_add_trial(SheetImport *import, size_t entry,
                                             gasurr_error *error);

// Imports the rows without an id.
[[nodiscard]] gasurr_status import_match_rows(SheetImport *import, gasurr_error *error);

// Whether the row has a retired label or a blank variable.
bool import_is_row_unused(const SheetImport *import, size_t entry);

// Gives each such value a number that identifies its text, so that duplicate rows are recognised.
// The second does so for a stored point, and returns whether it has such a value.
[[nodiscard]] gasurr_status import_set_placeholders(SheetImport *import, gasurr_error *error);
bool import_decode_unused_point(const Config *config, const json_t *stored, double *x);

// Its stored form, with the text as typed and null for a blank; and why it is unused. Each gives
// nullptr, and marks the arena, if memory ran out.
const char *import_encode_unused_point(const SheetImport *import, size_t entry, Arena *arena);
const char *import_describe_unused_row(const SheetImport *import, size_t entry);

static inline bool json_array_has_string(const json_t *array, const char *text) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *item = json_string_value(json_array_get(array, i));
        if (item && strcmp(item, text) == 0) {
            return true;
        }
    }
    return false;
}

static inline bool import_is_row_valid(const SheetImport *import, size_t entry) {
    return !cell_errors_has_row(&import->errors, import->table.rows[entry]);
}

// As cell_errors_add(), for an entry's cell in this column of the grid.
[[nodiscard]] static inline gasurr_status import_add_error(SheetImport *import, size_t entry,
                                                           size_t column, gasurr_status status,
                                                           gasurr_error *error) {
    return cell_errors_add(&import->errors, &import->table.grid, import->table.rows[entry], column,
                           status, error);
}
