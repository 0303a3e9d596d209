#include "study/export.h"

#include "sheet/candidate_table.h"
#include "sheet/curve_text.h"
#include "space/point_json.h"
#include "study/codec.h"
#include "study/handle.h"

#include <gasurr/lab.h>

#include <stdlib.h>
#include <string.h>
#include <strings.h>

// The keys of the two objects name the columns.
typedef struct {
    const TrialSequence *sequence;
    Arena *arena;
    json_t *variables, *outputs;
    size_t candidate_column_count; // the candidate file's other columns follow the variables
} TableBuilder;

static gasurr_status add_stored_names(const TableBuilder *builder, json_t *names, const char *text,
                                      gasurr_error *error) {
    json_auto_t *stored = nullptr;
    TRY(codec_parse_object(builder->sequence->store, text, &stored, error));
    return !stored || json_object_update_missing(names, stored) == 0 ? GASURR_OK
                                                                     : error_no_memory(error);
}

static gasurr_status collect_column_names(const TableBuilder *builder, StoredTrials trials,
                                          gasurr_error *error) {
    const Config *config = builder->sequence->config;
    int failed = 0;
    for (size_t i = 0; i < config->space.variable_count; i++) {
        failed |= json_object_set_new(builder->variables, config->space.names[i], json_null());
    }
    for (size_t i = 0; i < config->outputs.count; i++) {
        failed |= json_object_set_new(builder->outputs, config->outputs.items[i].name, json_null());
    }
    bool has_result = false;
    for (size_t i = 0; i < trials.count; i++) {
        has_result |= trials.items[i].state == GASURR_RECORD_DONE;
    }
    for (size_t i = 0; has_result && i < config->outputs.count; i++) {
        const gasurr_output *output = &config->outputs.items[i];
        if (output->curve) {
            failed |= json_object_set_new(
                builder->outputs, curve_text_format_sum_name(output, builder->arena), json_null());
        }
    }
    TRY(failed ? error_no_memory(error) : GASURR_OK);
    for (size_t i = 0; i < trials.count; i++) {
        TRY(add_stored_names(builder, builder->variables, trials.items[i].x, error));
        TRY(add_stored_names(builder, builder->outputs, trials.items[i].outputs, error));
    }
    return GASURR_OK;
}

static void init_columns(const TableBuilder *builder, OutputColumn *columns) {
    const Space *space = &builder->sequence->config->space;
    const char *name;
    json_t *unused_value;
    size_t c = 0;
    columns[c++] = (OutputColumn){"trial", ROLE_TEXT};
    json_object_foreach(builder->variables, name, unused_value) {
        bool has_labels = c <= space->variable_count && space->variables[c - 1].labels;
        columns[c++] = (OutputColumn){arena_strdup(builder->arena, name),
                                      has_labels ? ROLE_TEXT : ROLE_NUMBER};
    }
    for (size_t i = 0; i < builder->candidate_column_count; i++) {
        const CandidateTable *candidates = builder->sequence->config->candidate_table;
        columns[c++] = (OutputColumn){candidates->column_names[i], ROLE_TEXT};
    }
    json_object_foreach(builder->outputs, name, unused_value) {
        columns[c++] = (OutputColumn){arena_strdup(builder->arena, name), ROLE_RESULT};
    }
    columns[c++] = (OutputColumn){"status", ROLE_STATUS};
    columns[c] = (OutputColumn){"note", ROLE_NOTE};
}

static gasurr_status fill_values(const TableBuilder *builder, const char *text,
                                 const OutputColumn *columns, size_t count, OutputCell *cells,
                                 gasurr_error *error) {
    json_auto_t *stored = nullptr;
    TRY(codec_parse_object(builder->sequence->store, text, &stored, error));
    for (size_t c = 0; c < count; c++) {
        cells[c] = codec_get_stored_cell(stored, columns[c].name);
        cells[c].text = arena_strdup(builder->arena, cells[c].text);
        if (cells[c].text && columns[c].role != ROLE_RESULT) {
            cells[c].number = NAN; // a label such as 1.10 is no number
        }
    }
    return arena_check(builder->arena, error);
}

// The permutations of `x`, which includes `before` values, or else of the stored text.
static gasurr_status fill_json_arrays(const TableBuilder *builder, const OutputColumn *columns,
                                      const char *text, const double *x, const char **arrays,
                                      gasurr_error *error) {
    SCRATCH(scratch);
    const Space *space = &builder->sequence->config->space;
    bool has_permutation = false;
    for (size_t v = 0; x && v < space->variable_count; v++) {
        has_permutation |= space->variables[v].item_count > 0;
    }
    text = has_permutation ? point_json_format(space, x, &scratch) : text;
    TRY(arena_check(&scratch, error));
    json_auto_t *point = nullptr;
    TRY(codec_parse_object(builder->sequence->store, strchr(text, '[') ? text : nullptr, &point,
                           error));
    for (size_t c = 0; point && c < json_object_size(builder->variables); c++) {
        const json_t *value = json_object_get(point, columns[c].name);
        char *array = json_is_array(value) ? json_dumps(value, 0) : nullptr;
        arrays[c] = arena_strdup(builder->arena, array);
        free(array);
    }
    return arena_check(builder->arena, error);
}

static void fill_candidate_cells(const Config *config, const double *x, OutputCell *cells) {
    gasurr_candidate_cell found[GASURR_MAX_CANDIDATE_CELLS];
    size_t count = candidate_table_get_cells(config->candidate_table, &config->space, x, found);
    for (size_t c = 0; c < count; c++) {
        cells[c].text = *found[c].text ? found[c].text : nullptr;
    }
}

// The store holds neither formulas nor sums of squares.
static void fill_computed_values(const TableBuilder *builder, const OutputTable *table,
                                 const double *values, size_t first_output, OutputCell *cells) {
    SCRATCH(scratch);
    const Outputs *outputs = &builder->sequence->config->outputs;
    for (size_t o = 0; o < outputs->count; o++) {
        const gasurr_output *output = &outputs->items[o];
        OutputCell *cell = &cells[first_output + o];
        *cell = output->formula ? (OutputCell){nullptr, values[o]} : *cell;
        if (!output->curve || isnan(values[o]) || !cell->text) {
            continue;
        }
        json_auto_t *array = json_loads(cell->text, JSON_DECODE_INT_AS_REAL, nullptr);
        table->json_arrays[cell - table->cells] = array ? cell->text : nullptr;
        const char *name = curve_text_format_sum_name(output, &scratch);
        for (size_t c = outputs->count; c < json_object_size(builder->outputs); c++) {
            if (strcmp(table->columns[first_output + c].name, name) == 0) {
                cells[first_output + c] = (OutputCell){nullptr, values[o]};
            }
        }
    }
}

static gasurr_status fill_row(const TableBuilder *builder, const OutputTable *table,
                              const StoredTrial *trial, OutputCell *cells, gasurr_error *error) {
    const Config *config = builder->sequence->config;
    size_t variable_count = json_object_size(builder->variables);
    size_t first_output = 1 + variable_count + builder->candidate_column_count;
    size_t status_column = first_output + json_object_size(builder->outputs);
    char id[GASURR_ID_SIZE];
    codec_format_id(id, trial->tag, trial->number);
    for (size_t c = 0; c < table->column_count; c++) {
        cells[c].number = NAN;
    }
    cells[0].text = arena_strdup(builder->arena, id);
    cells[status_column].text = gasurr_record_state_name(trial->state);
    cells[status_column + 1].text = trial->note ? trial->note : trial->reason;
    TRY(fill_values(builder, trial->x, table->columns + 1, variable_count, cells + 1, error));
    const TrialSequence *sequence = builder->sequence;
    const double *x = trial->number <= sequence_get_counts(sequence).total
                          ? sequence_get_records(sequence)[trial->number - 1].x
                          : nullptr;
    for (size_t v = 0; x && v < config->space.variable_count; v++) {
        if (output_cell_is_blank(cells[1 + v])) { // use the variable's `before` value
            cells[1 + v] = codec_make_value_cell(&config->space.variables[v], x[v]);
        }
    }
    fill_candidate_cells(config, x, &cells[1 + variable_count]);
    TRY(fill_json_arrays(builder, table->columns + 1, trial->x, x,
                         &table->json_arrays[cells + 1 - table->cells], error));
    TRY(fill_values(builder, trial->outputs, table->columns + first_output,
                    status_column - first_output, cells + first_output, error));
    if (x) {
        fill_computed_values(builder, table,
                             sequence_get_records(sequence)[trial->number - 1].outputs,
                             first_output, cells);
    }
    return arena_check(builder->arena, error);
}

gasurr_status export_build_table(const TrialSequence *sequence, StoredTrials trials,
                                 size_t extra_column_count, Arena *arena, OutputTable *table,
                                 gasurr_error *error) {
    json_auto_t *variables = json_object();
    json_auto_t *outputs = json_object();
    const CandidateTable *candidates = sequence->config->candidate_table;
    TableBuilder builder = {sequence, arena, variables, outputs,
                            candidates ? candidates->column_count : 0};
    TRY(collect_column_names(&builder, trials, error));
    size_t width = json_object_size(variables) + builder.candidate_column_count +
                   json_object_size(outputs) + 3 + extra_column_count;
    *table = (OutputTable){width, trials.count, NEW(arena, OutputColumn, width),
                           NEW(arena, OutputCell, (width * trials.count)),
                           NEW(arena, const char *, (width * trials.count))};
    TRY(arena_check(arena, error));
    init_columns(&builder, table->columns);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < trials.count; i++) {
        TRY(fill_row(&builder, table, &trials.items[i], &table->cells[i * width], error));
    }
    for (size_t c = 1 + json_object_size(variables); c < width - extra_column_count; c++) {
        if (json_object_get(variables,
                            table->columns[c].name)) { // a stored output that became a variable
            table->columns[c].name = arena_format(arena, "%s (recorded)", table->columns[c].name);
        }
    }
    TRY(arena_check(arena, error));
    return GASURR_OK;
}

typedef enum { COLUMN_DURATION, COLUMN_COST, COLUMN_PROPOSER, EXTRA_COLUMN_COUNT } ExtraColumn;

// The name gets a prefix if a variable or an output has it.
static void fill_extra_column(OutputTable *table, size_t column, ExtraColumn kind,
                              const TrialSequence *sequence, StoredTrials trials) {
    static const char *const NAMES[][2] = {
        {"duration", "trial_duration"}, {"cost", "trial_cost"}, {"proposer", "proposer"}};
    bool is_taken = false;
    for (size_t c = 0; c < column; c++) {
        is_taken |= strcasecmp(table->columns[c].name, NAMES[kind][0]) == 0;
    }
    table->columns[column] =
        (OutputColumn){NAMES[kind][is_taken], kind == COLUMN_PROPOSER ? ROLE_TEXT : ROLE_NUMBER};
    for (size_t i = 0; i < trials.count; i++) {
        double cost =
            i < sequence_get_counts(sequence).total ? sequence_get_records(sequence)[i].cost : 0;
        double number = kind == COLUMN_DURATION ? trials.items[i].duration
                        : kind == COLUMN_COST   ? cost
                                                : 0;
        table->cells[i * table->column_count + column] =
            (OutputCell){kind == COLUMN_PROPOSER ? trials.items[i].proposer : nullptr,
                         number > 0 ? number : NAN};
    }
}

// The trials are copied first, so that a slow reader of the export never blocks a live run.
gasurr_status export_load_table(const TrialSequence *sequence, bool with_proposers, Arena *arena,
                                OutputTable *table, gasurr_error *error) {
    StoredTrials trials;
    TRY(sequence_copy_rows(sequence, &trials, arena, error));
    bool has_column[EXTRA_COLUMN_COUNT] = {[COLUMN_COST] = sequence->config->problem.cost,
                                           [COLUMN_PROPOSER] = with_proposers};
    for (size_t i = 0; i < trials.count; i++) {
        has_column[COLUMN_DURATION] |= trials.items[i].duration > 0;
    }
    size_t count = (size_t)has_column[COLUMN_DURATION] + has_column[COLUMN_COST] + with_proposers;
    TRY(export_build_table(sequence, trials, count, arena, table, error));
    for (ExtraColumn kind = 0; kind < EXTRA_COLUMN_COUNT; kind++) {
        if (has_column[kind]) {
            fill_extra_column(table, table->column_count - count--, kind, sequence, trials);
        }
    }
    return GASURR_OK;
}

gasurr_status export_write_csv(const TrialSequence *sequence, FILE *stream, gasurr_error *error) {
    SCRATCH(scratch);
    OutputTable table;
    TRY(export_load_table(sequence, false, &scratch, &table, error));
    return output_table_write_csv(&table, stream, error);
}

gasurr_status gasurr_study_export(gasurr_study *study, FILE *stream, gasurr_error *error) {
    TRY(study_refresh(study, error));
    return export_write_csv(&study->sequence, stream, error);
}

gasurr_status gasurr_study_export_sheet(gasurr_study *study, const char *path,
                                        gasurr_error *error) {
    SCRATCH(scratch);
    OUTPUT_FILE(file);
    OutputTable table;
    TRY(output_file_create(&file, path, error));
    TRY(study_refresh(study, error));
    TRY(export_load_table(&study->sequence, false, &scratch, &table, error));
    return output_file_write(&file, &table, error);
}
