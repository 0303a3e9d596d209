// Parses a numeric column: decimal separators, percentages and recorded text.
#include "history/outputs.h"
#include "sheet/cell_compare.h"
#include "sheet/column.h"
#include "sheet/localized_number.h"
#include "sheet/percent.h"
#include "sheet/recorded_text.h"
#include "sheet/text_rule.h"

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

typedef struct {
    PercentContext percent;
    bool allows_blank, allows_text;
    bool has_percentage; // among the cells read so far
    Quantity quantity;
    const gasurr_output *output; // nullptr for a variable
    AliasList aliases;           // of a variable
} NumberSpec;

void column_detect_separators(const Column *column, DecimalSeparators *separators) {
    for (size_t i = 0;
         i < column->row_count && !(separators->has_point && column->grid->lacks_comma); i++) {
        const char *text = column_get_text(column, i);
        if (((separators->has_point || !strchr(text, '.')) &&
             (separators->has_comma || !strchr(text, ','))) ||
            column_get_kind(column, i) != CELL_TEXT) {
            continue; // it adds no separator
        }
        LocalizedNumber number;
        bool point = localized_number_scan(text, '.', &number);
        bool comma = localized_number_scan(text, ',', &number);
        bool is_exported = cell_matches_number(text, column_get_trial_value(column, i),
                                               QUANTITY_REAL, GASURR_PERCENT_AUTO);
        *(is_exported ? &separators->has_exported_point : &separators->has_point) |=
            point && !comma;
        separators->has_comma |= comma && !point;
    }
}

static bool is_word(const char *text, const char *word, bool ignore_case) {
    size_t length;
    text = text_trim(text, &length);
    return length == strlen(word) && (ignore_case ? strncasecmp : strncmp)(text, word, length) == 0;
}

bool cell_text_is_blank(const char *text) {
    return is_word(text, "", false) || is_word(text, "NA", false) || is_word(text, "NaN", false) ||
           is_word(text, "nan", false);
}

static bool is_missing_number(const char *text) {
    return cell_text_is_blank(text) || is_word(text, "NA", true) || is_word(text, "NaN", true);
}

bool cell_is_missing_result(const char *text, bool required) {
    return (required ? is_missing_number(text) : cell_text_is_blank(text)) ||
           is_word(text, "PENDING", required);
}

gasurr_status cell_check_calculated(CellKind kind, gasurr_error *error) {
    return kind != CELL_FORMULA
               ? GASURR_OK
               : error_invalid(error, "this formula has no stored value. Open the workbook in a "
                                      "spreadsheet, recalculate and save it, or type the value");
}

static gasurr_status check_other_text(const Column *column, size_t i, const NumberSpec *spec,
                                      gasurr_error *error) {
    const char *text = column_get_text(column, i);
    TRY(cell_check_calculated(column_get_kind(column, i), error));
    bool is_missing = spec->quantity == QUANTITY_RESULT ? cell_is_missing_result(text, true)
                                                        : is_missing_number(text);
    if (column_allows_invalid(column, i) ||
        ((spec->allows_blank || column_allows_unused(column, i)) && is_missing)) {
        if (column->texts && !is_missing) {
            column->texts[i * column->stride] = text;
        }
        return GASURR_OK;
    }
    if (column_get_kind(column, i) == CELL_DATE || cell_resembles_date(text)) {
        return error_invalid(
            error,
            "expected a number for %s, found the date %s. Format the cell as a "
            "number and type it again, with the spreadsheet's own decimal separator",
            column->name, text);
    }
    bool has_status = column->allow_invalid && spec->quantity == QUANTITY_RESULT;
    const char *rule = !*text ? ""
                       : spec->output && strpbrk(text, "<>") && !spec->output->censored
                           ? ". The output's key `censored` says how a limit is read"
                           : ". The config's `aliases` can give text a value";
    return error_invalid(error, "expected a number%s for %s, found \"%.200s\"%s%s",
                         spec->allows_blank ? " or a blank" : "", column->name, text,
                         has_status ? "; if there will be none, write failed under status" : "",
                         rule);
}

// Where a cell may lack a number, `number` is left empty.
static gasurr_status scan_cell(const Column *column, size_t i, const NumberSpec *spec,
                               DecimalSeparators separators, LocalizedNumber *number,
                               gasurr_error *error) {
    const char *text = column_get_text(column, i);

    LocalizedNumber with_comma;
    bool point = localized_number_scan(text, '.', number);
    if (point && ((separators.has_point && !separators.has_comma) ||
                  column_get_kind(column, i) == CELL_NUMBER)) {
        return GASURR_OK;
    }
    bool comma = localized_number_scan(text, ',', &with_comma);
    if (point && comma && strcmp(number->plain, with_comma.plain) != 0) {
        bool is_default_point =
            !separators.has_comma &&
            (separators.has_exported_point || !column->grid->has_ambiguous_separator) &&
            !strchr(text, ',');
        if (separators.has_point == separators.has_comma && !is_default_point) {
            return error_invalid(error,
                                 "\"%s\" may be %s or %s, and the sheet does not show which; save "
                                 "it without thousands separators, or add a 0 after the decimals",
                                 text, number->plain, with_comma.plain);
        }
        point = !separators.has_comma;
    }
    if (!point) {
        *number = comma ? with_comma : (LocalizedNumber){};
    }
    return point || comma ? GASURR_OK : check_other_text(column, i, spec, error);
}

// The spelling of a recorded cell, with a point for the sheet's decimal comma. nullptr for a cell
// that is read as any other: a blank, a percentage, a number with points between thousands, or a
// workbook's number that is not an integer.
static const char *get_recorded_text(const Column *column, size_t i, DecimalSeparators separators) {
    const char *text = column_get_text(column, i);
    CellKind kind = column_get_kind(column, i);
    if (kind == CELL_FORMULA || cell_is_missing_result(text, false) ||
        localized_number_is_percentage(text) ||
        (kind == CELL_NUMBER && text[strspn(text, "-0123456789")])) {
        return nullptr;
    }
    bool uses_comma =
        !separators.has_point && (separators.has_comma || column->grid->has_ambiguous_separator);
    if (!uses_comma || !strpbrk(text, ".,") ||
        !localized_number_scan(text, ',', &(LocalizedNumber){})) {
        return text;
    }
    char *copy = strchr(text, '.') ? nullptr : arena_strdup(column->errors->arena, text);
    if (copy) {
        *strchr(copy, ',') = '.';
    }
    return copy;
}

// A result's 50% never matches a stored 0.5 by default, since that may have been told as 0.5%.
static bool matches_trial_value(const Column *column, size_t i, const NumberSpec *spec) {
    gasurr_percent percent = spec->percent.configured;
    bool is_points = percent == GASURR_PERCENT_AUTO && spec->quantity == QUANTITY_RESULT;
    return cell_matches_number(column_get_text(column, i), column_get_trial_value(column, i),
                               spec->quantity, is_points ? GASURR_PERCENT_POINTS : percent);
}

static bool apply_text_rule(const Column *column, size_t i, const NumberSpec *spec, double *value) {
    const char *text = column_get_text(column, i);
    if (spec->output) {
        return text_rule_apply(spec->output, text, value);
    }
    const gasurr_alias *alias = text_rule_find_alias(spec->aliases, text);
    if (!alias || column->index == SIZE_MAX || column_get_kind(column, i) == CELL_FORMULA) {
        return false;
    }
    *value = alias_get_number(alias);
    return true;
}

// A limit such as <1% is as ambiguous as 1%.
static gasurr_status check_limit_percent(const Column *column, size_t i, const NumberSpec *spec,
                                         double value, gasurr_error *error) {
    const char *text = column_get_text(column, i);
    const char *ambiguity =
        strchr(text, '%') && spec->output &&
                !text_rule_find_alias((AliasList){spec->output->alias_count, spec->output->aliases},
                                      text)
            ? percent_find_ambiguity(&spec->percent, value)
            : nullptr;
    return ambiguity ? error_invalid(error,
                                     "\"%s\" is ambiguous, since %s; set `percent: points` or "
                                     "`percent: fraction` for %s in the config",
                                     text, ambiguity, column->name)
                     : GASURR_OK;
}

// Runs after read_number() has seen the whole column, and has stored each percentage as shown.
static gasurr_status scale_percent(const Column *column, size_t i, const NumberSpec *spec,
                                   DecimalSeparators separators, gasurr_error *error) {
    double *value = &column->values[i * column->stride];
    if (apply_text_rule(column, i, spec, value)) {
        return check_limit_percent(column, i, spec, *value, error);
    }
    LocalizedNumber number;
    if (!localized_number_is_percentage(column_get_text(column, i)) || isnan(*value) ||
        scan_cell(column, i, spec, separators, &number, nullptr) != GASURR_OK ||
        matches_trial_value(column, i, spec)) {
        return GASURR_OK;
    }
    const char *ambiguity = percent_find_ambiguity(&spec->percent, *value);
    if (ambiguity && !column_allows_invalid(column, i)) {
        return error_invalid(error,
                             "\"%s\" may be %s or %s, since %s; set `percent: points` or `percent: "
                             "fraction` for %s in the config",
                             column_get_text(column, i), number.plain,
                             number_format(localized_number_get_fraction(&number)).text, ambiguity,
                             column->name);
    }
    if (spec->percent.configured == GASURR_PERCENT_FRACTION ||
        percent_is_bounded_fraction(&spec->percent, *value)) {
        *value = localized_number_get_fraction(&number);
    }
    return GASURR_OK;
}

static gasurr_status read_number(const Column *column, size_t i, NumberSpec *spec,
                                 DecimalSeparators separators, gasurr_error *error) {
    const char *text = column_get_text(column, i);
    double *cell = &column->values[i * column->stride];
    if (apply_text_rule(column, i, spec, cell)) {
        spec->has_percentage |= strchr(text, '%') != nullptr;
        return GASURR_OK;
    }
    const char *recorded = spec->allows_text ? get_recorded_text(column, i, separators) : nullptr;
    if (recorded && !recorded_text_is_canonical(recorded)) {
        column->texts[i * column->stride] = recorded;
        *cell = recorded_text_get_value(recorded);
        return GASURR_OK;
    }
    *cell = matches_trial_value(column, i, spec) ? column_get_trial_value(column, i) : NAN;
    if (!isnan(*cell)) {
        return GASURR_OK;
    }
    LocalizedNumber number;
    TRY(scan_cell(column, i, spec, separators, &number, error));
    double value = *number.plain ? localized_number_get_value(&number) : NAN;
    if (isinf(value)) {
        return error_invalid(error, "expected a finite number for %s, found \"%s\"", column->name,
                             text);
    }

    *cell = value;
    PercentContext *percent = &spec->percent;
    spec->has_percentage |= number.percent;
    if (number.percent) {
        percent->has_fraction |=
            percent_is_bounded_fraction(percent, value) && !percent_find_ambiguity(percent, value);
    } else if (!column_allows_invalid(column, i)) {
        percent->plain_magnitude = fmax(percent->plain_magnitude, fabs(value));
    }
    return GASURR_OK;
}

// What read_number() does with a cell such as -12.5 where nothing is ambiguous, in half the time.
static bool read_plain_number(const Column *column, size_t i, NumberSpec *spec) {
    double *cell = &column->values[i * column->stride];
    if (!number_parse(column_get_text(column, i), cell) || !isfinite(*cell)) {
        return false;
    }
    spec->percent.plain_magnitude = fmax(spec->percent.plain_magnitude, fabs(*cell));
    return true;
}

// One measurement that is merged over several cells would count as several.
static gasurr_status check_unmerged(const Column *column, size_t i, gasurr_error *error) {
    size_t index = i * column->stride;
    if (!column->is_result ||
        grid_get_merge_origin(column->grid, column->rows[i], column->index) == MERGED_NONE ||
        column_allows_invalid(column, i) || isnan(column->values[index]) ||
        (column->texts[index] && !recorded_text_is_measurement(column->texts[index]))) {
        return GASURR_OK;
    }
    return error_invalid(error,
                         "the result %s for %s is merged over several cells; unmerge them, and "
                         "give each row its own result",
                         column_get_text(column, i), column->name);
}

static gasurr_status read_numbers(const Column *column, NumberSpec *spec,
                                  DecimalSeparators separators, gasurr_error *error) {
    bool allows_plain = separators.has_point && !separators.has_comma && !column->known &&
                        !column->allow_invalid && !spec->allows_text;
    double *plain_magnitude = &spec->percent.plain_magnitude;
    for (size_t i = 0; i < column->stored_count; i++) {
        *plain_magnitude = fmax(*plain_magnitude, fabs(column->stored[i * column->stride]));
    }
    for (size_t i = 0; i < column->row_count; i++) {
        if (!allows_plain || !read_plain_number(column, i, spec)) {
            TRY(column_add_error(column, i, read_number(column, i, spec, separators, error),
                                 error));
        }
        TRY(column_add_error(column, i, check_unmerged(column, i, error), error));
    }
    for (size_t i = 0; spec->has_percentage && i < column->row_count; i++) {
        TRY(column_add_error(column, i, scale_percent(column, i, spec, separators, error), error));
    }
    return GASURR_OK;
}

gasurr_status column_read_variable(const Column *column, const Variable *variable,
                                   DecimalSeparators separators, gasurr_error *error) {
    NumberSpec spec = {
        .percent = {.configured = variable->percent,
                    .has_bounds = true,
                    .min = variable->min,
                    .max = variable->max,
                    .limit_magnitude = fmax(fabs(variable->min), fabs(variable->max))},
        .allows_blank = column->optional,
        .aliases = variable->aliases,
        .quantity = variable->level_count ? QUANTITY_LEVEL : QUANTITY_REAL};
    TRY(read_numbers(column, &spec, separators, error));
    for (size_t i = 0; i < column->row_count; i++) {
        double *value = &column->values[i * column->stride];
        if (!isnan(*value) && cell_numbers_equal(*value, variable_snap(variable, *value))) {
            *value = variable_snap(variable, *value);
        }
    }
    return GASURR_OK;
}

gasurr_status column_read_output(const Column *column, const gasurr_output *output,
                                 DecimalSeparators separators, gasurr_error *error) {
    double limit =
        fmax(output->has_min ? fabs(output->min) : 0, output->has_max ? fabs(output->max) : 0);
    limit = fmax(limit, output->goal == GASURR_MATCH ? fabs(output->match) : 0);
    NumberSpec spec = {.percent = {.configured = output->percent, .limit_magnitude = limit},
                       .output = output,
                       .allows_blank = true,
                       .allows_text = !output_is_required(output),
                       .quantity = QUANTITY_RESULT};
    return read_numbers(column, &spec, separators, error);
}
