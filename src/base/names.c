#include "base/names.h"

#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

// Sorts the addresses of names by their text, and equal ones by their index.
static int compare_entries(const void *a, const void *b) {
    const char *const *first = *(const char *const *const *)a;
    const char *const *second = *(const char *const *const *)b;
    int order = strcmp(*first, *second);
    return order ? order : (first > second) - (first < second);
}

gasurr_status names_check(const char *kind, const char *const *names, size_t count,
                          size_t *invalid_index, gasurr_error *error) {
    size_t ignored;
    invalid_index = invalid_index ? invalid_index : &ignored;
    SCRATCH(scratch);
    const char *const **entries = NEW(&scratch, const char *const *, count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < count; i++) {
        if (!names[i] || !*names[i]) {
            *invalid_index = i;
            return error_invalid(error, "%s number %zu is empty; expected some text", kind, i + 1);
        }
        entries[i] = &names[i];
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t i = 1; i < count; i++) {
        if (strcmp(*entries[i - 1], *entries[i]) == 0) {
            *invalid_index = (size_t)(entries[i] - names);
            return error_invalid(error, "the %s \"%.200s\" is duplicated; expected each once", kind,
                                 *entries[i]);
        }
    }
    return GASURR_OK;
}

gasurr_status names_find(const char *kind, const char *const *names, size_t count, const char *name,
                         size_t *index, gasurr_error *error) {
    for (*index = 0; *index < count; ++*index) {
        if (strcmp(names[*index], name) == 0) {
            return GASURR_OK;
        }
    }
    (void)error_unknown(error, kind, name, names, count);
    return GASURR_INVALID;
}
