#include "space/permutation_text.h"

#include "base/names.h"
#include "base/number.h"
#include "base/text_stream.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

constexpr char WHITESPACE[] = " \t\r\n";
constexpr size_t MAX_TEXT_BYTES = 32'000; // so that it fits a cell of a workbook

// In order of preference. Text is split at every delimiter that no label contains.
static const struct {
    const char *delimiters, *separator;
} SEPARATORS[] = {{WHITESPACE, " "}, {",", ", "}, {";", "; "}, {"|", " | "}, {">", " > "}};

// The index of the first usable separator from `index` on, or their count.
static size_t find_separator(LabelList labels, size_t index) {
    for (size_t i = 0; index < COUNT_OF(SEPARATORS) && i < labels.count; i++) {
        if (strpbrk(labels.items[i], SEPARATORS[index].delimiters)) {
            return find_separator(labels, index + 1);
        }
    }
    return index;
}

gasurr_status permutation_check_labels(LabelList labels, gasurr_error *error) {
    if (labels.count > GASURR_MAX_PERMUTATION_ITEMS) {
        return error_invalid(error, "`values` has %zu items; a permutation has at most %d",
                             labels.count, GASURR_MAX_PERMUTATION_ITEMS);
    }
    size_t size = 0;
    for (size_t i = 0; i < labels.count; i++) {
        const char *label = labels.items[i];
        size += strlen(label) + strlen(" | ");
        if (strchr(WHITESPACE, *label) || strchr(WHITESPACE, label[strlen(label) - 1])) {
            return error_invalid(error, "the label \"%.200s\" starts or ends with whitespace",
                                 label);
        }
    }
    if (size > MAX_TEXT_BYTES) {
        return error_invalid(error, "the labels take %zu bytes together; expected at most %zu",
                             size, MAX_TEXT_BYTES);
    }
    return find_separator(labels, 0) < COUNT_OF(SEPARATORS)
               ? GASURR_OK
               : error_invalid(error, "the labels contain whitespace and each of , ; | >; expected "
                                      "one of those to be unused, to separate them in a cell");
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(a, b);
}

static const char *intern_text(const char *text) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static void *tree;
    char *copy = text ? strdup(text) : nullptr;
    pthread_mutex_lock(&mutex);
    const char *const *node = copy ? tsearch(copy, &tree, compare_strings) : nullptr;
    const char *interned = node ? *node : "";
    pthread_mutex_unlock(&mutex);
    if (interned != copy) {
        free(copy);
    }
    return interned;
}

const char *permutation_join_labels(LabelList ordered) {
    SCRATCH(scratch);
    TextStream text;
    if (!text_stream_open(&text, &scratch)) {
        return "";
    }
    size_t index = min_size(find_separator(ordered, 0), COUNT_OF(SEPARATORS) - 1);
    for (size_t i = 0; i < ordered.count; i++) {
        fprintf(text.file, "%s%s", i ? SEPARATORS[index].separator : "", ordered.items[i]);
    }
    return intern_text(text_stream_close(&text));
}

const char *permutation_format(LabelList labels, double code) {
    Permutation permutation = permutation_decode(labels.count, code);
    const char *ordered[GASURR_MAX_PERMUTATION_ITEMS] = {};
    for (size_t i = 0; i < labels.count; i++) {
        ordered[i] = labels.items[permutation.items[i]];
    }
    return permutation_join_labels((LabelList){labels.count, ordered});
}

const char *gasurr_permutation_format(const gasurr_variable *variable, double code) {
    size_t order[GASURR_MAX_PERMUTATION_ITEMS];
    return gasurr_permutation_decode(variable->count, code, order, nullptr) == GASURR_OK
               ? permutation_format((LabelList){variable->count, variable->labels}, code)
               : "";
}

gasurr_status permutation_read_labels(LabelList labels, LabelList ordered, double *code,
                                      gasurr_error *error) {
    size_t order[GASURR_MAX_PERMUTATION_ITEMS];
    bool is_used[GASURR_MAX_PERMUTATION_ITEMS] = {};
    for (size_t i = 0; i < ordered.count; i++) {
        size_t index;
        TRY(names_find("label", labels.items, labels.count, ordered.items[i], &index, error));
        if (is_used[index]) {
            return error_invalid(error, "the label \"%.200s\" is repeated; expected each once",
                                 labels.items[index]);
        }
        is_used[index] = true;
        order[i] = index;
    }
    for (size_t i = 0; i < labels.count; i++) {
        if (!is_used[i]) {
            return error_invalid(error, "the label \"%.200s\" is missing; expected each once",
                                 labels.items[i]);
        }
    }
    return gasurr_permutation_encode(labels.count, order, code, error);
}

gasurr_status permutation_parse(LabelList labels, const char *text, double *code,
                                gasurr_error *error) {
    SCRATCH(scratch);
    const char *delimiters = "";
    for (size_t i = 0; delimiters && (i = find_separator(labels, i)) < COUNT_OF(SEPARATORS); i++) {
        delimiters = arena_format(&scratch, "%s%s", delimiters, SEPARATORS[i].delimiters);
    }
    char *rest = arena_strdup(&scratch, text);
    TRY(arena_check(&scratch, error));
    // One label too many is enough for the error.
    const char *ordered[GASURR_MAX_PERMUTATION_ITEMS + 1] = {};
    size_t count = 0;
    while (rest && delimiters && count <= labels.count) {
        char *label = strsep(&rest, delimiters);
        label += strspn(label, WHITESPACE);
        for (char *end = label + strlen(label); end > label && strchr(WHITESPACE, end[-1]);) {
            *--end = '\0';
        }
        ordered[count] = label;
        count += *label != '\0';
    }
    return permutation_read_labels(labels, (LabelList){count, ordered}, code, error);
}
