// Infers a numeric column's type, bounds and step, and rules for its text.
#include "sheet/cell_compare.h"
#include "sheet/column.h"
#include "sheet/text_rule.h"
#include "study/draft/draft.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

constexpr double MAX_STEP_COUNT = 1000; // a finer grid is only the precision of the numbers
constexpr size_t MAX_ORDINAL_LEVELS = 8;
constexpr double MIN_LOG_RATIO = 100;
constexpr size_t MAX_QUOTED_TEXTS = 5;

static int64_t compute_gcd(int64_t a, int64_t b) {
    return b ? compute_gcd(b, a % b) : llabs(a);
}

double draft_find_step(const double *values, size_t count, double origin) {
    double magnitude = fabs(origin), width = 0;
    for (size_t i = 0; i < count; i++) {
        magnitude = fmax(magnitude, fabs(values[i]));
        width = fmax(width, fabs(values[i] - origin));
    }
    for (int decimals = 0; decimals <= 15 && magnitude * pow(10, decimals) < 1e12; decimals++) {
        double scale = pow(10, decimals);
        int64_t divisor = 0;
        size_t i = 0;
        for (; i < count && cell_numbers_equal(values[i] * scale, round(values[i] * scale)); i++) {
            divisor = compute_gcd(divisor, llround(values[i] * scale) - llround(origin * scale));
        }
        if (i == count) {
            double step = (double)divisor / scale;
            return width <= MAX_STEP_COUNT * step ? step : 0;
        }
    }
    return 0;
}

void draft_infer_range(const Draft *draft, DraftColumn *column) {
    size_t count = column->level_count;
    const double *levels = column->levels;
    column->min = levels[0];
    column->max = levels[count - 1];
    column->step = draft_find_step(levels, count, column->min);
    bool fills_grid =
        column->step > 0 && round((column->max - column->min) / column->step) + 1 == (double)count;
    bool is_repeated = column->number_count >= 2 * count;
    if (count == 1) {
        warnings_add(&column->questions, "Can %s have other values? The sheet has only one.",
                     draft_quote_text(column->name, draft->arena));
    }
    if (count <= 2 || (count <= MAX_ORDINAL_LEVELS && is_repeated && !fills_grid)) {
        column->type = GASURR_ORDINAL;
        return;
    }
    column->is_log = column->min > 0 && column->max >= MIN_LOG_RATIO * column->min &&
                     levels[count / 2] < column->max / 10;
    bool is_integer = fabs(column->min) + fabs(column->max) < 1e12;
    for (size_t i = 0; i < count; i++) {
        is_integer &= levels[i] == round(levels[i]);
    }
    column->type = is_integer ? GASURR_INTEGER : GASURR_REAL;
    if (column->is_log || (is_integer && column->step == 1)) {
        column->step = 0;
    }
}

bool draft_is_undetected(const char *text) {
    static const char *const words[] = {"trace", "traces", "tr",    "nd",          "not detected",
                                        "none",  "nil",    "nr",    "no reaction", "bdl",
                                        "<LOD",  "<LOQ",   "< LOD", "< LOQ"};
    bool found = false;
    for (size_t i = 0; !found && i < COUNT_OF(words); i++) {
        found = labels_differ_in_style(text, words[i]);
    }
    return found;
}

typedef struct {
    size_t count;
    const char *list;
} QuotedList;

static void add_quoted(QuotedList *list, const char *text, Arena *arena) {
    if (list->count++ <= MAX_QUOTED_TEXTS) {
        const char *joined = arena_format(
            arena, "%s%s%s", list->count > 1 ? list->list : "", list->count > 1 ? ", " : "",
            list->count > MAX_QUOTED_TEXTS ? "..." : draft_quote_text(text, arena));
        list->list = joined ? joined : "";
    }
}

// The aliases of a number ignore letter case, so only the first spelling gets one.
static bool has_alias(const DraftColumn *column, const DraftText *text) {
    bool found = false;
    for (const DraftText *other = column->texts; !found && other < text; other++) {
        found = other->is_alias && strcasecmp(other->text, text->text) == 0;
    }
    return found;
}

void draft_infer_text_rules(const Draft *draft, DraftColumn *column) {
    Arena *arena = draft->arena;
    bool is_goal = column->role == DRAFT_GOAL;
    QuotedList zeros = {}, limits = {}, nulls = {};
    size_t count = min_size(column->text_count, MAX_DRAFT_LABELS - 1);
    for (DraftText *text = column->texts; text < column->texts + count; text++) {
        if (is_goal && text_rule_apply(&(gasurr_output){.censored = GASURR_CENSORED_HALF},
                                       text->text, &(double){})) {
            column->is_censored = true;
            add_quoted(&limits, text->text, arena);
            continue;
        }
        text->is_alias = strlen(text->text) <= MAX_DRAFT_TEXT_BYTES && !has_alias(column, text) &&
                         !(is_goal && cell_is_missing_result(text->text, true));
        if (text->is_alias && !text->value) {
            text->value = is_goal && draft_is_undetected(text->text) ? "0" : nullptr;
            add_quoted(text->value ? &zeros : &nulls, text->text, arena);
        }
    }
    const char *name = draft_quote_text(column->name, arena);
    if (zeros.count) {
        warnings_add(
            &column->questions,
            "Is %s about 0 where it says %s? If it was not measured, change that alias to null.",
            name, zeros.list);
    }
    if (limits.count) {
        warnings_add(&column->questions,
                     "How should %s be read for %s? `censored` takes zero, half or limit for a "
                     "result below a limit.",
                     limits.list, name);
    }
    if (nulls.count) {
        warnings_add(&column->questions,
                     "Which number is %s where it says %s? While its alias is null, such a row %s.",
                     name, nulls.list, is_goal ? "has no such result" : "is stored as unused");
    }
}
