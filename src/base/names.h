// Lists of names, such as labels or the names of variables. `kind` is their noun in messages.
#pragma once

#include "base/error.h"

// Checks that no name is missing, empty or duplicated. On GASURR_INVALID, `*invalid_index` (if not
// nullptr) is the index of the invalid one.
[[nodiscard]] gasurr_status names_check(const char *kind, const char *const *names, size_t count,
                                        size_t *invalid_index, gasurr_error *error);

// The index of `name`, or an error that suggests the nearest.
[[nodiscard]] gasurr_status names_find(const char *kind, const char *const *names, size_t count,
                                       const char *name, size_t *index, gasurr_error *error);
