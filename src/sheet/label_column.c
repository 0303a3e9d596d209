// Parses a column of labels, undoing a spreadsheet's reformatting: 007 becomes 7, true TRUE.
#include "sheet/cell_compare.h"
#include "sheet/column.h"
#include "sheet/localized_number.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// A suggestion costs a pass over all labels, so it is omitted once there are many errors.
constexpr size_t MAX_LABEL_COMPARISONS = 200'000;
constexpr size_t MAX_SIMILARITY_COMPARISONS = 20'000'000;

typedef struct {
    const char *text, *normalized;
    size_t index;         // of the label or of an alias's value; SIZE_MAX for an alias of null
    double number;        // NaN unless a spreadsheet parses the label as a number
    bool is_noncanonical; // a spreadsheet would format that number differently
} Label;

typedef struct {
    size_t count;
    Label *items, *sorted_by_normalized, *sorted_by_number; // `items` is sorted by text
    const Variable *variable;
    bool skip_others;
    size_t comparison_count;    // by find_similar_label()
    bool has_original_spelling; // the column has a noncanonical label, so it was not reformatted
} LabelIndex;

static int compare_text(const void *a, const void *b) {
    return strcmp(((const Label *)a)->text, ((const Label *)b)->text);
}

static int compare_ignoring_case(const void *a, const void *b) {
    return strcasecmp(((const Label *)a)->normalized, ((const Label *)b)->normalized);
}

// Refines compare_ignoring_case(), so one sorted array serves both.
static int compare_normalized(const void *a, const void *b) {
    int order = compare_ignoring_case(a, b);
    return order ? order : strcmp(((const Label *)a)->normalized, ((const Label *)b)->normalized);
}

// Non-numeric labels sort last.
static int compare_values(const void *a, const void *b) {
    double first = ((const Label *)a)->number, second = ((const Label *)b)->number;
    return isnan(first) || isnan(second) ? !!isnan(first) - !!isnan(second)
                                         : compare_numbers(&first, &second);
}

static const Label *find_exact(const LabelIndex *labels, const char *text) {
    return bsearch(&(Label){.text = text}, labels->items, labels->count, sizeof(Label),
                   compare_text);
}

static double parse_number(const char *text, char separator) {
    LocalizedNumber numeral;
    return localized_number_scan(text, separator, &numeral) && !numeral.percent
               ? localized_number_get_value(&numeral)
               : NAN;
}

static void add_candidate(const Label *label, const Label *candidates[2]) {
    if (!candidates[0] || (!candidates[1] && candidates[0]->index != label->index)) {
        candidates[candidates[0] ? 1 : 0] = label;
    }
}

// Adds a label that equals the key in this order, and its neighbours if they do too.
static void add_equal_labels(const Label *key, const Label *sorted, size_t count,
                             comparison_fn_t order, const Label *candidates[2]) {
    const Label *found = bsearch(key, sorted, count, sizeof(Label), order);
    if (!found) {
        return;
    }
    for (const Label *label = found - (found > sorted); label <= found + 1; label++) {
        if (label < sorted + count && order(key, label) == 0) {
            add_candidate(label, candidates);
        }
    }
}

// Finds up to two labels that the cell may denote.
static gasurr_status find_candidates(const LabelIndex *labels, const char *text,
                                     const Label *candidates[2], gasurr_error *error) {
    const Label *exact = find_exact(labels, text);
    candidates[0] = exact;
    candidates[1] = nullptr;
    if (exact && (isnan(exact->number) || labels->has_original_spelling)) {
        return GASURR_OK;
    }
    for (const char *separator = exact ? "." : ".,"; *separator; separator++) {
        Label key = {.number = parse_number(text, *separator)};
        add_equal_labels(&key, labels->sorted_by_number, isnan(key.number) ? 0 : labels->count,
                         compare_values, candidates);
    }
    if (exact) {
        return GASURR_OK;
    }
    SCRATCH(scratch);
    Label key = {.normalized = text_normalize(text, &scratch)};
    TRY(arena_check(&scratch, error));
    add_equal_labels(&key, labels->sorted_by_normalized, labels->count, compare_normalized,
                     candidates);
    for (size_t i = 0; strchr(text, '%') && i < labels->count; i++) {
        const Label *label = &labels->items[i];
        if (strchr(label->text, '%') && cell_matches_label(text, label->text)) {
            add_candidate(label, candidates);
        }
    }
    return GASURR_OK;
}

// `i` counts through the labels, then the aliases.
static Label get_spelling(const Variable *variable, size_t i) {
    if (i < variable->level_count) {
        return (Label){.text = variable->labels[i], .index = i};
    }
    const char *text = variable->aliases.items[i - variable->level_count].text;
    double level;
    bool has_value = variable_parse(variable, text, &level, nullptr) == GASURR_OK;
    return (Label){.text = text, .index = has_value ? (size_t)level : SIZE_MAX};
}

static gasurr_status build_index(LabelIndex *labels, const Column *column, Arena *arena,
                                 gasurr_error *error) {
    bool has_noncanonical = false;
    for (size_t i = 0; i < labels->count; i++) {
        Label spelling = get_spelling(labels->variable, i);
        const char *text = spelling.text;
        double number = parse_number(text, '.');
        bool is_noncanonical = !isnan(number) && strcmp(number_format(number).text, text) != 0;
        labels->items[i] =
            (Label){text, text_normalize(text, arena), spelling.index, number, is_noncanonical};
        has_noncanonical |= is_noncanonical;
    }
    labels->sorted_by_normalized = COPY(arena, labels->items, labels->count);
    labels->sorted_by_number = COPY(arena, labels->items, labels->count);
    TRY(arena_check(arena, error));
    qsort(labels->items, labels->count, sizeof(Label), compare_text);
    qsort(labels->sorted_by_normalized, labels->count, sizeof(Label), compare_normalized);
    qsort(labels->sorted_by_number, labels->count, sizeof(Label), compare_values);
    labels->has_original_spelling = !has_noncanonical;
    for (size_t i = 0; !labels->has_original_spelling && i < column->row_count; i++) {
        const Label *label = find_exact(labels, column_get_text(column, i));
        labels->has_original_spelling = label && label->is_noncanonical;
    }
    return GASURR_OK;
}

// No spreadsheet turns 1 into 1.0, so where both are labels, that cell was typed.
static bool matches_trial_value(const LabelIndex *labels, const char *text, double trial_value) {
    if (isnan(trial_value)) {
        return false;
    }
    const Label *exact = find_exact(labels, text);
    if (exact &&
        ((double)exact->index == trial_value || exact->is_noncanonical || isnan(exact->number))) {
        return (double)exact->index == trial_value;
    }
    return cell_matches_label(text, labels->variable->labels[(size_t)trial_value]);
}

static bool is_date(const Column *column, size_t i) {
    return column_get_kind(column, i) == CELL_DATE ||
           cell_resembles_date(column_get_text(column, i));
}

// Such a cell is more likely a misspelt label than one that the config leaves out.
static bool differs_only_in_case(const LabelIndex *labels, const char *text) {
    return bsearch(&(Label){.normalized = text}, labels->sorted_by_normalized, labels->count,
                   sizeof(Label), compare_ignoring_case);
}

// A label or alias of which `text` may be a misspelling, or nullptr.
static const Label *find_similar_label(LabelIndex *labels, const char *text) {
    for (size_t i = 0; i < labels->count && labels->comparison_count++ < MAX_SIMILARITY_COMPARISONS;
         i++) {
        if (labels->items[i].index != SIZE_MAX && labels_are_similar(text, labels->items[i].text)) {
            return &labels->items[i];
        }
    }
    return nullptr;
}

static gasurr_status check_retired_label(LabelIndex *labels, const char *cell,
                                         gasurr_error *error) {
    const Label *similar = find_similar_label(labels, cell);
    if (!similar) {
        return GASURR_OK;
    }
    const char *label = labels->variable->labels[similar->index];
    return error_invalid(
        error,
        "unknown label \"%.200s\"; did you mean \"%.200s\"? Correct it, or add it to the `aliases` "
        "of %s: with that label as its value, or with null to store the row as unused",
        cell, label, labels->variable->name);
}

static gasurr_status report_unknown_label(LabelIndex *labels, const Column *column, size_t i,
                                          gasurr_error *error) {
    const Variable *variable = labels->variable;
    const char *text = column_get_text(column, i);
    TRY(cell_check_calculated(column_get_kind(column, i), error));
    if (!*text) {
        return error_invalid(error, "expected a label for %s, found a blank", variable->name);
    }
    if (labels->skip_others && column_get_kind(column, i) != CELL_DATE &&
        !(column->errors && differs_only_in_case(labels, text))) {
        return GASURR_OK;
    }
    if (is_date(column, i)) {
        return error_invalid(error,
                             "expected a label for %s, found the date %s, which a spreadsheet may "
                             "have made of one. Format the column as text and type the label "
                             "again; an xlsx sheet from `ask` keeps labels as text",
                             variable->name, text);
    }
    if (column_allows_unused(column, i)) {
        return check_retired_label(labels, text, error);
    }
    bool skip_suggestion =
        column->errors && column->errors->count * labels->count > MAX_LABEL_COMPARISONS;
    return error_unknown(error, "label", text, variable->labels,
                         skip_suggestion ? 0 : variable->level_count);
}

static gasurr_status read_label(LabelIndex *labels, const Column *column, size_t i,
                                gasurr_error *error) {
    const char *text = column_get_text(column, i);
    double *value = &column->values[i * column->stride];
    *value = matches_trial_value(labels, text, column_get_trial_value(column, i))
                 ? column_get_trial_value(column, i)
                 : NAN;
    if (!isnan(*value) || column_allows_invalid(column, i) || column->index == SIZE_MAX) {
        return GASURR_OK;
    }
    const Label *candidates[2];
    TRY(find_candidates(labels, text, candidates, error));
    if (candidates[1]) {
        return error_invalid(error,
                             "\"%s\" may be the label \"%s\" or \"%s\" of %s; keep the column as "
                             "text in the spreadsheet, or rename one label",
                             text, candidates[0]->text, candidates[1]->text, column->name);
    }
    // A spreadsheet may have converted the label 1/2 to a date that is also a label.
    double trial_value = column_get_trial_value(column, i);
    bool became_date = !isnan(trial_value) && is_date(column, i) &&
                       !cell_resembles_date(labels->variable->labels[(size_t)trial_value]);
    if (candidates[0] && candidates[0]->index == SIZE_MAX) {
        *value = -1;
        return labels->skip_others || column_allows_unused(column, i)
                   ? GASURR_OK
                   : error_invalid(error, "\"%.200s\" is no label of %s, since its alias is null",
                                   text, column->name);
    }
    if (candidates[0] && !became_date) {
        *value = (double)candidates[0]->index;
    } else if (column_get_kind(column, i) == CELL_FORMULA ||
               !(column->optional || column_allows_unused(column, i)) ||
               !cell_text_is_blank(text)) {
        TRY(report_unknown_label(labels, column, i, error));
        *value = -1;
    }
    return GASURR_OK;
}

static gasurr_status read_permutation(const Column *column, const Variable *variable, size_t i,
                                      gasurr_error *error) {
    const char *text = column_get_text(column, i);
    double *value = &column->values[i * column->stride];
    *value = NAN;
    if (column_allows_invalid(column, i) ||
        ((column->optional || column_allows_unused(column, i)) && cell_text_is_blank(text))) {
        return GASURR_OK;
    }
    TRY(cell_check_calculated(column_get_kind(column, i), error));
    return variable_parse(variable, text, value, error);
}

gasurr_status column_read_labels(const Column *column, const Variable *variable, bool skip_others,
                                 gasurr_error *error) {
    if (variable->item_count) {
        for (size_t i = 0; i < column->row_count; i++) {
            TRY(column_add_error(column, i, read_permutation(column, variable, i, error), error));
        }
        return GASURR_OK;
    }
    SCRATCH(scratch);
    size_t count = variable->level_count + variable->aliases.count;
    LabelIndex labels = {.count = count,
                         .items = NEW(&scratch, Label, count),
                         .variable = variable,
                         .skip_others = skip_others};
    TRY(arena_check(&scratch, error));
    TRY(build_index(&labels, column, &scratch, error));
    for (size_t i = 0; i < column->row_count; i++) {
        TRY(column_add_error(column, i, read_label(&labels, column, i, error), error));
    }
    return GASURR_OK;
}
