// A table that is built once and written as HTML, LaTeX or CSV.
#pragma once

#include "report/html.h"

// HTML and LaTeX show the `text` of each cell that has a `heading`. CSV has each cell with a `key`:
// its `text` if it `is_text`, else its `value`.
typedef struct {
    const char *key, *heading, *text;
    double value;
    bool is_text;
} ResultCell;

// Initialise as {.arena = arena}, and check the arena before writing. All rows have the same
// columns, and the first is text with a heading.
typedef struct {
    Arena *arena;
    size_t row_count, cell_count, capacity;
    ResultCell *cells;
} ResultTable;

static inline void result_table_begin_row(ResultTable *table) {
    table->row_count++;
}

void result_table_add_text(ResultTable *table, const char *key, const char *heading,
                           const char *text);
void result_table_add_number(ResultTable *table, const char *key, const char *heading, double value,
                             NumberText text);

// Each needs at least one row.
void result_table_write_csv(FILE *file, const ResultTable *table);
void result_table_write_latex(FILE *file, const ResultTable *table);
void result_table_write_html(Html *page, const ResultTable *table);
