#include "sheet/csv_writer.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

static void start_cell(CsvWriter *writer) {
    if (writer->mid_row) {
        fputc(',', writer->file);
    }
    writer->mid_row = true;
}

bool csv_needs_apostrophe(const char *text) {
    // Text that already starts like an escape gets another apostrophe, which the reader removes.
    char first = text[strspn(text, "'")];
    return first && strchr("=+-@\t\r", first);
}

// A spreadsheet may split at semicolons and tabs too, and readers trim bare spaces.
static bool needs_quotes(const char *text) {
    return *text && (strpbrk(text, ",;\t\"\r\n") || *text == ' ' || text[strlen(text) - 1] == ' ');
}

void csv_put_text(CsvWriter *writer, const char *text) {
    start_cell(writer);
    if (!text) {
        return;
    }
    const char *quote = needs_quotes(text) ? "\"" : "";
    fprintf(writer->file, "%s%s", quote, csv_needs_apostrophe(text) ? "'" : "");
    for (const char *c = text; *c; c++) {
        if (*c == '"') {
            fputc('"', writer->file);
        }
        fputc(*c, writer->file);
    }
    fputs(quote, writer->file);
}

void csv_put_literal(CsvWriter *writer, const char *text) {
    start_cell(writer);
    fputs(text, writer->file);
}

void csv_put_number(CsvWriter *writer, double value) {
    csv_put_literal(writer, isnan(value) ? "" : number_format(value).text);
}

void csv_end_row(CsvWriter *writer) {
    fputc('\n', writer->file);
    writer->mid_row = false;
}

bool xlsx_starts_with_escape(const char *text) {
    return text[0] == '_' && text[1] == 'x' && strspn(text + 2, "0123456789abcdefABCDEF") == 4 &&
           text[6] == '_';
}
