// Optimistic concurrency control for an import.
#include "study/lab/sheet_import.h"

static gasurr_status report_conflict(SheetImport *import, const char *id, gasurr_error *error) {
    import->has_conflict = true;
    return error_invalid(
        error, "conflict: trial %.40s has changed since it was read; nothing was stored", id);
}

gasurr_status import_check_versions(SheetImport *import, gasurr_error *error) {
    const gasurr_record *records = sequence_get_records(import->sequence);
    import->versions = NEW(import->arena, HashText, import->table.row_count);
    TRY(arena_check(import->arena, error));
    for (size_t i = 0; i < import->table.row_count; i++) {
        const gasurr_told_row *row = &import->rows[i];
        size_t number = sequence_find_number(import->sequence, row->trial);
        if (number) {
            import->versions[i] = record_format_version(import->config, &records[number - 1]);
        }
        if (import->expected_versions && row->effect == GASURR_ROW_CORRECTED &&
            !json_object_get(import->expected_versions, row->trial)) {
            return report_conflict(import, row->trial, error);
        }
    }
    const char *id;
    json_t *expected;
    json_object_foreach(import->expected_versions, id, expected) {
        size_t number = sequence_find_number(import->sequence, id);
        if (!number || !json_is_string(expected) ||
            strcmp(json_string_value(expected),
                   record_format_version(import->config, &records[number - 1]).text) != 0) {
            return report_conflict(import, id, error);
        }
    }
    return GASURR_OK;
}
