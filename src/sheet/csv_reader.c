#include "sheet/csv_reader.h"

#include "base/caller.h"
#include "base/number.h"
#include "sheet/csv_writer.h"

#include <csv.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>
#include <unistr.h>

constexpr size_t SAMPLE_BYTES = 1 << 18; // covers the title rows and the header

constexpr unsigned char LENIENT = CSV_REPALL_NL | CSV_APPEND_NULL;
constexpr unsigned char STRICT = LENIENT | CSV_STRICT | CSV_STRICT_FINI;

// Counts CR, LF and CRLF alike.
static size_t count_newlines(const char *text, size_t size) {
    size_t count = 0;
    for (size_t i = 0; i < size; i++) {
        count += text[i] == '\r' || (text[i] == '\n' && (i == 0 || text[i - 1] != '\r'));
    }
    return count;
}

static gasurr_status decode_text(Bytes file, const char *source, const char *encoding, Arena *arena,
                                 Bytes *text, gasurr_error *error) {
    size_t capacity = 4 * file.size; // untouched pages cost nothing
    text->data = NEW(arena, char, capacity + 1);
    TRY(arena_check(arena, error));
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return error_invalid(error, "unknown encoding \"%.80s\"; expected a name from iconv -l",
                             encoding);
    }
    char *end = text->data;
    iconv(converter, &file.data, &file.size, &end, &capacity);
    iconv_close(converter);
    text->size = strlen(text->data);
    if (file.size > 0 || text->data + text->size != end) {
        return error_invalid(
            error,
            "%s:%zu: this is not %s text. Save the sheet as \"CSV UTF-8\" or xlsx, or "
            "name its encoding, such as windows-1252 or UTF-16, with %s "
            "(for a table objective, the key encoding)",
            source, 1 + count_newlines(text->data, text->size), encoding,
            caller_get_option_name(CALLER_ENCODING));
    }
    return GASURR_OK;
}

// Receives libcsv's cells and row ends.
typedef struct {
    const char *source;
    gasurr_status status; // after an error, further callbacks are ignored
    gasurr_error *error;
    Arena *arena;
    char *text_cursor;
    const char **cells;
    size_t cell_count, cell_capacity;
    Row *rows;
    size_t row_count, row_capacity;
    Row row; // the current row
    size_t line;
    bool has_text, after_return;
    bool has_comma; // in any cell
} GridBuilder;

static void on_cell(void *data, size_t size, void *user) {
    GridBuilder *builder = user;
    if (builder->status == GASURR_OK) {
        GridSize new_size = {.row_count = builder->row_count + (size > 0),
                             .column_count = builder->row.cell_count + 1,
                             .cell_count = builder->cell_count + 1,
                             .cell_bytes = size};
        builder->status = grid_check_size(builder->source, &builder->row, new_size, builder->error);
    }
    if (builder->status != GASURR_OK ||
        !RESERVE(builder->arena, builder->cells, builder->cell_capacity, builder->cell_count + 1)) {
        return;
    }
    char *text = builder->text_cursor;
    builder->text_cursor = stpcpy(text, data) + 1;
    builder->cells[builder->cell_count++] = csv_strip_apostrophe(text);
    builder->row.cell_count++;
    if (text[strcspn(text, "\r\n,")]) {
        builder->line += count_newlines(text, size);
        builder->has_comma |= strchr(text, ',') != nullptr;
    }
    builder->has_text |= size > 0;
    builder->after_return = false;
}

static void on_row_end(int ending, void *user) {
    GridBuilder *builder = user;
    bool is_crlf_tail = ending == '\n' && builder->after_return;
    builder->after_return = ending == '\r';
    if (is_crlf_tail) {
        return;
    }
    if (builder->has_text &&
        RESERVE(builder->arena, builder->rows, builder->row_capacity, builder->row_count + 1)) {
        builder->rows[builder->row_count++] = builder->row;
    } else {
        builder->cell_count = builder->row.first_cell;
    }
    builder->has_text = false;
    builder->row = (Row){.first_cell = builder->cell_count,
                         .number = builder->row.number + 1,
                         .line = ++builder->line};
}

static gasurr_status report_unclosed_quote(const GridBuilder *builder) {
    return error_invalid(builder->error,
                         "%s:%zu: cell %s opens a quote that does not close at its end; put the "
                         "whole cell in quotes, and double those inside it",
                         builder->source, builder->line,
                         grid_format_cell_name(builder->row.number, builder->row.cell_count).text);
}

// A quote inside an unquoted cell, as in 5" pipe, is text. Only that is accepted: after `"good"
// run`, libcsv's lenient mode would consume rows up to the next quote.
static gasurr_status feed_parser(struct csv_parser *parser, Bytes text, GridBuilder *builder) {
    for (size_t at = 0; at < text.size;) {
        size_t size = min_size(text.size - at, SAMPLE_BYTES);
        size_t consumed = csv_parse(parser, text.data + at, size, on_cell, on_row_end, builder);
        TRY(builder->status);
        at += consumed;
        if (consumed == size) {
            continue;
        }
        if (csv_error(parser) != CSV_EPARSE) {
            return error_no_memory(builder->error);
        }
        if (text.data[at] != '"') {
            return report_unclosed_quote(builder);
        }
        csv_set_opts(parser, LENIENT);
        at += csv_parse(parser, text.data + at, 1, on_cell, on_row_end, builder);
        csv_set_opts(parser, STRICT);
    }
    return csv_fini(parser, on_cell, on_row_end, builder) == 0 ? builder->status
                                                               : report_unclosed_quote(builder);
}

// The cells overwrite the part of `text` that has been parsed, and the byte after its end. After an
// error, the grid holds the rows that were parsed.
static gasurr_status split_cells(Grid *grid, Bytes text, char separator, Arena *arena,
                                 gasurr_error *error) {
    GridBuilder builder = {.source = grid->source,
                           .error = error,
                           .arena = arena,
                           .text_cursor = text.data,
                           .row = {.number = 1, .line = 1},
                           .line = 1};
    struct csv_parser parser;
    if (!text.data || csv_init(&parser, STRICT) != 0) {
        return error_no_memory(error);
    }
    csv_set_delim(&parser, separator);
    csv_set_blk_size(&parser, text.size + 2);
    gasurr_status status = feed_parser(&parser, text, &builder);
    csv_free(&parser);
    on_row_end(EOF, &builder); // an error leaves a row unterminated
    *grid = (Grid){.source = grid->source,
                   .row_count = builder.row_count,
                   .rows = builder.rows,
                   .cells = builder.cells,
                   .has_ambiguous_separator = separator == ';',
                   .lacks_comma = !builder.has_comma};
    TRY(arena_check(arena, error));
    return status;
}

// With one column every separator matches. The comma is tried last, since it may be decimal.
static char choose_separator(Bytes text, const ExpectedColumns *expected) {
    text.size = min_size(text.size, SAMPLE_BYTES);
    char best = '\t';
    size_t best_score = 0;
    for (const char *separator = "\t;,"; *separator; separator++) {
        SCRATCH(scratch);
        Grid sample = {.source = ""};
        size_t row = 0;
        split_cells(&sample, (Bytes){COPY(&scratch, text.data, text.size + 1), text.size},
                    *separator, &scratch, nullptr);
        size_t found = header_search(&sample, expected, &row);
        size_t score =
            sample.row_count ? found * (MAX_SHEET_COLUMNS + 1) + sample.rows[row].cell_count : 0;
        if (score > best_score) {
            best = *separator;
            best_score = score;
        }
    }
    return best;
}

gasurr_status csv_read(Grid *grid, Bytes file, const char *encoding,
                       const ExpectedColumns *expected, Arena *arena, gasurr_error *error) {
    Bytes text = file;
    if (encoding || strlen(file.data) < file.size ||
        u8_check((const uint8_t *)file.data, file.size)) {
        TRY(decode_text(file, grid->source, encoding ? encoding : "UTF-8", arena, &text, error));
    }
    size_t bom_size = strlen(BYTE_ORDER_MARK);
    if (strncmp(text.data, BYTE_ORDER_MARK, bom_size) == 0) {
        text = (Bytes){text.data + bom_size, text.size - bom_size};
    }
    return split_cells(grid, text, choose_separator(text, expected), arena, error);
}
