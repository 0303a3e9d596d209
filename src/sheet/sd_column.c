#include "sheet/sd_column.h"

#include "base/number.h"

#include <stdint.h>
#include <string.h>

// The text before and after the output's name. `ask` writes "± sd of NAME", which is not among
// them.
static const struct {
    const char *prefix, *suffix;
} SYNONYMS[] = {
    {"", "_sd"},
    {"", ".sd"},
    {"", " (sd)"},
    {"", " ±"},
    {"", "±"},
    {"", " +/-"},
    {"", " std"},
    {"", "_std"},
    {"", " stdev"},
    {"", "_stdev"},
    {"", " standard deviation"},
    {"sd of ", ""},
    {"sd ", ""},
    {"sd_", ""},
    {"sd(", ")"},
    {"standard deviation of ", ""},
};

const char *sd_column_format_name(const char *output_name, Arena *arena) {
    return arena_format(arena, "%s sd", output_name);
}

static size_t find_column(const Grid *grid, size_t row, const char *name, Arena *arena) {
    ExpectedColumn column = {name, name ? text_fold(name, arena) : nullptr, true};
    return column.folded ? header_find_column(grid, row, &column) : SIZE_MAX;
}

size_t sd_column_find_synonym(const Grid *grid, size_t row, const char *output_name,
                              size_t value_column, Arena *arena) {
    // `predict` writes NAME_mean and NAME_sd.
    size_t mean_column = find_column(grid, row, arena_format(arena, "%s_mean", output_name), arena);
    bool has_predictions = mean_column != SIZE_MAX && mean_column != value_column;
    size_t column = SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(SYNONYMS) && column == SIZE_MAX; i++) {
        if (!has_predictions || strcmp(SYNONYMS[i].suffix, "_sd") != 0) {
            const char *name =
                arena_format(arena, "%s%s%s", SYNONYMS[i].prefix, output_name, SYNONYMS[i].suffix);
            column = find_column(grid, row, name, arena);
        }
    }
    return column;
}
