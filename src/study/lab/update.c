// Applies one imported row to its trial.
#include "base/caller.h"
#include "base/text_stream.h"
#include "sheet/cell_compare.h"
#include "sheet/column.h"
#include "sheet/curve_text.h"
#include "sheet/localized_number.h"
#include "sheet/recorded_text.h"
#include "sheet/text_rule.h"
#include "study/codec.h"
#include "study/lab/sheet_import.h"
#include "study/stored_sd.h"

#include <stdlib.h>
#include <string.h>

// A row and its trial. A new trial starts as pending, without values.
typedef struct {
    SheetImport *import;
    size_t entry;
    Arena *arena; // for this row alone
    StoredTrial trial;
    const double *x;        // the row's
    OutputCell *outputs;    // the row's, and the stored ones where it is blank
    bool has_output;        // the row has an output
    bool adds_output_value; // one that the trial lacked
    bool had_output;        // the trial had one
    bool changes_point, is_correction;
    bool changes_extras;
    const char *completed_point; // the stored point with its blanks filled in, or nullptr
} TrialUpdate;

static const char *format_cell(OutputCell cell, NumberText *buffer) {
    *buffer = number_format(cell.number);
    return cell.text ? cell.text : isnan(cell.number) ? "blank" : buffer->text;
}

// Records that a cell differs from the store. If `is_final`, that requires the `correct` option.
static gasurr_status record_change(TrialUpdate *update, size_t column, const char *name,
                                   OutputCell stored, OutputCell new_value, bool is_final,
                                   gasurr_error *error) {
    SheetImport *import = update->import;
    gasurr_told_row *row = &import->rows[update->entry];
    const char *old_text = format_cell(stored, &(NumberText){}),
               *new_text = format_cell(new_value, &(NumberText){});
    update->is_correction |= is_final;
    if (is_final && !import->options->correct) {
        error_set(error, GASURR_INVALID,
                  "trial %s has %s %.200s, but the sheet says %.200s; use %s to change it",
                  row->trial, name, old_text, new_text, caller_get_option_name(CALLER_CORRECT));
        return import_add_error(import, update->entry, column, GASURR_INVALID, error);
    }
    row->changes = arena_format(import->arena, "%s%s%s %s -> %s", row->changes ? row->changes : "",
                                row->changes ? ", " : "", name, old_text, new_text);
    return arena_check(import->arena, error);
}

// A spreadsheet turns the text 007 into the number 7, and rounds a number into text such
// as 1.2E-05.
static bool is_same_output(OutputCell stored, OutputCell new_value, const char *cell) {
    if (stored.text && new_value.text) {
        return cell_texts_equal(new_value.text, stored.text) ||
               (new_value.number == stored.number && recorded_text_is_measurement(stored.text) &&
                recorded_text_is_measurement(new_value.text));
    }
    if (stored.text) {
        return cell_matches_label(cell, stored.text);
    }
    return new_value.text
               ? cell_matches_number(cell, stored.number, QUANTITY_RESULT, GASURR_PERCENT_POINTS)
               : cell_numbers_equal(new_value.number, stored.number);
}

static gasurr_status merge_outputs(TrialUpdate *update, const json_t *stored, gasurr_error *error) {
    const Table *table = &update->import->table;
    const Config *config = update->import->config;
    update->outputs = NEW(update->arena, OutputCell, config->outputs.count);
    TRY(arena_check(update->arena, error));
    for (size_t o = 0; o < config->outputs.count; o++) {
        const char *name = config->outputs.items[o].name;
        size_t column = table->columns[config->space.variable_count + o];
        const char *text = table_get_text(table, update->entry, column);
        size_t index = update->entry * config->outputs.count + o;
        OutputCell new_value = {table->texts[index], table->outputs[index]};
        OutputCell old_value = codec_get_stored_cell(stored, name);
        // Text such as <1 is stored as typed, so that a change of its rule applies to it.
        const gasurr_output *output = &config->outputs.items[o];
        if (!isnan(new_value.number) && text_rule_apply(output, text, &new_value.number)) {
            new_value.text = text;
        }
        if (old_value.text) {
            text_rule_apply(output, old_value.text, &old_value.number);
        }
        bool same = is_same_output(old_value, new_value, text);
        update->outputs[o] = output_cell_is_blank(new_value) || same ? old_value : new_value;
        update->has_output |= !output_cell_is_blank(new_value);
        update->adds_output_value |=
            !output_cell_is_blank(new_value) && output_cell_is_blank(old_value);
        update->had_output |= !output_cell_is_blank(old_value);
        if (!output_cell_is_blank(new_value) && !output_cell_is_blank(old_value) && !same) {
            TRY(record_change(update, column, name, old_value, new_value, true, error));
        }
    }
    return GASURR_OK;
}

// Sets the row's sds in `*stored`, from which encode_merged() copies them. An sd counts only beside
// a value.
static gasurr_status merge_noise_sds(TrialUpdate *update, json_t **stored, gasurr_error *error) {
    const Table *table = &update->import->table;
    const Config *config = update->import->config;
    for (size_t o = 0; o < config->outputs.count; o++) {
        OutputCell new_value = {.number =
                                    table->noise_sds[update->entry * config->outputs.count + o]};
        const char *key = isnan(new_value.number + update->outputs[o].number)
                              ? nullptr
                              : stored_sd_format_key(config, o, update->arena);
        OutputCell old_value = codec_get_stored_cell(*stored, key ? key : "");
        if (!key || cell_numbers_equal(old_value.number, new_value.number)) {
            continue;
        }
        if (output_cell_is_blank(old_value)) {
            update->adds_output_value = true;
        } else {
            TRY(record_change(update, table->sd_columns[o], key, old_value, new_value, true,
                              error));
        }
        update->has_output = true;
        *stored = *stored ? *stored : json_object();
        update->arena->failed |=
            json_object_set_new(*stored, key, json_real(new_value.number)) != 0;
    }
    return arena_check(update->arena, error);
}

// An export has a column for a curve's sum of squares, for a variable that was removed, and for a
// trial's duration and cost.
static bool is_exported_by_gasurr(const TrialUpdate *update, const json_t *point,
                                  const char *name) {
    const Outputs *outputs = &update->import->config->outputs;
    for (size_t o = 0; o < outputs->count; o++) {
        if (outputs->items[o].curve &&
            strcmp(name, curve_text_format_sum_name(&outputs->items[o], update->arena)) == 0) {
            return true;
        }
    }
    if (!point || json_object_get(point, name)) {
        return point;
    }
    text_skip_prefix(&name, "trial_");
    return (update->trial.duration > 0 && strcmp(name, "duration") == 0) ||
           (update->import->config->problem.cost && strcmp(name, "cost") == 0);
}

// Stores the row's extra columns among its outputs, in `*stored`. A cell that differs from the
// stored one never refuses the sheet, and replaces it only under the `correct` option.
static gasurr_status merge_extras(TrialUpdate *update, json_t **stored, gasurr_error *error) {
    SheetImport *import = update->import;
    const Table *table = &import->table;
    json_auto_t *point = nullptr;
    TRY(codec_parse_object(import->sequence->store, table->extra_count ? update->trial.x : nullptr,
                           &point, error));
    bool has_conflict = false;
    for (size_t e = 0; e < table->extra_count; e++) {
        const KeptColumn *extra = &table->extras[e];
        OutputCell new_value = {extra->texts[update->entry], extra->values[update->entry]};
        OutputCell old_value = codec_get_stored_cell(*stored, extra->name);
        if (output_cell_is_blank(new_value) || is_exported_by_gasurr(update, point, extra->name) ||
            is_same_output(old_value, new_value,
                           table_get_text(table, update->entry, extra->index))) {
            continue;
        }
        if (!output_cell_is_blank(old_value) && !import->options->correct) {
            has_conflict = true;
            continue;
        }
        TRY(output_cell_is_blank(old_value) ? GASURR_OK
                                            : record_change(update, extra->index, extra->name,
                                                            old_value, new_value, false, error));
        update->changes_extras = true;
        *stored = *stored ? *stored : json_object();
        update->arena->failed |=
            json_object_set_new(*stored, extra->name,
                                new_value.text ? json_string_nocheck(new_value.text)
                                               : json_real(new_value.number)) != 0;
    }
    if (has_conflict) {
        row_list_add(&import->rows_with_changed_extras, import->rows[update->entry].row);
    }
    return arena_check(update->arena, error);
}

static bool is_finished(const TrialUpdate *update) {
    gasurr_record_state state = update->trial.state;
    return state == GASURR_RECORD_DONE || state == GASURR_RECORD_FAILED ||
           (state == GASURR_RECORD_ABANDONED && update->had_output);
}

static gasurr_status compare_points(TrialUpdate *update, const double *asked, gasurr_error *error) {
    const Space *space = &update->import->config->space;
    for (size_t v = 0; v < space->variable_count; v++) {
        const Variable *variable = &space->variables[v];
        if (!cell_numbers_equal(asked[v], update->x[v])) {
            update->changes_point = true;
            TRY(record_change(update, update->import->table.columns[v], variable->name,
                              codec_make_value_cell(variable, asked[v]),
                              codec_make_value_cell(variable, update->x[v]), is_finished(update),
                              error));
        }
    }
    return GASURR_OK;
}

// Sets the variable `v`, which was blank when the trial was imported, from the row.
static gasurr_status fill_blank_variable(TrialUpdate *update, json_t *point, size_t v,
                                         gasurr_error *error) {
    SheetImport *import = update->import;
    const Variable *variable = &import->config->space.variables[v];
    size_t column = import->table.columns[v];
    double value = update->x[v];
    if (isnan(value) &&
        variable_parse(variable, table_get_text(&import->table, update->entry, column), &value,
                       error) != GASURR_OK) {
        return import_add_error(import, update->entry, column, GASURR_INVALID, error);
    }
    OutputCell cell = codec_make_value_cell(variable, value);
    json_object_set_new(point, variable->name,
                        cell.text ? json_string(cell.text) : json_real(value));
    char *text = json_dumps(point, 0);
    update->completed_point = arena_strdup(update->arena, text);
    update->arena->failed |= !text;
    free(text);
    return record_change(update, column, variable->name, (OutputCell){nullptr, NAN}, cell, false,
                         error);
}

// A trial with a label or variable that was removed from the config accepts only results, and
// values for its blanks.
static gasurr_status check_incompatible_point(TrialUpdate *update, gasurr_error *error) {
    SheetImport *import = update->import;
    const Space *space = &import->config->space;
    json_auto_t *stored = nullptr;
    TRY(codec_parse_object(import->sequence->store, update->trial.x, &stored, error));
    for (size_t v = 0; v < space->variable_count; v++) {
        size_t column = import->table.columns[v];
        const char *text = table_get_text(&import->table, update->entry, column);
        OutputCell old_value = codec_get_stored_cell(stored, space->names[v]);
        if (json_is_null(json_object_get(stored, space->names[v])) && !cell_text_is_blank(text)) {
            TRY(fill_blank_variable(update, stored, v, error));
        } else if (*text && !output_cell_is_blank(old_value) &&
                   !(old_value.text ? cell_matches_label(text, old_value.text)
                                    : cell_matches_number(text, old_value.number, QUANTITY_REAL,
                                                          GASURR_PERCENT_AUTO))) {
            error_set(
                error, GASURR_INVALID,
                "this trial has %s %.200s, and its variable values cannot change while it has a "
                "label or variable that the config lacks; restore that in the config first",
                space->names[v], format_cell(old_value, &(NumberText){}));
            TRY(import_add_error(import, update->entry, column, GASURR_INVALID, error));
        }
    }
    return GASURR_OK;
}

// The index of the first required output without a number, or SIZE_MAX.
static size_t find_missing_output(const TrialUpdate *update) {
    const Outputs *outputs = &update->import->config->outputs;
    for (size_t o = 0; o < outputs->count; o++) {
        if (output_is_required(&outputs->items[o]) && isnan(update->outputs[o].number)) {
            return o;
        }
    }
    return SIZE_MAX;
}

static bool has_required_value(const TrialUpdate *update) {
    const Outputs *outputs = &update->import->config->outputs;
    bool found = false;
    for (size_t o = 0; o < outputs->count; o++) {
        found |= output_is_required(&outputs->items[o]) && !isnan(update->outputs[o].number);
    }
    return found;
}

// Whether the row supplies the values for lack of which its trial failed.
static bool completes_failed_trial(const TrialUpdate *update) {
    const Outputs *outputs = &update->import->config->outputs;
    const gasurr_record *record =
        &sequence_get_records(update->import->sequence)[update->trial.number - 1];
    return record->state == GASURR_RECORD_FAILED && record->reason &&
           outputs_count_required_values(outputs, record->outputs) > 0 &&
           outputs_find_missing(outputs, record->outputs) != SIZE_MAX &&
           find_missing_output(update) == SIZE_MAX;
}

static gasurr_status resolve_state(TrialUpdate *update, gasurr_record_state *state,
                                   gasurr_error *error) {
    SheetImport *import = update->import;
    gasurr_record_state old_value = update->trial.state,
                        declared_state = import->table.states[update->entry];
    size_t missing = find_missing_output(update);
    bool completed = missing == SIZE_MAX && (update->adds_output_value || update->is_correction) &&
                     !status_is_running(table_get_text(&import->table, update->entry,
                                                       import->table.status_column));
    *state = declared_state != GASURR_RECORD_PENDING ? declared_state
             : completed                             ? GASURR_RECORD_DONE
                                                     : old_value;
    if (*state == old_value) {
        return GASURR_OK;
    }
    if (*state == GASURR_RECORD_DONE && !has_required_value(update)) {
        error_set(error, GASURR_INVALID, "expected a number for %s, since the status is done",
                  import->config->outputs.items[missing].name);
        size_t column = import->table.columns[import->config->space.variable_count + missing];
        return import_add_error(import, update->entry, column, GASURR_INVALID, error);
    }
    return is_finished(update) && !(*state == GASURR_RECORD_DONE && completes_failed_trial(update))
               ? record_change(update, import->table.status_column, "status",
                               (OutputCell){.text = gasurr_record_state_name(old_value)},
                               (OutputCell){.text = gasurr_record_state_name(*state)}, true, error)
               : GASURR_OK;
}

// Notes are only appended to, so an old copy of a sheet undoes nothing. nullptr if unchanged.
static const char *merge_note(const TrialUpdate *update) {
    const Table *table = &update->import->table;
    const char *new_value = table_get_text(table, update->entry, table->note_column);
    const char *old_value = update->trial.note ? update->trial.note : update->trial.reason;
    if (cell_text_is_blank(new_value) ||
        (old_value && (strstr(old_value, new_value) || cell_matches_label(new_value, old_value)))) {
        return nullptr;
    }
    return !old_value || strstr(new_value, old_value)
               ? new_value
               : arena_format(update->arena, "%s; %s", old_value, new_value);
}

// Includes stored outputs that were removed from the config.
static const char *encode_merged(const TrialUpdate *update, json_t *stored) {
    const Outputs *outputs = &update->import->config->outputs;
    TextStream text;
    JsonWriter writer = {.file = text_stream_open(&text, update->arena)};
    if (!writer.file) {
        return nullptr;
    }
    json_open(&writer, nullptr, '{');
    for (size_t o = 0; o < outputs->count; o++) {
        codec_put_stored_cell(&writer, outputs->items[o].name, update->outputs[o]);
    }
    const char *name;
    json_t *ignored;
    json_object_foreach(stored, name, ignored) {
        size_t o = 0;
        while (o < outputs->count && strcmp(outputs->items[o].name, name) != 0) {
            o++;
        }
        if (o == outputs->count) {
            codec_put_stored_cell(&writer, name, codec_get_stored_cell(stored, name));
        }
    }
    json_close(&writer, '}');
    return text_stream_close(&text);
}

// The trial's StoredTrial.percent_columns, with those of this row. nullptr if there are none.
static const char *merge_percent_columns(const TrialUpdate *update) {
    const SheetImport *import = update->import;
    const Space *space = &import->config->space;
    const char *stored = update->trial.percent_columns;
    json_auto_t *names = stored ? json_loads(stored, 0, nullptr) : nullptr;
    for (size_t i = 0; i < table_count_values(&import->request); i++) {
        const char *name = i < space->variable_count
                               ? space->names[i]
                               : import->config->outputs.items[i - space->variable_count].name;
        if (localized_number_is_percentage(
                table_get_text(&import->table, update->entry, import->table.columns[i])) &&
            !json_array_has_string(names, name)) {
            names = names ? names : json_array();
            update->arena->failed |= json_array_append_new(names, json_string(name)) != 0;
        }
    }
    size_t size = names ? json_dumpb(names, nullptr, 0, JSON_COMPACT) : 0;
    char *text = size ? NEW(update->arena, char, size + 1) : nullptr;
    return text && json_dumpb(names, text, size, JSON_COMPACT) ? text : nullptr;
}

static gasurr_row_effect classify_effect(const TrialUpdate *update, gasurr_record_state state,
                                         bool has_new_note) {
    bool open = state_is_open(state);
    if (update->is_correction) {
        return GASURR_ROW_CORRECTED;
    }
    if (state != update->trial.state) {
        return state == GASURR_RECORD_DONE     ? GASURR_ROW_RESULT
               : state == GASURR_RECORD_FAILED ? GASURR_ROW_FAILED
                                               : GASURR_ROW_ABANDONED;
    }
    if (update->adds_output_value || update->changes_point || update->completed_point) {
        return open ? GASURR_ROW_PARTIAL : GASURR_ROW_AMENDED;
    }
    return has_new_note ? GASURR_ROW_AMENDED : open ? GASURR_ROW_BLANK : GASURR_ROW_KNOWN;
}

static gasurr_status write_trial(TrialUpdate *update, gasurr_record_state state, json_t *stored,
                                 gasurr_error *error) {
    SheetImport *import = update->import;
    gasurr_told_row *row = &import->rows[update->entry];
    const char *note = merge_note(update);
    row->effect =
        classify_effect(update, state, note || (update->changes_extras && !state_is_open(state)));
    bool is_unused = row->earlier && import_is_row_unused(import, update->entry);
    row->changes = is_unused ? import_describe_unused_row(import, update->entry) : row->changes;
    row->outside = update->changes_point && !is_unused &&
                   !space_admits_observation(&import->config->space, update->x);
    if (!import->should_write || import->errors.count ||
        (row->effect >= GASURR_ROW_KNOWN && !update->changes_extras)) {
        return arena_check(update->arena, error);
    }
    StoredTrial trial = update->trial;
    trial.state = state;
    trial.x = is_unused ? import_encode_unused_point(import, update->entry, update->arena)
              : update->changes_point
                  ? point_json_format(&import->config->space, update->x, update->arena)
                  : update->completed_point;
    trial.outputs = update->has_output || update->changes_extras ? encode_merged(update, stored)
                                                                 : trial.outputs;
    trial.reason = state == GASURR_RECORD_DONE ? nullptr : trial.reason;
    trial.note = note;
    trial.percent_columns = merge_percent_columns(update);
    TRY(arena_check(update->arena, error));
    return sequence_write_row(import->sequence, &trial, error);
}

static TrialUpdate start_update(SheetImport *import, size_t entry, StoredTrial trial,
                                Arena *arena) {
    sequence_format_id(import->rows[entry].trial, import->sequence, trial.number);
    return (TrialUpdate){.import = import,
                         .entry = entry,
                         .arena = arena,
                         .trial = trial,
                         .x = &import->table.points[entry * import->config->space.variable_count]};
}

static gasurr_status assign_row_to_trial(SheetImport *import, size_t entry, size_t number,
                                         gasurr_error *error) {
    size_t *first = &import->row_by_trial[number - 1];
    if (!*first) {
        *first = import->rows[entry].row;
        return GASURR_OK;
    }
    error_set(error, GASURR_INVALID,
              "trial %s is already filled in, in row %zu; for a replicate, leave this cell empty",
              import->rows[entry].trial, *first);
    return import_add_error(import, entry, import->table.trial_column, GASURR_INVALID, error);
}

gasurr_status import_update_trial(SheetImport *import, size_t entry, size_t number,
                                  gasurr_error *error) {
    SCRATCH(scratch);
    TrialUpdate update = start_update(import, entry, import->stored.items[number - 1], &scratch);
    json_auto_t *stored = nullptr;
    TRY(codec_parse_object(import->sequence->store, update.trial.outputs, &stored, error));
    TRY(merge_outputs(&update, stored, error));
    TRY(merge_noise_sds(&update, &stored, error));
    TRY(merge_extras(&update, &stored, error));
    gasurr_record_state state = update.trial.state;
    // Variable values count only beside a result; otherwise an old empty copy would revert them.
    if (update.has_output || import->table.states[entry] != GASURR_RECORD_PENDING) {
        const double *asked = sequence_get_records(import->sequence)[number - 1].x;
        TRY(assign_row_to_trial(import, entry, number, error));
        TRY(asked ? compare_points(&update, asked, error)
                  : check_incompatible_point(&update, error));
        TRY(resolve_state(&update, &state, error));
    }
    return write_trial(&update, state, stored, error);
}

// Historical data is done even if it lacks an output, which may no longer be measurable.
gasurr_status import_add_trial(SheetImport *import, size_t entry, gasurr_error *error) {
    SCRATCH(scratch);
    StoredTrial trial = {.number = import->stored.count + ++import->added_count, .origin = "tell"};
    TrialUpdate update = start_update(import, entry, trial, &scratch);
    update.changes_point = import->rows[entry].earlier = true;
    json_auto_t *stored = nullptr;
    TRY(merge_outputs(&update, nullptr, error));
    TRY(merge_noise_sds(&update, &stored, error));
    TRY(merge_extras(&update, &stored, error));
    gasurr_record_state declared_state = import->table.states[entry];
    return write_trial(&update,
                       status_is_failed_or_abandoned(declared_state) ? declared_state
                                                                     : GASURR_RECORD_DONE,
                       stored, error);
}
