// Warnings about the rows and columns of a sheet that are not read.
#pragma once

#include "base/arena.h"

// Initialise as {.arena = arena}. A failed allocation marks the arena.
typedef struct {
    Arena *arena;
    size_t count, capacity;
    const char **messages;
} Warnings;

#define warnings_add(warnings, ...)                                                                \
    warnings_append(warnings, arena_format((warnings)->arena, __VA_ARGS__))
void warnings_append(Warnings *warnings, const char *message);

// Passes each message to the handler from gasurr_set_warning_handler().
void warnings_emit(const Warnings *warnings);

constexpr size_t MAX_ROW_RANGES = 40;

// Ascending row numbers, as ranges. Rows beyond MAX_ROW_RANGES ranges are only counted.
typedef struct {
    size_t row_count, range_count, unlisted_count;
    struct {
        size_t first, last;
    } ranges[MAX_ROW_RANGES];
} RowList;

void row_list_add(RowList *list, size_t row_number);

// Such as "row 3" or "rows 3-9, 12". "" if the allocation fails, which marks the arena.
const char *row_list_format(const RowList *list, Arena *arena);

// Adds "SOURCE: skipped rows 3-9: REASON", unless `rows` is empty.
void warnings_add_skipped_rows(Warnings *warnings, const char *source, const RowList *rows,
                               const char *reason);

// GASURR_INVALID that names the hidden `rows`, and the `option` that reads or skips them.
[[nodiscard]] gasurr_status row_list_refuse_hidden(const RowList *rows, const char *source,
                                                   const char *option, gasurr_error *error);
