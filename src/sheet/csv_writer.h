// Writes CSV that a spreadsheet opens safely and that table_read() reads back the same.
#pragma once

#include <stdio.h>

// Initialise as {.file = file}. The caller checks ferror() at the end.
typedef struct {
    FILE *file;
    bool mid_row;
} CsvWriter;

// Excel requires this at the start of a file to detect UTF-8.
constexpr char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

// Prefixes an apostrophe to text that a spreadsheet would evaluate. nullptr is blank.
void csv_put_text(CsvWriter *writer, const char *text);

// Writes `text` without quotes or an apostrophe: a number as it was typed, such as -1.50.
void csv_put_literal(CsvWriter *writer, const char *text);

// NaN is blank.
void csv_put_number(CsvWriter *writer, double value);

void csv_end_row(CsvWriter *writer);

// Whether `text` is written after an apostrophe.
bool csv_needs_apostrophe(const char *text);

// Removes that apostrophe.
static inline const char *csv_strip_apostrophe(const char *text) {
    return text + (*text == '\'' && csv_needs_apostrophe(text));
}

// Whether `text` starts like _x000D_, which in a workbook stands for one character.
bool xlsx_starts_with_escape(const char *text);
