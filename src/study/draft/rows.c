// Reads the sheet of a draft, and finds its header and its rows of data.
#include "base/caller.h"
#include "sheet/cell_compare.h"
#include "sheet/localized_number.h"
#include "sheet/reader.h"
#include "sheet/summary_row.h"
#include "study/draft/draft.h"

#include <stdint.h>
#include <string.h>

constexpr size_t MAX_SUBHEADER_ROWS = 2;

static size_t count_filled_cells(const Grid *grid, size_t row) {
    size_t count = 0;
    for (size_t c = 0; c < grid->rows[row].cell_count; c++) {
        count += *text_trim(grid_get_text(grid, row, c), &(size_t){}) != '\0';
    }
    return count;
}

static bool has_number(const Grid *grid, size_t row) {
    bool found = false;
    for (size_t c = 0; !found && c < grid->rows[row].cell_count; c++) {
        found = localized_number_is_valid(grid_get_text(grid, row, c));
    }
    return found;
}

static bool repeats_header(const Draft *draft, size_t row) {
    const Grid *grid = &draft->grid;
    bool is_equal = true;
    for (size_t c = 0; is_equal && c < grid->rows[draft->header_row].cell_count; c++) {
        is_equal =
            strcmp(grid_get_text(grid, row, c), grid_get_text(grid, draft->header_row, c)) == 0;
    }
    return is_equal;
}

// A row of units or types has no number, no result such as trace, and no label of a later row.
static bool is_subheader(const Grid *grid, size_t row) {
    bool is_data = has_number(grid, row);
    for (size_t c = 0; !is_data && c < grid->rows[row].cell_count; c++) {
        const char *text = grid_get_text(grid, row, c);
        is_data = *text == '<' || draft_is_undetected(text);
        for (size_t later = row + 1; *text && !is_data && later < grid->row_count; later++) {
            is_data = strcmp(text, grid_get_text(grid, later, c)) == 0 && has_number(grid, later);
        }
    }
    return !is_data;
}

static void add_row(Draft *draft, size_t row) {
    bool is_remark = count_filled_cells(&draft->grid, row) == 1 && !has_number(&draft->grid, row);
    draft->is_remark[draft->row_count] = is_remark;
    draft->rows[draft->row_count++] = row;
    draft->data_count += !is_remark;
}

static gasurr_status select_rows(Draft *draft, gasurr_error *error) {
    const Grid *grid = &draft->grid;
    const char *hidden = draft->options->hidden;
    draft->rows = NEW(draft->arena, size_t, grid->row_count);
    draft->is_remark = NEW(draft->arena, bool, grid->row_count);
    TRY(arena_check(draft->arena, error));
    RowList hidden_rows = {};
    for (size_t row = draft->header_row + 1; row < grid->row_count; row++) {
        bool may_be_subheader = !draft->row_count && row <= draft->header_row + MAX_SUBHEADER_ROWS;
        if ((may_be_subheader && is_subheader(grid, row)) || !count_filled_cells(grid, row) ||
            repeats_header(draft, row) || summary_row_find_title(grid, row) != SIZE_MAX) {
            continue;
        }
        if (grid->rows[row].is_hidden && !(hidden && strcmp(hidden, "read") == 0)) {
            row_list_add(&hidden_rows, grid->rows[row].number);
        } else {
            add_row(draft, row);
        }
    }
    if (hidden_rows.row_count && !hidden) {
        return row_list_refuse_hidden(&hidden_rows, grid->source,
                                      caller_get_option_name(CALLER_HIDDEN), error);
    }
    return draft->data_count
               ? GASURR_OK
               : error_invalid(error, "%s has no rows of data below its header", grid->source);
}

// Each column that has a name or a value.
static gasurr_status select_columns(Draft *draft, gasurr_error *error) {
    const Grid *grid = &draft->grid;
    bool is_used[MAX_SHEET_COLUMNS] = {};
    size_t width = 0;
    for (size_t row = draft->header_row; row < grid->row_count; row++) {
        width = max_size(width, grid->rows[row].cell_count);
        for (size_t c = 0; c < grid->rows[row].cell_count; c++) {
            is_used[c] |= *grid_get_text(grid, row, c) &&
                          grid_get_merge_origin(grid, row, c) != MERGED_FROM_LEFT;
        }
    }
    draft->columns = NEW(draft->arena, DraftColumn, width);
    for (size_t c = 0; !draft->arena->failed && c < width; c++) {
        size_t length;
        const char *name = text_trim(grid_get_text(grid, draft->header_row, c), &length);
        length = grid_get_merge_origin(grid, draft->header_row, c) == MERGED_FROM_LEFT ? 0 : length;
        name = arena_format(draft->arena, "%.*s", (int)length, name);
        if (name && is_used[c]) {
            draft->columns[draft->column_count++] =
                (DraftColumn){.index = c,
                              .name = name,
                              .folded = text_fold(name, draft->arena),
                              .questions = {.arena = draft->arena}};
        }
    }
    TRY(arena_check(draft->arena, error));
    return grid_check_values(grid, draft->row_count, draft->column_count, error);
}

// Accepts high_fidelity for the column "High Fidelity". False unless each goal has one such column.
static bool locate_restyled_goals(Draft *draft, const ExpectedColumns *goals, size_t *indices) {
    const Grid *grid = &draft->grid;
    bool is_found = header_search(grid, &(ExpectedColumns){}, &draft->header_row);
    for (size_t g = 0; is_found && g < goals->count; g++) {
        size_t match_count = 0;
        for (size_t c = 0; c < grid->rows[draft->header_row].cell_count; c++) {
            if (labels_differ_in_style(grid_get_text(grid, draft->header_row, c),
                                       goals->columns[g].name)) {
                indices[g] = c;
                match_count++;
            }
        }
        is_found = match_count == 1;
    }
    return is_found;
}

// The goals, if any are named, identify the separator, the worksheet and the header.
gasurr_status draft_read_sheet(Draft *draft, gasurr_error *error) {
    const gasurr_draft_options *options = draft->options;
    size_t count = options->maximize_count + options->minimize_count;
    ExpectedColumn *goals = NEW(draft->arena, ExpectedColumn, count);
    size_t *indices = NEW(draft->arena, size_t, count);
    for (size_t g = 0; goals && g < count; g++) {
        const char *name = g < options->maximize_count
                               ? options->maximize[g]
                               : options->minimize[g - options->maximize_count];
        goals[g] = (ExpectedColumn){name, text_fold(name, draft->arena), false};
    }
    TRY(arena_check(draft->arena, error));
    for (size_t g = 0; g < count; g++) {
        for (size_t other = 0; other < g; other++) {
            if (strcmp(goals[g].name, goals[other].name) == 0) {
                return error_invalid(error, "the goal \"%.200s\" is given twice", goals[g].name);
            }
        }
    }
    ExpectedColumns expected = {.count = count, .columns = goals};
    Warnings warnings = {.arena = draft->arena};
    TRY(sheet_read_named(&draft->grid, options->path, options->display_name, options->encoding,
                         &expected, &warnings, error));
    warnings_emit(&warnings);
    gasurr_status status =
        header_locate(&draft->grid, &expected, &draft->header_row, indices, error);
    TRY(status == GASURR_INVALID && locate_restyled_goals(draft, &expected, indices) ? GASURR_OK
                                                                                     : status);
    TRY(select_rows(draft, error));
    TRY(select_columns(draft, error));
    FOR_EACH_COLUMN(column, draft) {
        for (size_t g = 0; g < count; g++) {
            if (indices[g] == column->index) {
                column->role = DRAFT_GOAL;
                column->goal = g < options->maximize_count ? GASURR_MAXIMIZE : GASURR_MINIMIZE;
            }
        }
    }
    return GASURR_OK;
}
