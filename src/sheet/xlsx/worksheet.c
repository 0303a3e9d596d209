#include "sheet/xlsx/worksheet.h"

#include "base/number.h"
#include "sheet/csv_writer.h"
#include "sheet/xlsx/merged_cells.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistr.h>

constexpr size_t POOL_BYTES = 1 << 16;
constexpr double DAY_SECONDS = 86'400;

// Most strings are a few bytes long, so they are pooled. nullptr if the allocation fails.
static const char *intern_text(Workbook *workbook, const char *text) {
    size_t size = strlen(text) + 1;
    if (size > workbook->pool_left) {
        workbook->pool = NEW(workbook->arena, char, size + POOL_BYTES);
        workbook->pool_left = workbook->pool ? size + POOL_BYTES : 0;
    }
    if (!workbook->pool) {
        return nullptr;
    }
    const char *copy = memcpy(workbook->pool, text, size);
    workbook->pool += size;
    workbook->pool_left -= size;
    return copy;
}

static uint16_t parse_escape(const char *text) {
    return xlsx_starts_with_escape(text) ? (uint16_t)strtoul(text + 2, nullptr, 16) : 0;
}

// Decodes each escape such as _x000D_; a surrogate pair takes two. A worksheet that was converted
// from an exported CSV still has its apostrophes.
static const char *unescape_text(char *text) {
    constexpr size_t ESCAPE = sizeof "_x000D_" - 1;
    char *to = text;
    for (const char *from = text; *from;) {
        uint16_t units[2] = {parse_escape(from)};
        if (!units[0]) {
            *to++ = *from++;
            continue;
        }
        units[1] = parse_escape(from + ESCAPE);
        ucs4_t character;
        u16_mbtouc(&character, units, 2);
        from += character > UINT16_MAX ? 2 * ESCAPE : ESCAPE;
        to += u8_uctomb((uint8_t *)to, character, 4);
    }
    *to = '\0';
    return csv_strip_apostrophe(text);
}

static gasurr_status on_string_end(void *user, const char *name, char *text, gasurr_error *error) {
    Workbook *workbook = user;
    if (strcmp(name, "si") != 0) {
        return GASURR_OK;
    }
    size_t length = strlen(text);
    workbook->string_bytes += length;
    if (length > MAX_CELL_BYTES) {
        return package_report_too_large(&workbook->package, MAX_CELL_BYTES, "bytes in one cell",
                                        error);
    }
    if (workbook->string_bytes > MAX_SHEET_BYTES) {
        return package_report_too_large(&workbook->package, MAX_SHEET_BYTES, "bytes of text",
                                        error);
    }
    if (workbook->string_count == MAX_SHEET_CELLS) {
        return package_report_too_large(&workbook->package, MAX_SHEET_CELLS, "shared strings",
                                        error);
    }
    if (RESERVE(workbook->arena, workbook->strings, workbook->string_capacity,
                workbook->string_count + 1)) {
        workbook->strings[workbook->string_count++] = intern_text(workbook, unescape_text(text));
    }
    return arena_check(workbook->arena, error);
}

gasurr_status workbook_read_strings(Workbook *workbook, const char *part, gasurr_error *error) {
    return package_visit(&workbook->package, part, (PartVisitor){nullptr, on_string_end, workbook},
                         error);
}

typedef struct {
    Workbook *workbook;
    const char *source;
    const char **cells;
    CellKind *kinds;
    size_t cell_capacity, kind_capacity;
    Row *rows;
    size_t row_count, row_capacity;
    Row row;       // the current row
    size_t column; // of the open cell, from 1
    char type[4];  // the start of its attribute t
    NumberFormat format;
    bool formula;
    CellRange *merges;
    size_t merge_count, merge_capacity;
    bool *hidden_columns;
} WorksheetParser;

// Parses the letters of a reference such as "B7" and advances past them. 0 if there are none.
static size_t parse_column(const char **reference) {
    size_t column = 0;
    for (; isalpha((unsigned char)**reference) && column <= MAX_SHEET_COLUMNS; ++*reference) {
        column = 26 * column + (toupper((unsigned char)**reference) - 'A' + 1);
    }
    return column;
}

static gasurr_status add_merge(WorksheetParser *parser, const char *reference,
                               gasurr_error *error) {
    CellRange range = {.first_column = parse_column(&reference)};
    char *end;
    range.first_row = strtoul(reference, &end, 10);
    if (*end != ':') {
        return GASURR_OK;
    }
    reference = end + 1;
    range.last_column = parse_column(&reference);
    range.last_row = strtoul(reference, nullptr, 10);
    if (parser->merge_count == MAX_SHEET_ROWS) {
        return package_report_too_large(&parser->workbook->package, MAX_SHEET_ROWS, "merged ranges",
                                        error);
    }
    if (!RESERVE(parser->workbook->arena, parser->merges, parser->merge_capacity,
                 parser->merge_count + 1)) {
        return error_no_memory(error);
    }
    parser->merges[parser->merge_count++] = range;
    return GASURR_OK;
}

// A row or column of size 0 is as invisible as a hidden one.
static bool is_hidden(const char **attributes, const char *size_name) {
    double size;
    return xml_get_bool(attributes, "hidden") ||
           (number_parse(xml_get_attribute(attributes, size_name), &size) && size == 0);
}

static gasurr_status hide_columns(WorksheetParser *parser, const char **attributes,
                                  gasurr_error *error) {
    Arena *arena = parser->workbook->arena;
    parser->hidden_columns =
        parser->hidden_columns ? parser->hidden_columns : NEW(arena, bool, MAX_SHEET_COLUMNS);
    size_t first = strtoul(xml_get_attribute(attributes, "min"), nullptr, 10);
    size_t last =
        min_size(strtoul(xml_get_attribute(attributes, "max"), nullptr, 10), MAX_SHEET_COLUMNS);
    if (parser->hidden_columns && first && first <= last) {
        memset(parser->hidden_columns + first - 1, true, last + 1 - first);
    }
    return arena_check(arena, error);
}

static void start_cell(WorksheetParser *parser, const char **attributes) {
    size_t column = parse_column(&(const char *){xml_get_attribute(attributes, "r")});
    parser->column = column ? column : parser->column + 1;
    const char *type = xml_get_attribute(attributes, "t");
    *(char *)mempcpy(parser->type, type, strnlen(type, sizeof parser->type - 1)) = '\0';
    size_t style = strtoul(xml_get_attribute(attributes, "s"), nullptr, 10);
    parser->format = style < parser->workbook->styles.count ? parser->workbook->styles.items[style]
                                                            : FORMAT_PLAIN;
    parser->formula = false;
}

static gasurr_status on_start(void *user, const char *name, const char **attributes,
                              gasurr_error *error) {
    WorksheetParser *parser = user;
    if (strcmp(name, "c") == 0) {
        start_cell(parser, attributes);
    } else if (strcmp(name, "row") == 0) {
        size_t number = strtoul(xml_get_attribute(attributes, "r"), nullptr, 10);
        parser->row.number = parser->row.line = number ? number : parser->row.number + 1;
        parser->row.is_hidden = is_hidden(attributes, "ht");
        parser->column = 0;
    } else if (strcmp(name, "mergeCell") == 0) {
        return add_merge(parser, xml_get_attribute(attributes, "ref"), error);
    } else if (strcmp(name, "col") == 0 && is_hidden(attributes, "width")) {
        return hide_columns(parser, attributes, error);
    }
    parser->formula |= strcmp(name, "f") == 0;
    return GASURR_OK;
}

static NumberText format_date(const Workbook *workbook, double days) {
    NumberText text = {"a date"};
    // Otherwise the days count from 1900, with a 29 February that the year did not have.
    double unix_epoch = workbook->dates_from_1904 ? 24'107 : days < 60 ? 25'568 : 25'569;
    time_t seconds = llround((clamp(days, 0, 3e6) - unix_epoch) * DAY_SECONDS);
    struct tm date;
    if (gmtime_r(&seconds, &date)) {
        size_t length = days < 1 ? 0 : strftime(text.text, sizeof text.text, "%Y-%m-%d ", &date);
        strftime(text.text + length, sizeof text.text - length, "%H:%M:%S", &date);
        if (length && days == floor(days)) {
            text.text[length - 1] = '\0';
        } else if (date.tm_sec == 0) {
            text.text[length + strlen("HH:MM")] = '\0';
        }
    }
    return text;
}

// Moving the point, unlike multiplying, gives exactly the number that the user typed.
static const char *format_percentage(Workbook *workbook, double fraction) {
    NumberText number = number_format(fraction);
    char *exponent = number.text;
    const char *digits = strsep(&exponent, "e");
    char text[2 * sizeof number.text];
    snprintf(text, sizeof text, "%se%ld", digits,
             2 + (exponent ? strtol(exponent, nullptr, 10) : 0));
    double percent;
    snprintf(text, sizeof text, "%s%%",
             number_parse(text, &percent) ? number_format(percent).text : "");
    return intern_text(workbook, text);
}

static const char *format_number_cell(const WorksheetParser *parser, const char *text,
                                      CellKind *kind) {
    double value;
    *kind = CELL_NUMBER;
    if (parser->format == FORMAT_PLAIN || !number_parse(text, &value) || !isfinite(value)) {
        return intern_text(parser->workbook, text);
    }
    if (parser->format == FORMAT_PERCENT) {
        return format_percentage(parser->workbook, value);
    }
    *kind = CELL_DATE;
    return intern_text(parser->workbook, format_date(parser->workbook, value).text);
}

// nullptr if the allocation fails, or the shared string's index is out of range.
static const char *resolve_cell_text(const WorksheetParser *parser, char *text, CellKind *kind) {
    Workbook *workbook = parser->workbook;
    *kind = strcmp(parser->type, "d") == 0 ? CELL_DATE : CELL_TEXT;
    if (parser->formula && (*text ? workbook->never_calculated && strcmp(text, "0") == 0
                                  : strcmp(parser->type, "str") != 0)) {
        *kind = CELL_FORMULA;
        return "=...";
    }
    if (!*text) {
        return "";
    }
    if (strcmp(parser->type, "s") == 0) {
        char *end;
        size_t index = strtoul(text, &end, 10);
        return end != text && index < workbook->string_count ? workbook->strings[index] : nullptr;
    }
    if (strcmp(parser->type, "b") == 0) {
        return strpbrk(text, "1t") ? "TRUE" : "FALSE";
    }
    return !*parser->type || *parser->type == 'n' ? format_number_cell(parser, text, kind)
                                                  : intern_text(workbook, unescape_text(text));
}

static gasurr_status end_cell(WorksheetParser *parser, char *value, gasurr_error *error) {
    Workbook *workbook = parser->workbook;
    CellKind kind;
    workbook->size.cell_bytes = strlen(value);
    const char *text = resolve_cell_text(parser, value, &kind);
    TRY(arena_check(workbook->arena, error));
    if (!text || parser->column <= parser->row.cell_count) {
        return package_report_corruption(
            &workbook->package, "a cell is out of order, or its shared string is missing", error);
    }
    if (!*text) {
        return GASURR_OK;
    }
    size_t end = parser->row.first_cell + parser->column;
    workbook->size.row_count += parser->row.cell_count == 0;
    workbook->size.column_count = parser->column;
    workbook->size.cell_count += parser->column - parser->row.cell_count;
    workbook->size.total_bytes +=
        strlen(text); // a shared string costs its readers each time it is used
    TRY(grid_check_size(parser->source, &parser->row, workbook->size, error));
    if (!RESERVE(workbook->arena, parser->cells, parser->cell_capacity, end) ||
        !RESERVE(workbook->arena, parser->kinds, parser->kind_capacity, end)) {
        return error_no_memory(error);
    }
    for (size_t i = parser->row.first_cell + parser->row.cell_count; i < end; i++) {
        parser->cells[i] = i + 1 == end ? text : "";
        parser->kinds[i] = i + 1 == end ? kind : CELL_TEXT;
    }
    parser->row.cell_count = parser->column;
    return GASURR_OK;
}

static gasurr_status on_end(void *user, const char *name, char *text, gasurr_error *error) {
    WorksheetParser *parser = user;
    if (strcmp(name, "c") == 0) {
        return end_cell(parser, text, error);
    }
    if (strcmp(name, "row") == 0 && parser->row.cell_count) {
        if (!RESERVE(parser->workbook->arena, parser->rows, parser->row_capacity,
                     parser->row_count + 1)) {
            return error_no_memory(error);
        }
        parser->rows[parser->row_count++] = parser->row;
        parser->row.first_cell += parser->row.cell_count;
        parser->row.cell_count = 0;
    }
    return GASURR_OK;
}

gasurr_status worksheet_read(Workbook *workbook, const char *part, Grid *grid,
                             gasurr_error *error) {
    WorksheetParser parser = {.workbook = workbook, .source = grid->source};
    TRY(package_visit(&workbook->package, part, (PartVisitor){on_start, on_end, &parser}, error));
    *grid = (Grid){.source = grid->source,
                   .row_count = parser.row_count,
                   .rows = parser.rows,
                   .cells = parser.cells,
                   .kinds = parser.kinds,
                   .hidden_columns = parser.hidden_columns};
    return parser.merge_count && parser.row_count
               ? grid_expand_merges(grid, parser.merges, parser.merge_count, &workbook->size,
                                    workbook->arena, error)
               : GASURR_OK;
}
