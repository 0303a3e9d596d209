#include "sheet/cell_errors.h"

#include "base/text_stream.h"

#include <stdlib.h>
#include <string.h>

constexpr size_t MAX_LISTED_ERRORS = 1000;
constexpr size_t RESERVED_MESSAGE_BYTES = 400; // for the count, and a location prefix

// Once the list is full, only its last entry is compared, which bounds the time for each cell.
static CellError *find_equal_error(const CellErrors *errors, size_t column, const char *cause) {
    for (size_t i = errors->item_count == MAX_LISTED_ERRORS ? MAX_LISTED_ERRORS - 1 : 0;
         i < errors->item_count; i++) {
        if (errors->items[i].column == column && strcmp(errors->items[i].cause, cause) == 0) {
            return &errors->items[i];
        }
    }
    return nullptr;
}

gasurr_status cell_errors_add(CellErrors *errors, const Grid *grid, size_t row, size_t column,
                              gasurr_status status, gasurr_error *error) {
    if (status != GASURR_INVALID) {
        return status;
    }
    if (!errors || !error) {
        grid_add_error_location(grid, row, column, error);
        return status;
    }
    Arena *arena = errors->arena;
    errors->row_has_error =
        errors->row_has_error ? errors->row_has_error : NEW(arena, bool, grid->row_count);
    if (!errors->row_has_error ||
        !RESERVE(arena, errors->items, errors->capacity, errors->item_count + 1)) {
        return error_no_memory(error);
    }
    errors->row_has_error[row] = true;
    errors->count++;
    CellError *equal = find_equal_error(errors, column, error->message);
    if (equal) {
        row_list_add(&equal->other_rows, grid->rows[row].number);
    } else if (errors->item_count < MAX_LISTED_ERRORS) {
        const char *cause = arena_strdup(arena, error->message);
        grid_add_error_location(grid, row, column, error);
        errors->items[errors->item_count++] =
            (CellError){.row = row,
                        .column = column,
                        .text = arena_strdup(arena, text_escape(error->message, arena)),
                        .cause = cause};
    } else {
        errors->unlisted_count++;
    }
    return arena_check(arena, error);
}

static int compare_locations(const void *a, const void *b) {
    const CellError *first = a;
    const CellError *second = b;
    return first->row != second->row
               ? (first->row > second->row) - (first->row < second->row)
               : (first->column > second->column) - (first->column < second->column);
}

gasurr_status cell_errors_check(CellErrors *errors, gasurr_error *error) {
    if (!errors->count || !error) {
        return errors->count ? GASURR_INVALID : GASURR_OK;
    }
    qsort(errors->items, errors->item_count, sizeof(CellError), compare_locations);
    size_t omitted_count = errors->count;
    for (CellError *item = errors->items; item < errors->items + errors->item_count; item++) {
        if (item->other_rows.row_count) {
            item->text = arena_format(errors->arena, "%s (also in %s)", item->text,
                                      row_list_format(&item->other_rows, errors->arena));
        }
        TRY(arena_check(errors->arena, error));
    }
    for (size_t i = 0; i < errors->item_count; i++) {
        const CellError *item = &errors->items[i];
        if (i && strlen(error->message) + strlen(item->text) >=
                     GASURR_MESSAGE_SIZE - RESERVED_MESSAGE_BYTES) {
            break;
        }
        error_set(error, GASURR_INVALID, "%s%s%s", i ? error->message : "", i ? "\n" : "",
                  item->text);
        omitted_count -= 1 + item->other_rows.row_count;
    }
    if (omitted_count) {
        error_set(error, GASURR_INVALID, "%s\nand %zu more", error->message, omitted_count);
    }
    return GASURR_INVALID;
}
