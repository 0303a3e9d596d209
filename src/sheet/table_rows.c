// Selects a table's rows of data, and accounts for every other row.
#include "base/caller.h"
#include "base/names.h"
#include "sheet/cell_compare.h"
#include "sheet/column.h"
#include "sheet/localized_number.h"
#include "sheet/status.h"
#include "sheet/summary_row.h"
#include "sheet/table_layout.h"
#include "sheet/text_rule.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

constexpr size_t MAX_SUBHEADER_ROWS = 2;

typedef enum {
    ROW_TITLE,
    ROW_SUBHEADER,
    ROW_REPEATED_HEADER,
    ROW_REMARK,
    ROW_SUMMARY,
    ROW_HIDDEN,
    ROW_DATA,
    ROW_EMPTY
} RowKind;

static const char *const SKIP_REASONS[] = {
    [ROW_TITLE] = "above the header",
    [ROW_SUBHEADER] = "units or a second header, with no number or label",
    [ROW_REPEATED_HEADER] = "a repeated header",
    [ROW_REMARK] = "no value for any variable or output",
    [ROW_SUMMARY] = "a total or mean of the rows above",
    [ROW_HIDDEN] = "hidden or filtered out",
};

bool table_reads_hidden(const TableRequest *request) {
    return request->hidden && strcmp(request->hidden, "read") == 0;
}

const char *table_get_hidden_option(const TableRequest *request) {
    return request->skip_other_labels ? "the objective's key hidden:"
                                      : caller_get_option_name(CALLER_HIDDEN);
}

static bool has_text(const Grid *grid, size_t row, size_t column) {
    size_t length;
    text_trim(grid_get_text(grid, row, column), &length);
    return length > 0;
}

// In "m3/h" and "[1/s]" the digit belongs to a unit; in "~85" and "ca. 85" it is a value.
static bool may_hold_number(const char *text) {
    const char *digit = strpbrk(text, "0123456789");
    if (!digit || strspn(text, "[(")) {
        return false;
    }
    const char *word = digit - (digit > text && strchr("-^/", digit[-1]));
    word -= word > text && word[-1] == '^';
    return word == text || !isalpha((unsigned char)word[-1]);
}

static bool is_label(const Variable *variable, const char *text) {
    for (size_t i = 0; i < variable_get_labels(variable).count; i++) {
        if ((variable->item_count && strstr(text, variable->labels[i])) ||
            strcasecmp(text, variable->labels[i]) == 0 ||
            cell_matches_label(text, variable->labels[i])) {
            return true;
        }
    }
    return false;
}

// Such as "°C, -, %" or "TYPE, DATA, DATA": no number, label, id or status.
static bool is_subheader(const Table *table, const TableRequest *request, size_t row) {
    const Grid *grid = &table->grid;
    const Space *space = request->space;
    bool lacks_number = false;
    for (size_t i = 0; i < table_count_values(request); i++) {
        size_t column = table->columns[i];
        const char *text = grid_get_text(grid, row, column);
        bool is_variable = i < space->variable_count;
        if (*text &&
            (is_variable ? text_rule_find_alias(space->variables[i].aliases, text) != nullptr
                         : text_rule_apply(&request->outputs->items[i - space->variable_count],
                                           text, &(double){}))) {
            return false;
        }
        if (is_variable && space->variables[i].labels) {
            if (is_label(&space->variables[i], text)) {
                return false;
            }
        } else if (may_hold_number(text) || grid_get_kind(grid, row, column) != CELL_TEXT) {
            return false;
        } else if (is_variable) {
            lacks_number |= column != SIZE_MAX && !space->when[i].count;
        } else {
            lacks_number |=
                output_is_required(&request->outputs->items[i - space->variable_count]) &&
                !cell_is_missing_result(text, true);
        }
    }
    return lacks_number && !status_denies_result(grid_get_text(grid, row, table->status_column)) &&
           !strpbrk(grid_get_text(grid, row, table->trial_column), "0123456789");
}

// The title of a summary is no label and no text of a recorded output, and the row has no trial id.
static bool is_summary(const Table *table, const TableRequest *request, size_t row) {
    size_t column = summary_row_find_title(&table->grid, row);
    const Space *space = request->space;
    for (size_t i = 0; column != SIZE_MAX && i < table_count_values(request); i++) {
        if (table->columns[i] == column &&
            (i >= space->variable_count ||
             is_label(&space->variables[i], grid_get_text(&table->grid, row, column)))) {
            return false;
        }
    }
    return column != SIZE_MAX && !has_text(&table->grid, row, table->trial_column);
}

static RowKind classify_row(const Table *table, const TableRequest *request, size_t row) {
    const Grid *grid = &table->grid;
    bool is_empty = true;
    for (size_t c = 0; is_empty && c < grid->rows[row].cell_count; c++) {
        is_empty = !has_text(grid, row, c);
    }
    if (is_empty || row <= table->header_row) {
        return is_empty || row == table->header_row ? ROW_EMPTY : ROW_TITLE;
    }
    bool is_remark =
        !has_text(grid, row, table->trial_column) ||
        !(has_text(grid, row, table->status_column) || has_text(grid, row, table->note_column));
    bool is_header = true;
    for (size_t i = 0; i < table_count_values(request) && (is_remark || is_header); i++) {
        size_t column = table->columns[i];
        is_remark &= !has_text(grid, row, column);
        is_header &= strcmp(grid_get_text(grid, row, column),
                            grid_get_text(grid, table->header_row, column)) == 0;
    }
    if (is_remark || is_header) {
        return is_remark ? ROW_REMARK : ROW_REPEATED_HEADER;
    }
    if (!table->row_count && row <= table->header_row + MAX_SUBHEADER_ROWS &&
        is_subheader(table, request, row)) {
        return ROW_SUBHEADER;
    }
    if (is_summary(table, request, row)) {
        return ROW_SUMMARY;
    }
    return grid->rows[row].is_hidden ? ROW_HIDDEN : ROW_DATA;
}

gasurr_status table_find_rows(Table *table, const TableRequest *request, gasurr_error *error) {
    static const char *const hidden_choices[] = {"read", "skip"};
    if (request->hidden) {
        TRY(names_find("choice for hidden rows", hidden_choices, COUNT_OF(hidden_choices),
                       request->hidden, &(size_t){}, error));
    }
    const Grid *grid = &table->grid;
    Arena *arena = table->warnings.arena;
    table->rows = NEW(arena, size_t, grid->row_count);
    TRY(arena_check(arena, error));
    RowList lists[ROW_EMPTY + 1] = {};
    bool reads_hidden = table_reads_hidden(request);
    for (size_t row = 0; row < grid->row_count; row++) {
        RowKind kind = classify_row(table, request, row);
        row_list_add(&lists[kind], grid->rows[row].number);
        if (kind == ROW_DATA || (kind == ROW_HIDDEN && reads_hidden)) {
            table->rows[table->row_count++] = row;
        }
    }
    if (lists[ROW_HIDDEN].row_count && !request->hidden) {
        return row_list_refuse_hidden(&lists[ROW_HIDDEN], grid->source,
                                      table_get_hidden_option(request), error);
    }
    if (lists[ROW_HIDDEN].row_count && reads_hidden) {
        warnings_add(&table->warnings, "%s: read the hidden or filtered %s", grid->source,
                     row_list_format(&lists[ROW_HIDDEN], arena));
    }
    for (size_t kind = 0; kind < (reads_hidden ? ROW_HIDDEN : ROW_DATA); kind++) {
        warnings_add_skipped_rows(&table->warnings, grid->source, &lists[kind], SKIP_REASONS[kind]);
    }
    return arena_check(arena, error);
}
