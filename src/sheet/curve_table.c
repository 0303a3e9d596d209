#include "sheet/curve_table.h"

#include "history/curve.h"
#include "sheet/column.h"
#include "sheet/localized_number.h"
#include "sheet/reader.h"

#include <string.h>

// Sets `*column` to that of the row's last number.
static size_t count_numbers(const Grid *grid, size_t row, size_t *column) {
    size_t count = 0;
    for (size_t c = 0; c < grid->rows[row].cell_count; c++) {
        if (localized_number_is_valid(grid_get_text(grid, row, c))) {
            *column = c;
            count++;
        }
    }
    return count;
}

static gasurr_status read_column(Column column, DecimalSeparators separators, const double **values,
                                 Arena *arena, gasurr_error *error) {
    *values = column.values = NEW(arena, double, column.row_count);
    TRY(arena_check(arena, error));
    TRY(column_read_output(&column, &(gasurr_output){.goal = GASURR_MINIMIZE}, separators, error));
    for (size_t i = 0; i < column.row_count; i++) {
        if (isnan(column.values[i])) {
            return column_report_invalid(&column, i, error, "expected a number for %s",
                                         column.name);
        }
    }
    return GASURR_OK;
}

static gasurr_status read_rows(CurveTable *table, Column values, size_t weight_column,
                               size_t first_row, Arena *arena, gasurr_error *error) {
    *table = (CurveTable){.count = values.grid->row_count - first_row};
    if (table->count == 0 || table->count > MAX_CURVE_LENGTH) {
        return error_invalid(error,
                             "%s has %zu rows of numbers; expected 1 to %zu, in one column or "
                             "under the header \"%s\"",
                             values.grid->source, table->count, MAX_CURVE_LENGTH, values.name);
    }
    SCRATCH(scratch);
    size_t *rows = NEW(&scratch, size_t, table->count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < table->count; i++) {
        rows[i] = first_row + i;
    }
    values.rows = rows;
    values.row_count = table->count;
    Column weights = values;
    weights.name = "weight";
    weights.index = weight_column;
    DecimalSeparators separators = {};
    column_detect_separators(&values, &separators);
    column_detect_separators(&weights, &separators);
    TRY(read_column(values, separators, &table->values, arena, error));
    return weight_column == SIZE_MAX
               ? GASURR_OK
               : read_column(weights, separators, &table->weights, arena, error);
}

gasurr_status curve_table_read(CurveTable *table, const char *path, const char *name, Arena *arena,
                               gasurr_error *error) {
    SCRATCH(scratch);
    const ExpectedColumn names[] = {{name, text_fold(name, &scratch), false},
                                    {"weight", "weight", true},
                                    {"weights", "weights", true}};
    TRY(arena_check(&scratch, error));
    Grid grid;
    Warnings warnings = {.arena = &scratch};
    TRY(sheet_read(&grid, path, nullptr,
                   &(ExpectedColumns){.count = COUNT_OF(names), .columns = names}, &warnings,
                   error));
    warnings_emit(&warnings);
    Column values = {.grid = &grid, .name = name, .stride = 1};
    size_t row = 0, number_count = 0, weight_column = SIZE_MAX;
    while (row < grid.row_count && !(number_count = count_numbers(&grid, row, &values.index))) {
        row++;
    }
    // A CSV file without a known header is read as one column, in which 1,5 is one number.
    number_count += row > 0 && row < grid.row_count && !grid.kinds &&
                    strchr(grid_get_text(&grid, row - 1, values.index), ',') &&
                    strchr(grid_get_text(&grid, row, values.index), ',');
    size_t named_column = row ? header_find_column(&grid, row - 1, &names[0]) : SIZE_MAX;
    if (named_column != SIZE_MAX) {
        values.index = named_column;
        weight_column = min_size(header_find_column(&grid, row - 1, &names[1]),
                                 header_find_column(&grid, row - 1, &names[2]));
    } else if (number_count > 1) {
        error_set(error, GASURR_INVALID,
                  "the row has %zu numbers; expected one, or a header with \"%s\" above its column",
                  number_count, name);
        grid_add_error_location(&grid, row, SIZE_MAX, error);
        return GASURR_INVALID;
    }
    return read_rows(table, values, weight_column == values.index ? SIZE_MAX : weight_column, row,
                     arena, error);
}
