#include "analysis/failure_groups.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Numbers before the first colon, such as an exit status, stay in the key.
static const char *build_key(const char *reason, Arena *arena) {
    char *key = arena_strdup(arena, reason);
    char *to = key ? key + strcspn(key, ":") : nullptr;
    for (const char *from = to; from;) {
        if (isdigit((unsigned char)*from) || (*from == '-' && isdigit((unsigned char)from[1]))) {
            from += strspn(from, "0123456789.+-eE");
        } else {
            *to++ = *from;
            from = *from ? from + 1 : nullptr;
        }
    }
    return key;
}

static int compare_keys(const void *left, const void *right, void *context) {
    const char **keys = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = strcmp(keys[a], keys[b]);
    return order ? order : (a > b) - (a < b);
}

static int compare_groups(const void *left, const void *right) {
    const FailureGroup *a = left, *b = right;
    int order = (a->count < b->count) - (a->count > b->count);
    return order ? order : (a->indices[0] > b->indices[0]) - (a->indices[0] < b->indices[0]);
}

gasurr_status failure_groups_compute(size_t trial_count, const char *const *reasons, Arena *arena,
                                     FailureGroup **groups, size_t *group_count,
                                     gasurr_error *error) {
    const char **keys = NEW(arena, const char *, trial_count);
    size_t *indices = NEW(arena, size_t, trial_count), failure_count = 0;
    *groups = NEW(arena, FailureGroup, trial_count);
    *group_count = 0;
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < trial_count; i++) {
        if (reasons[i]) {
            keys[i] = build_key(reasons[i], arena);
            indices[failure_count++] = i;
        }
    }
    TRY(arena_check(arena, error));
    qsort_r(indices, failure_count, sizeof *indices, compare_keys, keys);
    for (size_t i = 0; i < failure_count; i++) {
        if (i == 0 || strcmp(keys[indices[i]], keys[indices[i - 1]]) != 0) {
            (*groups)[(*group_count)++].indices = &indices[i];
        }
        (*groups)[*group_count - 1].count++;
    }
    qsort(*groups, *group_count, sizeof **groups, compare_groups);
    return GASURR_OK;
}
