#include "sheet/candidate_table.h"

#include "sheet/header.h"
#include "sheet/reader.h"
#include "sheet/sd_column.h"
#include "sheet/table.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

// All zero if there is no such file.
static struct stat read_file_status(const char *path) {
    char file_path[PATH_MAX];
    snprintf(file_path, sizeof file_path, "%s", path);
    sheet_split_path(file_path);
    struct stat status;
    return stat(file_path, &status) == 0 ? status : (struct stat){};
}

bool candidate_table_is_stale(const CandidateTable *table) {
    struct stat now = read_file_status(table->path);
    const struct stat *loaded = &table->file_status;
    return now.st_ino != loaded->st_ino || now.st_size != loaded->st_size ||
           memcmp(&now.st_ctim, &loaded->st_ctim, sizeof now.st_ctim) != 0;
}

void candidate_table_ignore_change(CandidateTable *table) {
    table->file_status = read_file_status(table->path);
}

static bool is_variable_column(const Table *sheet, const Space *space, size_t column) {
    for (size_t v = 0; v < space->variable_count; v++) {
        if (sheet->columns[v] == column && !space->variables[v].role) {
            return true;
        }
    }
    return false;
}

// The folded names that `tell` reads, ending with nullptr.
static const char **list_reserved_names(const Space *space, const Outputs *outputs, Arena *arena) {
    static const char *const FIXED_NAMES[] = {"trial", "status", "note", "proposer"};
    size_t count = 0;
    const char **names =
        NEW(arena, const char *,
            COUNT_OF(FIXED_NAMES) + space->variable_count + 2 * outputs->count + 1);
    for (size_t i = 0; names && i < COUNT_OF(FIXED_NAMES); i++) {
        names[count++] = FIXED_NAMES[i];
    }
    for (size_t v = 0; names && v < space->variable_count; v++) {
        names[count++] = text_fold(space->names[v], arena);
    }
    for (size_t o = 0; names && o < outputs->count; o++) {
        const char *name = names[count++] = text_fold(outputs->items[o].name, arena);
        names[count++] = name ? sd_column_format_name(name, arena) : nullptr;
    }
    return names;
}

static const char *format_column_name(const char *name, const char *const *reserved, Arena *arena) {
    const char *folded = text_fold(name, arena);
    while (folded && *reserved && strcmp(*reserved, folded) != 0) {
        reserved++;
    }
    return arena_format(arena, "%s%s", *reserved ? "candidate " : "", name);
}

// `columns` holds the grid's index of each other column.
static gasurr_status copy_texts(CandidateTable *table, const Table *sheet, const size_t *columns,
                                gasurr_error *error) {
    size_t size = 0;
    for (size_t i = 0; i < sheet->row_count; i++) {
        for (size_t c = 0; c < table->column_count; c++) {
            size_t length = strlen(table_get_text(sheet, i, columns[c]));
            table->max_text_length = max_size(table->max_text_length, length);
            size += length + 1;
        }
    }
    char *text = NEW(&table->arena, char, size);
    table->row_texts = NEW(&table->arena, const char *, sheet->row_count);
    TRY(arena_check(&table->arena, error));
    for (size_t i = 0; i < sheet->row_count; i++) {
        table->row_texts[i] = text;
        for (size_t c = 0; c < table->column_count; c++) {
            text = stpcpy(text, table_get_text(sheet, i, columns[c])) + 1;
        }
    }
    return GASURR_OK;
}

static gasurr_status read_other_columns(CandidateTable *table, const Table *sheet,
                                        const Space *space, const Outputs *outputs,
                                        gasurr_error *error) {
    SCRATCH(scratch);
    size_t header_length = sheet->grid.rows[sheet->header_row].cell_count;
    size_t *columns = NEW(&scratch, size_t, header_length);
    const char **reserved = list_reserved_names(space, outputs, &scratch);
    table->column_names = NEW(&table->arena, const char *, header_length);
    TRY(arena_check(&scratch, error));
    TRY(arena_check(&table->arena, error));
    for (size_t c = 0; c < header_length && table->column_count < GASURR_MAX_CANDIDATE_CELLS; c++) {
        const char *name = grid_get_text(&sheet->grid, sheet->header_row, c);
        if (!*name || is_variable_column(sheet, space, c)) {
            continue;
        }
        name = format_column_name(name, reserved, &table->arena);
        TRY(arena_check(&table->arena, error));
        if (!candidate_table_has_column(table, name)) { // JSON keys must differ
            table->column_names[table->column_count] = name;
            columns[table->column_count++] = c;
        }
    }
    TRY(grid_check_values(&sheet->grid, sheet->row_count, table->column_count, error));
    return copy_texts(table, sheet, columns, error);
}

static void add_list_warnings(Table *sheet, const CandidateList *list) {
    const Grid *grid = &sheet->grid;
    if (list->invalid_count) {
        warnings_add(&sheet->warnings,
                     "%s: skipped rows outside the bounds, steps or constraints: %zu. In the "
                     "first, row %zu, %s",
                     grid->source, list->invalid_count,
                     grid->rows[sheet->rows[list->first_invalid_index]].number,
                     list->first_invalid_cause.message);
    }
    if (list->duplicate_count) {
        warnings_add(&sheet->warnings,
                     "%s: skipped rows that repeat an earlier one in every variable: %zu",
                     grid->source, list->duplicate_count);
    }
}

// The column of a variable with a role is optional, as if that had a `before` value.
static gasurr_status read_points(Table *sheet, const char *path, const Space *space, Arena *arena,
                                 gasurr_error *error) {
    double *targets = NEW(arena, double, space->variable_count);
    TRY(arena_check(arena, error));
    for (size_t v = 0; v < space->variable_count; v++) {
        targets[v] = space->domains[v].role ? space->domains[v].min : NAN;
    }
    TableRequest request = {.path = path,
                            .hidden = "skip",
                            .space = space,
                            .before = targets,
                            .skip_other_labels = true};
    CellErrors errors = {.arena = arena};
    TRY(table_find(sheet, &request, &errors, error));
    gasurr_status status = candidates_check_count(sheet->row_count, error);
    if (status != GASURR_OK) {
        size_t row = sheet->row_count ? sheet->rows[GASURR_MAX_CANDIDATES] : sheet->header_row;
        grid_add_error_location(&sheet->grid, row, SIZE_MAX, error);
        return status;
    }
    TRY(table_fill(sheet, &request, &(TableHints){}, &errors, error));
    TRY(cell_errors_check(&errors, error));
    TRY(arena_check(arena, error));
    return sheet->row_count ? GASURR_OK
                            : error_invalid(error, "no candidate is valid; %s",
                                            sheet->warnings.messages[sheet->warnings.count - 1]);
}

static gasurr_status read_table(CandidateTable *table, const Space *space, const Outputs *outputs,
                                gasurr_error *error) {
    SCRATCH(scratch);
    Table sheet;
    TRY(read_points(&sheet, table->path, space, &scratch, error));
    arena_transfer(&scratch, &table->arena, sheet.points);
    gasurr_status status =
        candidates_init(&table->list, space, sheet.row_count, sheet.points, &table->arena, error);
    if (status == GASURR_INVALID) {
        grid_add_error_location(&sheet.grid, sheet.rows[0], SIZE_MAX, error);
    }
    TRY(status);
    TRY(read_other_columns(table, &sheet, space, outputs, error));
    add_list_warnings(&sheet, &table->list);
    warnings_emit(&sheet.warnings);
    return arena_check(&scratch, error);
}

gasurr_status candidate_table_load(CandidateTable *table, const Space *space,
                                   const Outputs *outputs, gasurr_error *error) {
    CandidateTable loaded = {.path = table->path, .file_status = read_file_status(table->path)};
    gasurr_status status = read_table(&loaded, space, outputs, error);
    arena_free(status == GASURR_OK ? &table->arena : &loaded.arena);
    if (status == GASURR_OK) {
        *table = loaded;
    }
    return status;
}

size_t candidate_table_get_cells(const CandidateTable *table, const Space *space, const double *x,
                                 gasurr_candidate_cell *cells) {
    size_t index = table && x ? candidates_find(space, x) : SIZE_MAX;
    if (index == SIZE_MAX) {
        return 0;
    }
    const char *text = table->row_texts[table->list.source_indices[index]];
    for (size_t c = 0; c < table->column_count; c++) {
        cells[c] = (gasurr_candidate_cell){table->column_names[c], text};
        text += strlen(text) + 1;
    }
    return table->column_count;
}
