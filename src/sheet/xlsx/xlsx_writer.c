#include "sheet/xlsx/xlsx_writer.h"

#include "base/number.h"
#include "base/text_stream.h"
#include "sheet/csv_writer.h"
#include "sheet/grid.h"
#include "sheet/recorded_text.h"
#include "sheet/xlsx/package.h"

#include <ctype.h>
#include <float.h>
#include <fnmatch.h>
#include <math.h>
#include <string.h>
#include <unistr.h>
#include <uniwidth.h>
#include <xlsxwriter.h>

constexpr size_t ROLE_COUNT = ROLE_PREDICTION + 1;
constexpr size_t MAX_BUFFERED_ROWS = 10'000; // rows; more are streamed
constexpr size_t MAX_TEXT_LENGTH = 32'767;   // characters, in Excel
constexpr size_t MAX_COLUMN_WIDTH = 60;      // characters; longer text wraps
constexpr size_t MAX_SPELLING_FORMATS = 150; // Excel holds about 200 custom number formats
constexpr lxw_color_t RESULT_COLOR = 0xFFF2CC;
constexpr lxw_color_t HEADER_COLOR = 0xDDE5F0;
constexpr lxw_color_t BORDER_COLOR = 0xBFBFBF;
constexpr lxw_color_t PREDICTION_COLOR = 0x666666;
constexpr uint8_t TEXT_FORMAT_ID = 49; // the built-in format @

// In characters, for the values that will be entered.
static const size_t MIN_COLUMN_WIDTHS[ROLE_COUNT] = {
    [ROLE_RESULT] = 9, [ROLE_STATUS] = 10, [ROLE_NOTE] = 28};

static lxw_format *add_format(lxw_workbook *workbook, ColumnRole role, bool header) {
    lxw_format *format = workbook_add_format(workbook);
    if (!format) {
        return nullptr;
    }
    bool numeric = role == ROLE_NUMBER || role == ROLE_RESULT || role == ROLE_PREDICTION;
    format_set_border(format, LXW_BORDER_THIN);
    format_set_border_color(format, BORDER_COLOR);
    format_set_align(format, numeric ? LXW_ALIGN_RIGHT : LXW_ALIGN_LEFT);
    format_set_align(format, LXW_ALIGN_VERTICAL_CENTER);
    format_set_indent(format, 1);
    if (header) {
        format_set_bold(format);
    }
    if (header || role == ROLE_RESULT) {
        format_set_bg_color(format, role == ROLE_RESULT ? RESULT_COLOR : HEADER_COLOR);
    }
    if (role == ROLE_PREDICTION) {
        format_set_italic(format);
        format_set_font_color(format, PREDICTION_COLOR);
    }
    if (!numeric) { // so that a label that is typed in stays text too
        format_set_num_format_index(format, TEXT_FORMAT_ID);
        format_set_text_wrap(format);
    }
    return format;
}

static double compute_column_width(const OutputTable *table, size_t c) {
    size_t width = max_size(MIN_COLUMN_WIDTHS[table->columns[c].role],
                            u8_strwidth((const uint8_t *)table->columns[c].name, "UTF-8"));
    for (size_t i = 0; i < min_size(table->row_count, MAX_BUFFERED_ROWS); i++) {
        const OutputCell *cell = &table->cells[i * table->column_count + c];
        width =
            max_size(width, cell->text ? (size_t)u8_strwidth((const uint8_t *)cell->text, "UTF-8")
                                       : min_size(strlen(number_format(cell->number).text), 11));
    }
    return 3 + 1.15 * (double)min_size(
                          width, MAX_COLUMN_WIDTH); // the unit is a digit, and capitals are wider
}

// libxlsxwriter passes text that starts with <r> into the file as markup, and _x0041_ as it is. It
// also passes U+FFFE and U+FFFF, which XML forbids.
static lxw_error put_text(lxw_worksheet *worksheet, size_t row, size_t column, const char *text,
                          lxw_format *format) {
    if (!strpbrk(text, "<_'\xEF")) {
        return worksheet_write_string(worksheet, row, column, text, format);
    }
    SCRATCH(scratch);
    TextStream stream;
    if (!text_stream_open(&stream, &scratch)) {
        return LXW_ERROR_MEMORY_MALLOC_FAILED;
    }
    fputs(csv_strip_apostrophe(text) == text ? "" : "'", stream.file);
    for (const char *c = text; *c;) {
        ucs4_t character;
        int size = u8_mbtouc(&character, (const uint8_t *)c, strnlen(c, 4));
        if (xlsx_starts_with_escape(c) || (c == text && strncmp(c, "<r>", 3) == 0) ||
            character == 0xFFFE || character == 0xFFFF) {
            fprintf(stream.file, "_x%04X_", character);
        } else {
            fwrite(c, 1, size, stream.file);
        }
        c += size;
    }
    const char *escaped = text_stream_close(&stream);
    return escaped ? worksheet_write_string(worksheet, row, column, escaped, format)
                   : LXW_ERROR_MEMORY_MALLOC_FAILED;
}

// The format of each spelling so far, such as 0.00 for 12.50.
typedef struct {
    lxw_workbook *workbook;
    size_t count;
    struct {
        NumberText code;
        lxw_format *format;
    } items[MAX_SPELLING_FORMATS];
} SpellingFormats;

// A recorded measurement must be a number, since a spreadsheet's sums skip text. Returns the format
// that shows it as typed, or nullptr if there is none.
static lxw_format *find_spelling_format(SpellingFormats *formats, OutputCell cell) {
    const char *digits = cell.text + (*cell.text == '-');
    if (isnan(cell.number) || strcspn(digits, "Ee") > DBL_DIG + 1 ||
        strlen(digits) + 1 >= sizeof(NumberText) || !recorded_text_is_measurement(cell.text) ||
        fnmatch("@(+([0-9]).+([0-9])|[0-9]?(.+([0-9]))[Ee]?([-+])+([0-9]))", digits,
                FNM_EXTMATCH) != 0) {
        return nullptr;
    }
    // In a format, E- shows only a negative exponent's sign.
    NumberText code = {"0"};
    char *end = code.text + 1;
    for (const char *c = digits + strspn(digits, "0123456789"); *c; c++) {
        *end++ = isdigit((unsigned char)*c) ? '0' : *c;
        end = stpcpy(end, isalpha((unsigned char)*c) && isdigit((unsigned char)c[1]) ? "-" : "");
    }
    size_t i = 0;
    while (i < formats->count && strcmp(formats->items[i].code.text, code.text) != 0) {
        i++;
    }
    bool is_new = i == formats->count && i < MAX_SPELLING_FORMATS;
    lxw_format *format = is_new ? add_format(formats->workbook, ROLE_RESULT, false) : nullptr;
    if (format) {
        format_set_num_format(format, code.text);
        formats->items[i].format = format;
        formats->items[formats->count++].code = code;
    }
    return i < formats->count ? formats->items[i].format : nullptr;
}

static lxw_error put_cell(lxw_worksheet *worksheet, size_t row, size_t column, OutputCell cell,
                          lxw_format *format) {
    if (cell.text) {
        return put_text(worksheet, row, column, cell.text, format);
    }
    return isnan(cell.number) ? worksheet_write_blank(worksheet, row, column, format)
                              : worksheet_write_number(worksheet, row, column, cell.number, format);
}

static lxw_error put_header(lxw_workbook *workbook, lxw_worksheet *worksheet,
                            const OutputTable *table, size_t c) {
    const OutputColumn *column = &table->columns[c];
    char states[][10] = {"pending", "done", "failed", "abandoned"};
    lxw_data_validation choice = {
        .validate = LXW_VALIDATION_TYPE_LIST,
        .value_list = (char *[]){states[0], states[1], states[2], states[3], nullptr}};
    lxw_error code = worksheet_set_column(worksheet, c, c, compute_column_width(table, c), nullptr);
    if (!code && column->role == ROLE_STATUS && table->row_count) {
        code = worksheet_data_validation_range(worksheet, 1, c, table->row_count, c, &choice);
    }
    return code ? code
                : put_text(worksheet, 0, c, column->name, add_format(workbook, column->role, true));
}

static lxw_error fill_workbook(lxw_workbook *workbook, const OutputTable *table) {
    lxw_worksheet *worksheet = workbook_add_worksheet(workbook, "trials");
    if (!worksheet) {
        return LXW_ERROR_CREATING_TMPFILE;
    }
    worksheet_freeze_panes(worksheet, 1, 1);
    worksheet_set_landscape(worksheet);
    worksheet_fit_to_pages(worksheet, 1, 0);
    lxw_error code = worksheet_repeat_rows(worksheet, 0, 0);
    lxw_format *formats[ROLE_COUNT];
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        formats[role] = add_format(workbook, (ColumnRole)role, false);
    }
    for (size_t c = 0; !code && c < table->column_count; c++) {
        code = put_header(workbook, worksheet, table, c);
    }
    SpellingFormats spellings = {.workbook = workbook};
    for (size_t i = 0; !code && i < table->row_count * table->column_count; i++) {
        size_t c = i % table->column_count;
        OutputCell cell = table->cells[i];
        ColumnRole role = table->columns[c].role;
        lxw_format *spelling =
            cell.text && role == ROLE_RESULT ? find_spelling_format(&spellings, cell) : nullptr;
        cell.text = spelling ? nullptr : cell.text;
        code = put_cell(worksheet, 1 + i / table->column_count, c, cell,
                        spelling ? spelling : formats[role]);
    }
    return code;
}

// libxlsxwriter's errors name no cell, and it truncates a column index to 16 bits.
static gasurr_status check_limits(const OutputTable *table, const char *path, gasurr_error *error) {
    if (table->row_count >= LXW_ROW_MAX || table->column_count > LXW_COL_MAX) {
        return error_invalid(error,
                             "cannot write %s: a workbook has at most %d rows and %d columns; "
                             "write a .csv file",
                             path, LXW_ROW_MAX, LXW_COL_MAX);
    }
    for (size_t i = 0; i < table->row_count * table->column_count; i++) {
        const char *text = table->cells[i].text;
        if (text && u8_mbsnlen((const uint8_t *)text, strlen(text)) > MAX_TEXT_LENGTH) {
            return error_invalid(
                error,
                "cannot write %s: cell %s has more than a workbook's %zu "
                "characters; write a .csv file",
                path,
                grid_format_cell_name(2 + i / table->column_count, i % table->column_count).text,
                MAX_TEXT_LENGTH);
        }
    }
    return GASURR_OK;
}

// libxlsxwriter does not check its writes to temporary files, and packs them even if truncated.
static gasurr_status check_written(const char *path, gasurr_error *error) {
    SCRATCH(scratch);
    Bytes file;
    Package package;
    TRY(file_read(path, MAX_SHEET_BYTES, &scratch, &file, error));
    TRY(package_open(&package, path, file, &scratch, error));
    return package_check(&package, error);
}

gasurr_status xlsx_write(const OutputTable *table, const char *path, gasurr_error *error) {
    TRY(check_limits(table, path, error));
    lxw_workbook_options options = {.constant_memory = table->row_count > MAX_BUFFERED_ROWS};
    lxw_workbook *workbook = workbook_new_opt(path, &options);
    if (!workbook) {
        return error_no_memory(error);
    }
    locale_t host = uselocale(get_c_locale()); // it prints numbers with printf
    lxw_error code = fill_workbook(workbook, table);
    lxw_error close_code = workbook_close(workbook);
    uselocale(host);
    if (code || close_code) {
        return error_failed(error, "cannot write %s: %s", path,
                            lxw_strerror(code ? code : close_code));
    }
    gasurr_status status = check_written(path, error);
    return status != GASURR_INVALID
               ? status
               : error_failed(error,
                              "cannot write %s: it does not read back. Free space in TMPDIR or "
                              "/tmp, or write a .csv file",
                              path);
}
