#include "sheet/warnings.h"

#include "base/text_stream.h"

#include <gasurr/lab.h>

static thread_local void (*warning_handler)(const char *message, void *user);
static thread_local void *warning_user;

void gasurr_set_warning_handler(void (*handler)(const char *message, void *user), void *user) {
    warning_handler = handler;
    warning_user = user;
}

void warnings_append(Warnings *warnings, const char *message) {
    if (message &&
        RESERVE(warnings->arena, warnings->messages, warnings->capacity, warnings->count + 1)) {
        warnings->messages[warnings->count++] = text_escape(message, warnings->arena);
    }
}

void warnings_emit(const Warnings *warnings) {
    for (size_t i = 0; warning_handler && i < warnings->count; i++) {
        warning_handler(warnings->messages[i], warning_user);
    }
}

void row_list_add(RowList *list, size_t row_number) {
    list->row_count++;
    if (list->range_count && list->ranges[list->range_count - 1].last + 1 == row_number) {
        list->ranges[list->range_count - 1].last++;
    } else if (list->range_count < MAX_ROW_RANGES) {
        list->ranges[list->range_count].first = row_number;
        list->ranges[list->range_count++].last = row_number;
    } else {
        list->unlisted_count++;
    }
}

const char *row_list_format(const RowList *list, Arena *arena) {
    const char *text = list->row_count == 1 ? "row" : "rows";
    for (size_t i = 0; text && i < list->range_count; i++) {
        size_t first = list->ranges[i].first, last = list->ranges[i].last;
        text = first == last ? arena_format(arena, "%s%s %zu", text, i ? "," : "", first)
                             : arena_format(arena, "%s%s %zu-%zu", text, i ? "," : "", first, last);
    }
    if (text && list->unlisted_count) {
        text = arena_format(arena, "%s and %zu more", text, list->unlisted_count);
    }
    return text ? text : "";
}

void warnings_add_skipped_rows(Warnings *warnings, const char *source, const RowList *rows,
                               const char *reason) {
    if (rows->row_count) {
        warnings_add(warnings, "%s: skipped %s: %s", source, row_list_format(rows, warnings->arena),
                     reason);
    }
}

gasurr_status row_list_refuse_hidden(const RowList *rows, const char *source, const char *option,
                                     gasurr_error *error) {
    SCRATCH(scratch);
    return error_invalid(error, "%s: hidden or filtered out: %s. Choose with %s read or %s skip",
                         source, row_list_format(rows, &scratch), option, option);
}
