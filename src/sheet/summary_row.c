#include "sheet/summary_row.h"

#include "base/number.h"
#include "sheet/localized_number.h"

#include <stdint.h>
#include <string.h>

constexpr size_t MAX_SUMMARY_ROWS = 5;

static bool is_summary_word(const char *cell) {
    static const char *const words[] = {"total",   "totals", "sum",    "mean",
                                        "average", "avg",    "median", "stdev"};
    size_t length;
    const char *text = text_trim(cell, &length);
    length -= length && text[length - 1] == ':';
    bool found = false;
    for (size_t w = 0; !found && w < COUNT_OF(words); w++) {
        found = strlen(words[w]) == length && strncasecmp(text, words[w], length) == 0;
    }
    return found;
}

size_t summary_row_find_title(const Grid *grid, size_t row) {
    if (row + MAX_SUMMARY_ROWS < grid->row_count) {
        return SIZE_MAX;
    }
    size_t column = 0;
    while (column < grid->rows[row].cell_count && !*grid_get_text(grid, row, column)) {
        column++;
    }
    bool is_title = is_summary_word(grid_get_text(grid, row, column));
    for (size_t other = 0; is_title && other < grid->row_count; other++) {
        // Such words among the data are labels, as of a variable that chooses an aggregate.
        const char *text = grid_get_text(grid, other, column);
        is_title = other > row
                       ? !*text || is_summary_word(text)
                       : other == row || strcmp(text, grid_get_text(grid, row, column)) != 0;
    }
    return is_title ? column : SIZE_MAX;
}
