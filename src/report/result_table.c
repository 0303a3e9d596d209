#include "report/result_table.h"

#include "sheet/csv_writer.h"

#include <string.h>

static void add_cell(ResultTable *table, ResultCell cell) {
    if (RESERVE(table->arena, table->cells, table->capacity, table->cell_count + 1)) {
        table->cells[table->cell_count++] = cell;
    }
}

void result_table_add_text(ResultTable *table, const char *key, const char *heading,
                           const char *text) {
    add_cell(table, (ResultCell){key, heading, text, .is_text = true});
}

void result_table_add_number(ResultTable *table, const char *key, const char *heading, double value,
                             NumberText text) {
    add_cell(table, (ResultCell){key, heading, heading ? arena_strdup(table->arena, text.text) : "",
                                 .value = value});
}

static size_t count_columns(const ResultTable *table) {
    return table->cell_count / table->row_count;
}

// Row 0 is the header, which takes its names from the first row of cells.
static const ResultCell *get_row(const ResultTable *table, size_t row) {
    return &table->cells[(row ? row - 1 : 0) * count_columns(table)];
}

void result_table_write_csv(FILE *file, const ResultTable *table) {
    CsvWriter writer = {.file = file};
    for (size_t row = 0; row <= table->row_count; row++) {
        for (size_t column = 0; column < count_columns(table); column++) {
            const ResultCell *cell = &get_row(table, row)[column];
            if (cell->key && (row == 0 || cell->is_text)) {
                csv_put_text(&writer, row ? cell->text : cell->key);
            } else if (cell->key) {
                csv_put_number(&writer, cell->value);
            }
        }
        csv_end_row(&writer);
    }
}

// [ and * would be arguments of the \\ before them, and a doubled - ` or ' would be a ligature.
static void write_latex_text(FILE *file, const char *text) {
    static const char *const COMMANDS[128] = {['\\'] = "textbackslash",  ['~'] = "textasciitilde",
                                              ['^'] = "textasciicircum", ['<'] = "textless",
                                              ['>'] = "textgreater",     ['|'] = "textbar"};
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte < COUNT_OF(COMMANDS) && COMMANDS[byte]) {
            fprintf(file, "\\%s{}", COMMANDS[byte]);
        } else if (strchr("&%$#_{}", byte)) {
            fprintf(file, "\\%c", byte);
        } else if (strchr("[*", byte) || (strchr("-`'", byte) && text[1] == *text)) {
            fprintf(file, "{%c}", byte);
        } else {
            putc(byte < ' ' || byte == 0x7f ? ' ' : byte, file);
        }
    }
}

void result_table_write_latex(FILE *file, const ResultTable *table) {
    fputs("\\begin{tabular}{", file);
    for (size_t column = 0; column < count_columns(table); column++) {
        const ResultCell *cell = &table->cells[column];
        fputs(!cell->heading ? "" : cell->is_text ? "l" : "r", file);
    }
    fputs("}\n\\hline\n", file);
    for (size_t row = 0; row <= table->row_count; row++) {
        for (size_t column = 0; column < count_columns(table); column++) {
            const ResultCell *cell = &get_row(table, row)[column];
            if (cell->heading) {
                fputs(column ? " & " : "", file);
                write_latex_text(file, row ? cell->text : cell->heading);
            }
        }
        fputs(row == 0 || row == table->row_count ? " \\\\\n\\hline\n" : " \\\\\n", file);
    }
    fputs("\\end{tabular}\n", file);
}

void result_table_write_html(Html *page, const ResultTable *table) {
    const char **headings = NEW(&page->arena, const char *, count_columns(table));
    size_t count = 0;
    for (size_t column = 0; headings && column < count_columns(table); column++) {
        const ResultCell *cell = &table->cells[column];
        if (cell->heading) {
            headings[count++] = html_format(page, "%s%s", cell->is_text ? "" : "#", cell->heading);
        }
    }
    html_begin_table(page, count, headings);
    for (size_t row = 1; row <= table->row_count; row++) {
        html_begin_row(page, get_row(table, row)->text);
        for (size_t column = 1; column < count_columns(table); column++) {
            const ResultCell *cell = &get_row(table, row)[column];
            if (cell->heading) {
                fputs(cell->is_text ? "<td class=text>" : "<td>", page->file);
                markup_write_text(page->file, cell->text);
            }
        }
    }
    html_end_table(page);
}
