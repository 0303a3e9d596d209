// Collects each column's numbers and distinct texts, as `tell` will read them.
#include "sheet/cell_compare.h"
#include "sheet/column.h"
#include "sheet/localized_number.h"
#include "sheet/percent.h"
#include "study/draft/draft.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static int compare_texts(const void *a, const void *b) {
    return strcmp(((const DraftText *)a)->text, ((const DraftText *)b)->text);
}

static const char *trim_cell(const char *cell, Arena *arena) {
    size_t length;
    const char *text = text_trim(cell, &length);
    const char *copy = text[length] ? arena_format(arena, "%.*s", (int)length, text) : text;
    return copy ? copy : "";
}

const DraftText *draft_find_text(const Draft *draft, const DraftColumn *column, size_t row) {
    SCRATCH(scratch);
    DraftText key = {.text = trim_cell(draft_get_cell(draft, column, row), &scratch)};
    return bsearch(&key, column->texts, column->text_count, sizeof key, compare_texts);
}

// The length of the number in a cell such as "40 °C" or "2 h"; 0 for other text, such as 2a.
static size_t find_unit(const char *text) {
    size_t length = strspn(text, "-+0123456789.,");
    return length && fnmatch("@( [[:alpha:]]|?( )°| µ| μ)*", text + length, FNM_EXTMATCH) == 0
               ? length
               : 0;
}

// The value of a number with a unit; NaN for other text, and if the decimal separator is ambiguous.
static double parse_quantity(const char *text) {
    SCRATCH(scratch);
    const char *number = arena_format(&scratch, "%.*s", (int)find_unit(text), text);
    LocalizedNumber parsed;
    return number && localized_number_scan_unambiguous(number, &parsed)
               ? localized_number_get_value(&parsed)
               : NAN;
}

// The unit of all the column's quantities, with any leading space removed; nullptr if they have
// none or several.
static const char *find_common_unit(const DraftColumn *column) {
    const char *unit = nullptr;
    for (size_t t = 0; t < column->text_count; t++) {
        const char *text = column->texts[t].text;
        const char *own_unit =
            find_unit(text) ? text_trim(text + find_unit(text), &(size_t){}) : unit;
        if (unit && strcmp(unit, own_unit) != 0) {
            return nullptr;
        }
        unit = own_unit;
    }
    return unit;
}

// With `skips_numbers`, only the texts that are no number.
static void collect_texts(const Draft *draft, DraftColumn *column, bool skips_numbers) {
    SCRATCH(scratch);
    DraftText *texts = NEW(&scratch, DraftText, draft->row_count);
    size_t count = 0;
    for (size_t i = 0; texts && i < draft->row_count; i++) {
        const char *cell = draft_get_cell(draft, column, i);
        if (!cell_text_is_blank(cell) && !(skips_numbers && localized_number_is_valid(cell))) {
            texts[count++] =
                (DraftText){.text = trim_cell(cell, draft->arena), .count = !draft->is_remark[i]};
        }
    }
    column->text_count = 0;
    if (count) {
        qsort(texts, count, sizeof *texts, compare_texts);
    }
    for (size_t i = 0; i < count; i++) {
        if (column->text_count && compare_texts(&texts[column->text_count - 1], &texts[i]) == 0) {
            texts[column->text_count - 1].count += texts[i].count;
        } else {
            texts[column->text_count++] = texts[i];
        }
    }
    column->texts = COPY(draft->arena, texts, column->text_count);
    draft->arena->failed |= scratch.failed;
}

// A column is numeric if most of its cells are numbers, with or without one common unit.
static void classify_column(const Draft *draft, DraftColumn *column) {
    size_t number_count = 0, code_count = 0;
    for (size_t i = 0; i < draft->row_count; i++) {
        const char *cell = draft_get_cell(draft, column, i);
        if (!draft->is_remark[i]) {
            number_count += localized_number_is_valid(cell);
            code_count += cell[0] == '0' && cell[1] && !cell[strspn(cell, "0123456789")]; // 007
            column->blank_count += cell_text_is_blank(cell);
            column->date_count +=
                grid_get_kind(&draft->grid, draft->rows[i], column->index) == CELL_DATE ||
                cell_resembles_date(cell);
        }
    }
    collect_texts(draft, column, true);
    if (draft->arena->failed) {
        return;
    }
    bool has_unit = find_common_unit(column);
    for (DraftText *text = column->texts; has_unit && text < column->texts + column->text_count;
         text++) {
        double value = parse_quantity(text->text);
        text->value =
            isnan(value) ? nullptr : arena_strdup(draft->arena, number_format(value).text);
        number_count += text->value ? text->count : 0;
    }
    column->is_numeric =
        column->role == DRAFT_GOAL ||
        (!code_count && 2 * number_count > draft->data_count - column->blank_count);
    if (!column->is_numeric) {
        collect_texts(draft, column, false);
    }
}

// Percentages beside plain fractions are fractions. Otherwise they are read as shown.
static void choose_percent(const Draft *draft, DraftColumn *column) {
    double max_plain = 0, max_percentage = -1;
    for (size_t i = 0; i < draft->row_count; i++) {
        const char *cell = draft_get_cell(draft, column, i);
        double *max = strchr(cell, '%') || localized_number_is_percentage(cell) ? &max_percentage
                                                                                : &max_plain;
        *max = fmax(*max, isnan(column->values[i]) ? 0 : fabs(column->values[i]));
    }
    if (max_percentage >= 0) {
        bool is_fraction = max_plain > 0 && max_plain <= MAX_FRACTION &&
                           max_percentage > SCALE_MISMATCH * max_plain;
        column->percent = is_fraction ? GASURR_PERCENT_FRACTION : GASURR_PERCENT_POINTS;
    }
    if (max_percentage >= 0 && max_plain > 0 && max_plain <= MAX_FRACTION) {
        warnings_add(&column->questions,
                     "Are the plain numbers of %s fractions? Other cells have a %% sign. `percent: "
                     "fraction` reads 50%% as 0.5, and `percent: points` as 50.",
                     draft_quote_text(column->name, draft->arena));
    }
}

void draft_update_levels(const Draft *draft, DraftColumn *column) {
    double *levels = column->levels;
    column->number_count = column->level_count = 0;
    for (size_t i = 0; i < draft->row_count; i++) {
        if (!isnan(column->values[i])) {
            levels[column->number_count++] = column->values[i] + 0.0; // -0 becomes 0
        }
    }
    qsort(levels, column->number_count, sizeof *levels, compare_numbers);
    for (size_t i = 0; i < column->number_count; i++) {
        if (i == 0 || levels[i] != levels[column->level_count - 1]) {
            levels[column->level_count++] = levels[i];
        }
    }
}

static Column make_column(const Draft *draft, const DraftColumn *column) {
    return (Column){.grid = &draft->grid,
                    .name = column->name,
                    .index = column->index,
                    .row_count = draft->row_count,
                    .rows = draft->rows,
                    .values = column->values,
                    .stride = 1};
}

static gasurr_status read_values(const Draft *draft, DraftColumn *column,
                                 DecimalSeparators separators, gasurr_error *error) {
    SCRATCH(scratch);
    bool *allow_invalid = NEW(&scratch, bool, draft->row_count);
    TRY(arena_check(&scratch, error));
    memset(allow_invalid, true, draft->row_count);
    CellErrors errors = {.arena = &scratch};
    Column reader = make_column(draft, column);
    reader.errors = &errors;
    reader.allow_invalid = allow_invalid;
    gasurr_output spec = {.goal = GASURR_MAXIMIZE,
                          .percent = column->percent ? column->percent : GASURR_PERCENT_POINTS};
    TRY(column_read_output(&reader, &spec, separators, error));
    column->first_error =
        errors.item_count ? arena_strdup(draft->arena, errors.items[0].text) : nullptr;
    for (size_t i = 0; i < draft->row_count; i++) {
        const DraftText *text =
            isnan(column->values[i]) ? draft_find_text(draft, column, i) : nullptr;
        column->values[i] = draft->is_remark[i]   ? NAN
                            : text && text->value ? parse_quantity(text->text)
                                                  : column->values[i];
    }
    return GASURR_OK;
}

gasurr_status draft_profile_columns(Draft *draft, gasurr_error *error) {
    DecimalSeparators separators = {};
    FOR_EACH_COLUMN(column, draft) {
        classify_column(draft, column);
        if (column->is_numeric) {
            Column reader = make_column(draft, column);
            column_detect_separators(&reader, &separators);
            column->values = NEW(draft->arena, double, draft->row_count);
            column->levels = NEW(draft->arena, double, draft->row_count);
        }
        TRY(arena_check(draft->arena, error));
    }
    FOR_EACH_COLUMN(column, draft) {
        if (column->is_numeric) {
            TRY(read_values(draft, column, separators, error));
            choose_percent(draft, column);
            TRY(column->percent == GASURR_PERCENT_FRACTION
                    ? read_values(draft, column, separators, error)
                    : GASURR_OK);
            draft_update_levels(draft, column);
        }
    }
    return arena_check(draft->arena, error);
}
