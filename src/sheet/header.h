// Finds the header row, below any title rows, and each expected column in it.
#pragma once

#include "sheet/grid.h"

typedef struct {
    const char *name;
    const char *folded; // from text_fold()
    bool optional;
} ExpectedColumn;

// A header cell, `source`, that is read as the column `target`. An empty target leaves it unread.
typedef struct {
    ExpectedColumn source, target;
} ColumnAlias;

typedef struct {
    size_t count;
    const ExpectedColumn *columns;
    size_t alias_count;
    const ColumnAlias *aliases;
} ExpectedColumns;

size_t header_count_required(const ExpectedColumns *expected);

// Normalises a name for comparison: case folding, NFKC and collapsed whitespace. nullptr if the
// allocation fails.
[[nodiscard]] char *text_fold(const char *text, Arena *arena);

// Sets `*row` to the first row with the most required names, and returns their count. If no name is
// expected it guesses the row, and returns a score of how much the grid resembles a table.
size_t header_search(const Grid *grid, const ExpectedColumns *expected, size_t *row);

// The first column of `row` whose cell is `name`, exactly or else when folded. SIZE_MAX if none is.
size_t header_find_column(const Grid *grid, size_t row, const ExpectedColumn *name);

// Whether the folded header cell may be another spelling of the folded `name`: "base used",
// "notes".
bool header_resembles(const char *cell, const char *name);

// Whether the folded header cell is that of a prediction, which `ask` writes.
bool header_is_prediction(const char *cell);

// Sets each expected column's index in the grid; SIZE_MAX for a missing optional column.
[[nodiscard]] gasurr_status header_locate(const Grid *grid, const ExpectedColumns *expected,
                                          size_t *row, size_t *columns, gasurr_error *error);
