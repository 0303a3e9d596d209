// Parses the ids and values of an imported sheet's rows.
#include "sheet/column.h"

#include "sheet/localized_number.h"
#include "study/codec.h"
#include "study/lab/sheet_import.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Leaves `*number` at 0 for a blank, and for a plain run number.
static gasurr_status read_id(const TrialSequence *sequence, const char *cell, size_t *number,
                             gasurr_error *error) {
    size_t length;
    const char *text = text_trim(cell, &length);
    if (cell_text_is_blank(text) || strspn(text, "0123456789") == length) {
        return GASURR_OK;
    }
    char id[GASURR_ID_SIZE] = "";
    for (size_t i = 0; i < min_size(length, sizeof id - 1); i++) {
        id[i] = (char)tolower((unsigned char)text[i]);
    }
    *number = sequence_find_number(sequence, id);
    if (*number) {
        return GASURR_OK;
    }
    return error_invalid(
        error,
        "\"%s\" is no trial of this study; it may come from another study or from a "
        "copy of this one. To import such rows as historical data, clear the trial column; delete "
        "any "
        "row of totals",
        id);
}

gasurr_status import_decode_outputs(const SheetImport *import, const StoredTrial *trial,
                                    double *outputs, gasurr_error *error) {
    json_auto_t *stored = nullptr;
    TRY(codec_parse_object(import->sequence->store, trial->outputs, &stored, error));
    codec_decode_outputs(&import->config->outputs, stored, outputs, nullptr);
    return GASURR_OK;
}

// `values` may be nullptr, which gives NaN.
static void set_row(double *rows, size_t row, size_t width, const double *values) {
    for (size_t i = 0; i < width; i++) {
        rows[row * width + i] = values ? values[i] : NAN;
    }
}

// A value that was told as 0.5% is no evidence that its column holds fractions.
static void clear_percentages(const Config *config, const char *percent_columns, double *x,
                              double *outputs) {
    json_auto_t *names = json_loads(percent_columns, 0, nullptr);
    for (size_t v = 0; v < config->space.variable_count; v++) {
        x[v] = json_array_has_string(names, config->space.names[v]) ? NAN : x[v];
    }
    for (size_t o = 0; o < config->outputs.count; o++) {
        outputs[o] = json_array_has_string(names, config->outputs.items[o].name) ? NAN : outputs[o];
    }
}

static gasurr_status collect_stored_values(const SheetImport *import, TableHints *hints,
                                           Arena *arena, gasurr_error *error) {
    const gasurr_record *records = sequence_get_records(import->sequence);
    size_t count = sequence_get_counts(import->sequence).total;
    size_t width = import->config->space.variable_count,
           output_count = import->config->outputs.count;
    double *points = NEW(arena, double, (count * width));
    double *outputs = NEW(arena, double, (count * output_count));
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < count; i++) {
        set_row(points, i, width, records[i].x);
        set_row(outputs, i, output_count, records[i].outputs);
        if (i < import->stored.count && import->stored.items[i].percent_columns) {
            clear_percentages(import->config, import->stored.items[i].percent_columns,
                              &points[i * width], &outputs[i * output_count]);
        }
    }
    hints->stored_count = count;
    hints->stored_points = points;
    hints->stored_outputs = outputs;
    return GASURR_OK;
}

static gasurr_status collect_trial_values(const SheetImport *import, TableHints *hints,
                                          Arena *arena, gasurr_error *error) {
    size_t count = import->table.row_count;
    size_t width = import->config->space.variable_count,
           output_count = import->config->outputs.count;
    double *points = NEW(arena, double, (count * width));
    double *outputs = NEW(arena, double, (count * output_count));
    bool *incompatible = NEW(arena, bool, count);
    bool *allow_unused = NEW(arena, bool, count);

    TRY(arena_check(arena, error));
    for (size_t i = 0; i < count; i++) {
        size_t number = import->trial_numbers[i];
        const gasurr_record *record =
            number ? &sequence_get_records(import->sequence)[number - 1] : nullptr;
        set_row(points, i, width, record ? record->x : nullptr);
        set_row(outputs, i, output_count, record ? record->outputs : nullptr);
        if (record && record->state != GASURR_RECORD_DONE) {
            TRY(import_decode_outputs(import, &import->stored.items[number - 1],
                                      &outputs[i * output_count], error));
        }
        allow_unused[i] = !record;
        incompatible[i] = record ? !record->x : !import_is_row_valid(import, i);
    }
    *hints = (TableHints){.points = points,
                          .outputs = outputs,
                          .incompatible = incompatible,
                          .allow_unused = allow_unused};
    return GASURR_OK;
}

gasurr_status import_read_rows(SheetImport *import, gasurr_error *error) {
    Table *table = &import->table;
    for (size_t i = 0; i < table->row_count; i++) {
        const char *id = table_get_text(table, i, table->trial_column);

        TRY(import_add_error(import, i, table->trial_column,
                             read_id(import->sequence, id, &import->trial_numbers[i], error),
                             error));

        import->rows[i].row = table->grid.rows[table->rows[i]].number;
    }
    SCRATCH(scratch);
    TableHints hints;
    TRY(collect_trial_values(import, &hints, &scratch, error));
    TRY(collect_stored_values(import, &hints, &scratch, error));
    TRY(table_fill(table, &import->request, &hints, &import->errors, error));
    return import_set_placeholders(import, error);
}
