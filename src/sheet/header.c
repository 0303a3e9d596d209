#include "sheet/header.h"

#include "base/number.h"
#include "base/text_stream.h"
#include "sheet/localized_number.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unicase.h>

constexpr size_t MAX_TITLE_ROWS = 100;
constexpr size_t MAX_FOLDED_BYTES = 2000; // a longer cell is compared only exactly

char *text_fold(const char *text, Arena *arena) {
    // A spreadsheet that decoded an exported CSV as Latin-1 keeps the byte-order mark before
    // "trial".
    text_skip_prefix(&text, "ï»¿");
    size_t size;
    char *folded = (char *)u8_casefold((const uint8_t *)text, strlen(text) + 1, nullptr,
                                       UNINORM_NFKC, nullptr, &size);
    char *words = folded ? NEW(arena, char, size) : nullptr;
    arena->failed |= !words;
    char *end = words;
    char *rest = folded;
    for (const char *word; words && (word = strsep(&rest, " \t\r\n"));) {
        end = stpcpy(stpcpy(end, *word && end != words ? " " : ""), word);
    }
    free(folded);
    return words;
}

// The cells of a candidate header row.
typedef struct {
    size_t count;
    const char **exact, **folded;
} HeaderNames;

// False if an allocation fails. A name that is merged over several columns names only the first.
static bool fold_row(const Grid *grid, size_t row, HeaderNames *names, Arena *arena) {
    size_t count = grid->rows[row].cell_count;
    *names = (HeaderNames){count, NEW(arena, const char *, count), NEW(arena, const char *, count)};
    for (size_t i = 0; names->exact && names->folded && i < count; i++) {
        const char *text = grid_get_merge_origin(grid, row, i) == MERGED_FROM_LEFT
                               ? ""
                               : grid_get_text(grid, row, i);
        bool foldable = *text && strnlen(text, MAX_FOLDED_BYTES) < MAX_FOLDED_BYTES;
        names->exact[i] = text;
        names->folded[i] = foldable ? text_fold(text, arena) : text;
    }
    return !arena->failed;
}

static size_t find_first_column(const HeaderNames *names, const ExpectedColumn *name) {
    size_t column = SIZE_MAX;
    for (size_t i = 0; i < names->count; i++) {
        if (strcmp(names->exact[i], name->name) == 0) {
            return i;
        }
        column = column == SIZE_MAX && strcmp(names->folded[i], name->folded) == 0 ? i : column;
    }
    return column;
}

size_t header_find_column(const Grid *grid, size_t row, const ExpectedColumn *name) {
    SCRATCH(scratch);
    HeaderNames names;
    return fold_row(grid, row, &names, &scratch) ? find_first_column(&names, name) : SIZE_MAX;
}

// As fold_row(), with the aliases applied. An alias displaces a column that has its target's name.
// Of two aliases of one column, the first applies.
static bool read_names(const Grid *grid, size_t row, const ExpectedColumns *expected,
                       HeaderNames *names, Arena *arena) {
    size_t *sources = NEW(arena, size_t, expected->alias_count);
    if (!sources || !fold_row(grid, row, names, arena)) {
        return false;
    }
    for (size_t a = 0; a < expected->alias_count; a++) {
        sources[a] = find_first_column(names, &expected->aliases[a].source);
    }
    for (size_t a = 0; a < expected->alias_count; a++) {
        for (size_t i = 0; sources[a] != SIZE_MAX && i < names->count; i++) {
            if (strcmp(names->exact[i], expected->aliases[a].target.name) == 0) {
                names->exact[i] = names->folded[i] = "";
            }
        }
    }
    for (size_t a = expected->alias_count; a-- > 0;) {
        if (sources[a] != SIZE_MAX) {
            names->exact[sources[a]] = expected->aliases[a].target.name;
            names->folded[sources[a]] = expected->aliases[a].target.folded;
        }
    }
    return true;
}

static bool is_word_byte(char c) {
    return isalnum((unsigned char)c) || (unsigned char)c >= 0x80;
}

// Whether `name` starts a word of `text`. A name of fewer than 3 bytes must also end one.
static bool starts_word(const char *text, const char *name) {
    size_t length = strlen(name);
    for (const char *at = text; length && (at = strstr(at, name)); at++) {
        if ((at == text || !is_word_byte(at[-1])) && (length >= 3 || !is_word_byte(at[length]))) {
            return true;
        }
    }
    return false;
}

// Whether `a` and `b` differ only by a swap of two adjacent bytes.
static bool is_transposition(const char *a, const char *b) {
    for (; *a && *a == *b; a++) {
        b++;
    }
    return *a && *b && a[0] == b[1] && a[1] == b[0] && strcmp(a + 2, b + 2) == 0;
}

bool header_resembles(const char *cell, const char *name) {
    size_t length = max_size(strlen(cell), strlen(name));
    size_t max_distance = length >= 6 ? 2 : length >= 4;
    char first_word[32] = {};
    for (size_t i = 0; i + 1 < sizeof first_word && is_word_byte(cell[i]); i++) {
        first_word[i] = cell[i];
    }
    return starts_word(cell, name) || (strlen(first_word) >= 3 && starts_word(name, first_word)) ||
           is_transposition(cell, name) || compute_edit_distance(cell, name) <= max_distance ||
           (strlen(name) >= 5 && compute_edit_distance(first_word, name) <= 1);
}

bool header_is_prediction(const char *cell) {
    return text_skip_prefix(&cell, "predicted ") || text_skip_prefix(&cell, "± sd of ");
}

static int compare_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static size_t count_required_names(const Grid *grid, size_t row, const ExpectedColumns *expected) {
    SCRATCH(scratch);
    HeaderNames names;
    if (!read_names(grid, row, expected, &names, &scratch)) {
        return 0;
    }
    const char **folded = names.folded;
    size_t count = grid->rows[row].cell_count, found_count = 0;
    qsort(folded, count, sizeof *folded, compare_text);
    for (size_t w = 0; w < expected->count; w++) {
        found_count +=
            !expected->columns[w].optional &&
            bsearch(&expected->columns[w].folded, folded, count, sizeof *folded, compare_text);
    }
    return found_count;
}

size_t header_count_required(const ExpectedColumns *expected) {
    size_t required_count = 0;
    for (size_t w = 0; w < expected->count; w++) {
        required_count += !expected->columns[w].optional;
    }
    return required_count;
}

// The header has more text cells than a title or a row of data. The right separator or worksheet
// gives the most numbers.
static size_t guess_header(const Grid *grid, size_t *row) {
    size_t max_text_count = 0, number_count = 0;
    for (size_t i = 0; i < min_size(grid->row_count, MAX_TITLE_ROWS + 1); i++) {
        size_t text_count = 0;
        for (size_t c = 0; c < grid->rows[i].cell_count; c++) {
            const char *text = grid_get_text(grid, i, c);
            bool is_number = localized_number_is_valid(text);
            number_count += is_number;
            text_count += !is_number && *text_trim(text, &(size_t){}) &&
                          grid_get_merge_origin(grid, i, c) == MERGED_NONE;
        }
        if (text_count > max_text_count) {
            max_text_count = text_count;
            *row = i;
        }
    }
    return 1 + number_count;
}

size_t header_search(const Grid *grid, const ExpectedColumns *expected, size_t *row) {
    size_t required_count = header_count_required(expected);
    size_t max_found = 0;
    *row = 0;
    if (expected->count == 0) {
        return grid->row_count ? guess_header(grid, row) : 0;
    }
    for (size_t i = 0;
         i < min_size(grid->row_count, MAX_TITLE_ROWS + 1) && max_found < required_count; i++) {
        size_t found_count = count_required_names(grid, i, expected);
        if (found_count > max_found) {
            max_found = found_count;
            *row = i;
        }
    }
    return max_found;
}

// Names that differ only in letter case, such as Co and CO, require an exact match.
static bool has_case_variant(const ExpectedColumns *expected, const ExpectedColumn *column) {
    for (const ExpectedColumn *other = expected->columns;
         other < expected->columns + expected->count; other++) {
        if (other != column && strcmp(other->folded, column->folded) == 0) {
            return true;
        }
    }
    return false;
}

// Leaves `*column` unchanged if no cell equals `name`.
static gasurr_status find_name(const Grid *grid, size_t row, const char *const *cells,
                               const char *name, size_t *column, gasurr_error *error) {
    for (size_t i = 0; i < grid->rows[row].cell_count; i++) {
        if (strcmp(cells[i], name) != 0) {
            continue;
        }
        if (*column != SIZE_MAX) {
            error_set(error, GASURR_INVALID, "a second column is named \"%.200s\"; expected one",
                      grid_get_text(grid, row, i));
            grid_add_error_location(grid, row, i, error);
            return GASURR_INVALID;
        }
        *column = i;
    }
    return GASURR_OK;
}

static gasurr_status report_missing_column(const Grid *grid, size_t row, const char *name,
                                           gasurr_error *error) {
    error_set(error, GASURR_INVALID, "%s:%zu: expected a column named \"%s\" in the header, found",
              grid->source, grid->rows[row].line, name);
    SCRATCH(scratch);
    for (size_t i = 0; error && i < min_size(grid->rows[row].cell_count, 40); i++) {
        error_set(error, GASURR_INVALID, "%s%s \"%.80s\"", error->message, i ? "," : "",
                  text_escape(grid_get_text(grid, row, i), &scratch));
    }
    return GASURR_INVALID;
}

gasurr_status header_locate(const Grid *grid, const ExpectedColumns *expected, size_t *row,
                            size_t *columns, gasurr_error *error) {
    if (grid->row_count == 0) {
        return error_invalid(error, "%s is empty; expected a header and rows of data",
                             grid->source);
    }
    header_search(grid, expected, row);
    SCRATCH(scratch);
    HeaderNames names;
    if (!read_names(grid, *row, expected, &names, &scratch)) {
        return error_no_memory(error);
    }
    for (size_t w = 0; w < expected->count; w++) {
        const ExpectedColumn *column = &expected->columns[w];
        columns[w] = SIZE_MAX;
        TRY(find_name(grid, *row, names.exact, column->name, &columns[w], error));
        if (columns[w] == SIZE_MAX && !has_case_variant(expected, column)) {
            TRY(find_name(grid, *row, names.folded, column->folded, &columns[w], error));
        }
        if (columns[w] == SIZE_MAX && !column->optional) {
            return report_missing_column(grid, *row, column->name, error);
        }
    }
    return GASURR_OK;
}
