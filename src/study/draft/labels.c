// Merges the spellings of one label, and asks about labels that may be misspelt.
#include "base/number_format.h"
#include "sheet/cell_compare.h"
#include "sheet/localized_number.h"
#include "study/draft/draft.h"

#include <string.h>

constexpr size_t MAX_LABEL_QUESTIONS = 20; // of one variable

// Letter case and hyphens are significant in Co and CO, and in formulas and SMILES.
static bool is_safe_to_merge(const char *a, const char *b) {
    static const char formula_bytes[] = "0123456789()[]=#";
    return strlen(a) >= 3 && strlen(b) >= 3 && !strpbrk(a, formula_bytes) &&
           labels_differ_in_style(a, b);
}

static bool is_unknown_value(const char *text) {
    return strcasecmp(text, "n/a") == 0 || strcmp(text, "?") == 0 ||
           (*text == '#' && strpbrk(text, "!?/"));
}

// The commonest spelling becomes the label; of equally common ones, the first.
static size_t find_main_spelling(const DraftColumn *column, const char *const *normalized,
                                 size_t t) {
    size_t main = t;
    for (size_t other = 0; other < column->text_count; other++) {
        size_t count = column->texts[other].count, main_count = column->texts[main].count;
        if ((count > main_count || (count == main_count && other < main)) &&
            !column->texts[other].is_alias &&
            (strcmp(normalized[t], normalized[other]) == 0 ||
             is_safe_to_merge(normalized[t], normalized[other]))) {
            main = other;
        }
    }
    return main;
}

static void ask_about_pair(const Draft *draft, DraftColumn *column, const DraftText *rare,
                           const DraftText *common) {
    if (column->questions.count < MAX_LABEL_QUESTIONS) {
        warnings_add(&column->questions, "Is %s (%zu row%s) the same as %s (%zu)? %s",
                     draft_quote_text(rare->text, draft->arena), rare->count,
                     get_plural_suffix(rare->count), draft_quote_text(common->text, draft->arena),
                     common->count,
                     rare->is_alias ? "An alias merges them; if they differ, move it to `values`."
                                    : "If so, move it from `values` to `aliases`.");
    }
}

static void ask_about_similar_labels(const Draft *draft, DraftColumn *column,
                                     const char *const *normalized) {
    for (size_t a = 0; a < column->text_count; a++) {
        for (size_t b = 0; b < a; b++) {
            const DraftText *first = &column->texts[a], *second = &column->texts[b];
            if (!first->is_alias && !second->is_alias &&
                labels_are_similar(normalized[a], normalized[b])) {
                bool is_rarer = first->count <= second->count;
                ask_about_pair(draft, column, is_rarer ? first : second, is_rarer ? second : first);
            }
        }
    }
}

// Such as accounting's (0.5) for -0.5, in more than half of the rows.
static void ask_about_numbers(const Draft *draft, DraftColumn *column) {
    const DraftText *number = nullptr, *other = nullptr;
    for (const DraftText *text = column->texts; text < column->texts + column->text_count; text++) {
        if (!text->is_alias) {
            *(localized_number_is_valid(text->text) ? &number : &other) = text;
        }
    }
    if (number && other) {
        warnings_add(
            &column->questions,
            "Is %s a number? It has %s, but too much text such as %s, so each value is a label.",
            draft_quote_text(column->name, draft->arena),
            draft_quote_text(number->text, draft->arena),
            draft_quote_text(other->text, draft->arena));
    }
}

void draft_merge_labels(const Draft *draft, DraftColumn *column) {
    SCRATCH(scratch);
    const char **normalized = NEW(&scratch, const char *, column->text_count);
    for (size_t t = 0; normalized && t < column->text_count; t++) {
        DraftText *text = &column->texts[t];
        normalized[t] = text_normalize(text->text, &scratch);
        text->is_alias = !text->count || is_unknown_value(text->text);
    }
    draft->arena->failed |= scratch.failed;
    if (scratch.failed) {
        return;
    }
    column->type = GASURR_CATEGORICAL;
    size_t label_count = 0;
    for (size_t t = 0; t < column->text_count; t++) {
        DraftText *text = &column->texts[t];
        const DraftText *main =
            text->is_alias ? text : &column->texts[find_main_spelling(column, normalized, t)];
        if (main != text) {
            text->is_alias = true;
            text->value = main->text;
            ask_about_pair(draft, column, text, main);
        }
        label_count += !text->is_alias;
    }
    ask_about_similar_labels(draft, column, normalized);
    ask_about_numbers(draft, column);
    if (label_count == 1) {
        warnings_add(&column->questions, "Can %s have other labels? The sheet has only one.",
                     draft_quote_text(column->name, draft->arena));
    }
}
