// Parses the values of a table's rows.
#include "history/range.h"
#include "sheet/cell_compare.h"
#include "sheet/column.h"
#include "sheet/curve_text.h"
#include "sheet/status.h"
#include "sheet/table.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    Table *table;
    const TableRequest *request;
    const TableHints *hints;
    CellErrors *errors;
    size_t variable_count;
    Outputs outputs;       // empty if only points are read
    bool *needs_no_result; // for each entry: any text may stand in its result cells
} ValueReader;

// In CSV, text past the header's end means that a cell was split in two, and the rest have shifted.
static gasurr_status check_row_length(const ValueReader *reader, size_t row, gasurr_error *error) {
    const Grid *grid = &reader->table->grid;
    size_t header_length = grid->rows[reader->table->header_row].cell_count;
    for (size_t i = header_length; !grid->kinds && i < grid->rows[row].cell_count; i++) {
        if (*grid_get_text(grid, row, i)) {
            error_set(error, GASURR_INVALID,
                      "\"%.200s\" lies beyond the header's %zu columns; a cell that holds the "
                      "separator, such as a decimal comma, needs quotes",
                      grid_get_text(grid, row, i), header_length);
            return cell_errors_add(reader->errors, grid, row, i, GASURR_INVALID, error);
        }
    }
    return GASURR_OK;
}

static const double *offset_pointer(const double *values, size_t by) {
    return values ? values + by : nullptr;
}

static double get_before_value(const ValueReader *reader, size_t v) {
    return reader->request->before ? reader->request->before[v] : NAN;
}

// `i` counts through the variables, then the outputs.
static Column make_column(const ValueReader *reader, size_t i) {
    const Table *table = reader->table;
    return (Column){.grid = &table->grid,
                    .index = table->columns[i],
                    .row_count = table->row_count,
                    .rows = table->rows,
                    .errors = reader->errors,
                    .stored_count = reader->hints->stored_count};
}

static Column make_variable_column(const ValueReader *reader, size_t v) {
    const Space *space = reader->request->space;
    Column column = make_column(reader, v);
    column.name = space->names[v];
    column.values = reader->table->points + v;
    column.stride = space->variable_count;
    column.optional =
        space->when[v].count || !isnan(get_before_value(reader, v)) || column.index == SIZE_MAX;
    column.known = offset_pointer(reader->hints->points, v);
    column.allow_invalid = reader->hints->incompatible;
    column.allow_unused = column.index == SIZE_MAX ? nullptr : reader->hints->allow_unused;
    column.stored = offset_pointer(reader->hints->stored_points, v);
    return column;
}

static Column make_output_column(const ValueReader *reader, size_t o) {
    Column column = make_column(reader, reader->variable_count + o);
    column.name = reader->outputs.items[o].name;
    column.values = reader->table->outputs + o;
    column.stride = reader->outputs.count;
    column.known = offset_pointer(reader->hints->outputs, o);
    column.texts = reader->table->texts + o;
    column.is_result = true;
    column.allow_invalid = reader->needs_no_result;
    column.stored = offset_pointer(reader->hints->stored_outputs, o);
    return column;
}

static DecimalSeparators detect_separators(const ValueReader *reader) {
    DecimalSeparators separators = {};
    for (size_t v = 0; v < reader->variable_count; v++) {
        Column column = make_variable_column(reader, v);
        if (!reader->request->space->variables[v].labels) {
            column_detect_separators(&column, &separators);
        }
    }
    for (size_t o = 0; o < reader->outputs.count; o++) {
        Column column = make_output_column(reader, o);
        const gasurr_output *output = &reader->outputs.items[o];
        if (output_is_required(output) && !output->curve) { // recorded text may be "1,2" or "2.1"
            column_detect_separators(&column, &separators);
        }
    }
    return separators;
}

// A stored value passes, so that a range added later does not block a cumulative sheet.
static gasurr_status check_range(const Column *column, const gasurr_output *output,
                                 gasurr_error *error) {
    for (size_t i = 0; output->has_range && i < column->row_count; i++) {
        double value = column->values[i * column->stride];
        if (!column_allows_invalid(column, i) &&
            !cell_numbers_equal(value, column_get_trial_value(column, i))) {
            TRY(column_add_error(column, i, range_check_value(output, value, error), error));
        }
    }
    return GASURR_OK;
}

static gasurr_status read_noise_sds(const ValueReader *reader, size_t o,
                                    DecimalSeparators separators, gasurr_error *error) {
    const Table *table = reader->table;
    const gasurr_output *output = &reader->outputs.items[o];
    Column column = make_output_column(reader, o);
    column.index = table->sd_columns[o];
    column.name = grid_get_text(&table->grid, table->header_row, column.index);
    column.values = table->noise_sds + o;
    SCRATCH(scratch);
    column.texts = NEW(&scratch, const char *, column.row_count *column.stride);
    TRY(arena_check(&scratch, error));
    column.known = column.stored = nullptr;
    column.stored_count = 0;
    // With `auto`, the small plain numbers of an sd would be mistaken for fractions.
    gasurr_output spec = {.goal = GASURR_MINIMIZE,
                          .percent = output->percent ? output->percent : GASURR_PERCENT_POINTS};
    TRY(column_read_output(&column, &spec, separators, error));
    for (size_t i = 0; i < column.row_count; i++) {
        if (column.values[i * column.stride] < 0) {
            TRY(column_report_invalid(&column, i, error,
                                      "the sd of %s is %.200s; expected 0 or more", output->name,
                                      column_get_text(&column, i)));
        }
    }
    return GASURR_OK;
}

static gasurr_status read_curves(const Column *column, const gasurr_output *output, Arena *arena,
                                 gasurr_error *error) {
    for (size_t i = 0; i < column->row_count; i++) {
        const char *text = column_get_text(column, i);
        double *sum = &column->values[i * column->stride];
        *sum = NAN;
        if (!cell_is_missing_result(text, true)) {
            gasurr_status status = curve_text_evaluate(output, &text, arena, sum, error);
            column->texts[i * column->stride] = status == GASURR_OK ? text : nullptr;
            TRY(status == GASURR_INVALID && column_allows_invalid(column, i)
                    ? GASURR_OK
                    : column_add_error(column, i, status, error));
        }
    }
    return GASURR_OK;
}

// No cell of an extra column is an error: one that a recorded output would refuse stays text.
static gasurr_status read_extra_column(const Table *table, KeptColumn *extra,
                                       DecimalSeparators separators, gasurr_error *error) {
    Arena *arena = table->warnings.arena;
    extra->values = NEW(arena, double, table->row_count);
    extra->texts = NEW(arena, const char *, table->row_count);
    TRY(arena_check(arena, error));
    Column column = {.grid = &table->grid,
                     .name = extra->name,
                     .index = extra->index,
                     .row_count = table->row_count,
                     .rows = table->rows,
                     .values = extra->values,
                     .stride = 1,
                     .texts = extra->texts,
                     .errors = &(CellErrors){.arena = arena}};
    TRY(column_read_output(&column, &(gasurr_output){.percent = GASURR_PERCENT_POINTS}, separators,
                           error));
    for (size_t i = 0; i < table->row_count; i++) {
        const char *text = column_get_text(&column, i);
        if (isnan(extra->values[i]) && !extra->texts[i] && !cell_text_is_blank(text) &&
            column_get_kind(&column, i) != CELL_FORMULA) {
            extra->texts[i] = text;
        }
    }
    return GASURR_OK;
}

static gasurr_status read_columns(const ValueReader *reader, gasurr_error *error) {
    const TableRequest *request = reader->request;
    const Variable *variables = request->space->variables;
    DecimalSeparators separators = detect_separators(reader);
    for (size_t e = 0; e < reader->table->extra_count; e++) {
        TRY(read_extra_column(reader->table, &reader->table->extras[e], separators, error));
    }
    for (size_t v = 0; v < reader->variable_count; v++) {
        Column column = make_variable_column(reader, v);
        TRY(variables[v].labels
                ? column_read_labels(&column, &variables[v], request->skip_other_labels, error)
                : column_read_variable(&column, &variables[v], separators, error));
    }
    for (size_t o = 0; o < reader->outputs.count; o++) {
        Column column = make_output_column(reader, o);
        const gasurr_output *output = &reader->outputs.items[o];
        column.index = output->formula ? SIZE_MAX : column.index; // it is recomputed
        TRY(output->curve ? read_curves(&column, output, reader->errors->arena, error)
                          : column_read_output(&column, output, separators, error));
        TRY(check_range(&column, output, error));
        TRY(reader->table->sd_columns ? read_noise_sds(reader, o, separators, error) : GASURR_OK);
    }
    return GASURR_OK;
}

// The first variable whose label in this entry the space lacks, or SIZE_MAX.
static size_t find_other_label(const ValueReader *reader, size_t entry) {
    for (size_t v = 0; v < reader->variable_count; v++) {
        if (reader->request->space->variables[v].labels &&
            reader->table->points[entry * reader->variable_count + v] < 0) {
            return v;
        }
    }
    return SIZE_MAX;
}

static void drop_other_labels(const ValueReader *reader) {
    constexpr size_t MAX_LIST_BYTES = 1000;
    Table *table = reader->table;
    Arena *arena = table->warnings.arena;
    size_t variable_count = reader->variable_count, outputs = reader->outputs.count, kept_count = 0;
    RowList dropped = {};
    char labels[MAX_LIST_BYTES] = "";
    for (size_t i = 0; i < table->row_count; i++) {
        size_t v = find_other_label(reader, i);
        if (v != SIZE_MAX) {
            char label[200];
            snprintf(label, sizeof label, ", %.80s \"%.80s\"", reader->request->space->names[v],
                     table_get_text(table, i, table->columns[v]));
            if (!strstr(labels, label) && strlen(labels) + strlen(label) < sizeof labels) {
                memcpy(labels + strlen(labels), label, strlen(label) + 1);
            }
            row_list_add(&dropped, table->grid.rows[table->rows[i]].number);
            continue;
        }
        memmove(table->points + kept_count * variable_count, table->points + i * variable_count,
                variable_count * sizeof(double));
        memmove(table->outputs + kept_count * outputs, table->outputs + i * outputs,
                outputs * sizeof(double));
        memmove(table->texts + kept_count * outputs, table->texts + i * outputs,
                outputs * sizeof(char *));
        table->states[kept_count] = table->states[i];
        table->rows[kept_count++] = table->rows[i];
    }
    table->other_label_count = dropped.row_count;
    table->row_count = kept_count;
    const char *reason = arena_format(arena, "a label that the config lacks%s", labels);
    warnings_add_skipped_rows(&table->warnings, table->grid.source, &dropped, reason ? reason : "");
}

// A blank cell does not default to `before`, since its value may have been forgotten.
static gasurr_status fill_missing_value(const ValueReader *reader, size_t i, size_t v,
                                        gasurr_error *error) {
    Column column = make_variable_column(reader, v);
    double known = column_get_trial_value(&column, i);
    double *value = &column.values[i * column.stride];
    if (column.index == SIZE_MAX || known == get_before_value(reader, v)) {
        *value = isnan(known) ? get_before_value(reader, v) : known;
    }
    if (!isnan(*value)) {
        return GASURR_OK;
    }
    if (column_allows_unused(&column, i)) {
        reader->table->is_missing[(i * reader->variable_count) + v] = true;
        return GASURR_OK;
    }
    return column_report_invalid(
        &column, i, error, "expected a value for %s%s", column.name,
        reader->request->space->when[v].count ? ", since its `when` holds in this row" : "");
}

static bool depends_on_missing(Conditions conditions, const bool *is_missing) {
    bool found = false;
    for (size_t c = 0; c < conditions.count; c++) {
        found |= is_missing[conditions.items[c].variable];
    }
    return found;
}

// Tables often hold 0 for an inactive variable, so a new value there is discarded.
static gasurr_status complete_point(const ValueReader *reader, size_t i, gasurr_error *error) {
    const Space *space = reader->request->space;
    double *x = &reader->table->points[i * space->variable_count];
    const double *known = offset_pointer(reader->hints->points, i * space->variable_count);
    bool *is_missing = &reader->table->is_missing[i * space->variable_count];
    bool matches_trial = known;
    for (size_t k = 0; k < space->variable_count; k++) {
        size_t v = space->dependency_order[k];
        matches_trial = matches_trial && (cell_numbers_equal(x[v], known[v]) || isnan(x[v]));
        if (!conditions_hold(space->when[v], x) &&
            (isnan(x[v]) || !depends_on_missing(space->when[v], is_missing))) {
            x[v] = matches_trial ? known[v] : NAN;
        } else if (space->variables[v].labels && x[v] < 0) {
            is_missing[v] = true;
        } else if (isnan(x[v])) {
            TRY(fill_missing_value(reader, i, v, error));
        }
    }
    return GASURR_OK;
}

gasurr_status table_fill(Table *table, const TableRequest *request, const TableHints *hints,
                         CellErrors *errors, gasurr_error *error) {
    SCRATCH(scratch);
    ValueReader reader = {table,
                          request,
                          hints,
                          errors,
                          request->space->variable_count,
                          request->outputs ? *request->outputs : (Outputs){},
                          NEW(&scratch, bool, table->row_count)};
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < table->row_count; i++) {
        const char *status = table_get_text(table, i, table->status_column);
        TRY(check_row_length(&reader, table->rows[i], error));
        TRY(cell_errors_add(errors, &table->grid, table->rows[i], table->status_column,
                            status_parse(status, &table->states[i], error), error));
        // `ask` writes the status pending, so in `tell` such a row can hold a result.
        reader.needs_no_result[i] = request->has_trial_columns
                                        ? status_is_failed_or_abandoned(table->states[i])
                                        : status_denies_result(status);
    }
    TRY(read_columns(&reader, error));
    if (request->skip_other_labels) {
        drop_other_labels(&reader);
    }
    for (size_t i = 0; i < table->row_count; i++) {
        if (!cell_errors_has_row(errors, table->rows[i]) &&
            !(hints->incompatible && hints->incompatible[i])) {
            TRY(complete_point(&reader, i, error));
        }
    }
    return GASURR_OK;
}
