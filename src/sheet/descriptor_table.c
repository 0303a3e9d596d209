#include "sheet/descriptor_table.h"

#include "sheet/column.h"
#include "sheet/localized_number.h"
#include "sheet/reader.h"

#include <math.h>
#include <string.h>

// The number of labels that are used to detect the separator.
constexpr size_t MAX_PROBE_LABELS = 200;

// The number of leading columns that are searched for the labels.
constexpr size_t MAX_LABEL_COLUMNS = 10;

typedef struct {
    Grid grid;
    Variable variable;
    size_t column_count;
    size_t label_column;
    size_t *rows;        // for each label
    size_t number_count; // of numeric columns
    size_t *number_columns;
    double *numbers; // for each label, in each of those
} DescriptorReader;

static gasurr_status read_grid(DescriptorReader *reader, const char *path, Arena *arena,
                               gasurr_error *error) {
    size_t count = min_size(reader->variable.level_count, MAX_PROBE_LABELS);
    ExpectedColumn *probe_labels = NEW(arena, ExpectedColumn, count);
    for (size_t i = 0; probe_labels && i < count; i++) {
        const char *label = reader->variable.labels[i];
        probe_labels[i] = (ExpectedColumn){label, text_fold(label, arena), false};
    }
    TRY(arena_check(arena, error));
    ExpectedColumns expected = {.count = count, .columns = probe_labels};
    Warnings warnings = {.arena = arena};
    TRY(sheet_read(&reader->grid, path, nullptr, &expected, &warnings, error));
    warnings_emit(&warnings);
    for (size_t row = 0; row < reader->grid.row_count; row++) {
        reader->column_count = max_size(reader->column_count, reader->grid.rows[row].cell_count);
    }
    return GASURR_OK;
}

// Sets each label's row in the column `index`, or SIZE_MAX, and counts the labels found.
static gasurr_status find_rows(const DescriptorReader *reader, size_t index, size_t *rows,
                               size_t *found, gasurr_error *error) {
    SCRATCH(scratch);
    size_t *filled = NEW(&scratch, size_t, reader->grid.row_count);
    double *labels = NEW(&scratch, double, reader->grid.row_count);
    TRY(arena_check(&scratch, error));
    Column column = {.grid = &reader->grid,
                     .name = reader->variable.name,
                     .index = index,
                     .rows = filled,
                     .values = labels,
                     .stride = 1};
    for (size_t row = 0; row < reader->grid.row_count; row++) {
        filled[column.row_count] = row;
        column.row_count += *grid_get_text(&reader->grid, row, index) != 0;
    }
    memset(rows, 0xff, reader->variable.level_count * sizeof *rows);
    *found = 0;
    TRY(column_read_labels(&column, &reader->variable, true, error));
    size_t repeated = SIZE_MAX;
    for (size_t i = 0; i < column.row_count; i++) {
        if (labels[i] >= 0) {
            size_t *row = &rows[(size_t)labels[i]];
            *found += *row == SIZE_MAX;
            repeated = *row == SIZE_MAX ? repeated : i;
            *row = filled[i];
        }
    }
    return repeated == SIZE_MAX
               ? GASURR_OK
               : column_report_invalid(&column, repeated, error, "\"%s\" has a second row",
                                       column_get_text(&column, repeated));
}

// The label column is the first that contains the most labels.
static gasurr_status find_labels(DescriptorReader *reader, gasurr_error *error) {
    const Variable *variable = &reader->variable;
    size_t max_found = 0, found;
    for (size_t index = 0; index < min_size(reader->column_count, MAX_LABEL_COLUMNS) &&
                           2 * max_found <= variable->level_count;
         index++) {
        find_rows(reader, index, reader->rows, &found, nullptr);
        reader->label_column = found > max_found ? index : reader->label_column;
        max_found = max_size(max_found, found);
    }
    TRY(find_rows(reader, reader->label_column, reader->rows, &found, error));
    for (size_t i = 0; i < variable->level_count; i++) {
        if (reader->rows[i] == SIZE_MAX) {
            return error_invalid(
                error, "%s has no row for the label \"%s\"; it has %zu of the %zu labels",
                reader->grid.source, variable->labels[i], found, variable->level_count);
        }
    }
    return GASURR_OK;
}

// False for a column of names or chemical formulas, a few of which may parse as numbers.
static bool is_numeric_column(const Column *column) {
    size_t numbers = 0, filled = 0;
    for (size_t i = 0; i < column->row_count; i++) {
        const char *text = column_get_text(column, i);
        filled += *text != 0;
        numbers += localized_number_is_valid(text);
    }
    return 2 * numbers > filled;
}

// `kind` is the noun for a column in messages.
static gasurr_status read_numbers(DescriptorReader *reader, const char *kind, Arena *arena,
                                  gasurr_error *error) {
    const Variable *variable = &reader->variable;
    size_t *indices = NEW(arena, size_t, reader->column_count);
    TRY(arena_check(arena, error));
    Column column = {.grid = &reader->grid,
                     .name = arena_format(arena, "a %s of %s", kind, variable->name),
                     .row_count = variable->level_count,
                     .rows = reader->rows};
    DecimalSeparators separators = {};
    for (; column.index < reader->column_count; column.index++) {
        if (column.index != reader->label_column && is_numeric_column(&column)) {
            column_detect_separators(&column, &separators);
            indices[column.stride++] = column.index;
        }
    }
    TRY(grid_check_values(&reader->grid, column.row_count, column.stride, error));
    double *values = NEW(arena, double, (column.stride * column.row_count));
    TRY(arena_check(arena, error));
    for (size_t c = 0; c < column.stride; c++) {
        column.index = indices[c];
        column.values = values + c;
        gasurr_output descriptor = {.goal = GASURR_MAXIMIZE, .percent = variable->percent};
        TRY(column_read_output(&column, &descriptor, separators, error));
    }
    reader->number_count = column.stride;
    reader->number_columns = indices;
    reader->numbers = values;
    return GASURR_OK;
}

static gasurr_status find_label_rows(DescriptorReader *reader, const gasurr_variable *variable,
                                     const char *path, Arena *arena, gasurr_error *error) {
    *reader = (DescriptorReader){.rows = NEW(arena, size_t, variable->count)};
    TRY(variable_init(&reader->variable, variable, arena, error));
    TRY(read_grid(reader, path, arena, error));
    return find_labels(reader, error);
}

gasurr_status descriptor_table_read(gasurr_variable *variable, const char *path, Arena *arena,
                                    gasurr_error *error) {
    SCRATCH(scratch);
    DescriptorReader reader;
    TRY(find_label_rows(&reader, variable, path, &scratch, error));
    TRY(read_numbers(&reader, "descriptor", arena, error));
    variable->descriptors = reader.numbers;
    variable->descriptor_count = reader.number_count;
    for (size_t i = 0; i < variable->count; i++) {
        bool has_descriptor = false;
        for (size_t c = 0; c < variable->descriptor_count; c++) {
            has_descriptor |= !isnan(variable->descriptors[i * variable->descriptor_count + c]);
        }
        if (!has_descriptor) {
            error_set(error, GASURR_INVALID, "the label \"%s\" has no numbers",
                      variable->labels[i]);
            grid_add_error_location(&reader.grid, reader.rows[i], reader.label_column, error);
            return GASURR_INVALID;
        }
    }
    return GASURR_OK;
}

// The first row above the numbers that names the most columns, or SIZE_MAX.
static size_t find_header_row(const DescriptorReader *reader) {
    size_t header_row = SIZE_MAX, max_count = 1;
    for (size_t row = 0; row < reader->grid.row_count; row++) {
        size_t name_count = 0;
        for (size_t c = 0; c < reader->number_count; c++) {
            const char *text = grid_get_text(&reader->grid, row, reader->number_columns[c]);
            if (localized_number_is_valid(text)) {
                return header_row;
            }
            name_count += *text != 0;
        }
        bool has_label = *grid_get_text(&reader->grid, row, reader->label_column) != 0;
        header_row = 2 * name_count + has_label > max_count ? row : header_row;
        max_count = max_size(max_count, 2 * name_count + has_label);
    }
    return header_row;
}

gasurr_status property_table_read(gasurr_variable *variable, const char *path, Arena *arena,
                                  gasurr_error *error) {
    SCRATCH(scratch);
    DescriptorReader reader;
    TRY(find_label_rows(&reader, variable, path, &scratch, error));
    TRY(read_numbers(&reader, "property", &scratch, error));
    size_t header_row = find_header_row(&reader), count = 0;
    if (header_row == SIZE_MAX) {
        return error_invalid(error, "%s has no column of numbers under a name, such as price",
                             reader.grid.source);
    }
    gasurr_property *properties = NEW(arena, gasurr_property, reader.number_count);
    for (size_t c = 0; c < reader.number_count; c++) {
        size_t length;
        const char *name =
            text_trim(grid_get_text(&reader.grid, header_row, reader.number_columns[c]), &length);
        double *values = NEW(arena, double, variable->count);
        name = arena_format(arena, "%.*s", (int)length, name);
        TRY(arena_check(arena, error));
        for (size_t i = 0; i < variable->count; i++) {
            values[i] = reader.numbers[i * reader.number_count + c];
        }
        properties[count] = (gasurr_property){name, values};
        count += length > 0;
    }
    variable->properties = properties;
    variable->property_count = count;
    return GASURR_OK;
}
