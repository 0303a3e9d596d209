// Other spellings of a label, and text that stands for a number.
#pragma once

#include "base/arena.h"
#include "space/permutation_text.h"

#include <gasurr/problem.h>

typedef struct {
    size_t count;
    const gasurr_alias *items;
} AliasList;

// Validates `*aliases` and replaces its items with a copy in the arena. Each value must be one of
// `labels`, or a number if that list is empty.
[[nodiscard]] gasurr_status aliases_init(AliasList *aliases, LabelList labels, Arena *arena,
                                         gasurr_error *error);

// The alias whose text equals the first `length` bytes of `text`, or nullptr.
const gasurr_alias *aliases_find(AliasList aliases, const char *text, size_t length,
                                 bool ignore_case);

// The value of a number's alias; NaN if it has none.
double alias_get_number(const gasurr_alias *alias);
