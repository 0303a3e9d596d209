// A permutation as one cell or placeholder: its labels, joined by a separator that none contains.
#pragma once

#include "space/permutation.h"

typedef struct {
    size_t count;
    const char *const *items;
} LabelList;

// An error if there are too many labels, or if their text could not be split again.
[[nodiscard]] gasurr_status permutation_check_labels(LabelList labels, gasurr_error *error);

// These two return interned text, which lasts until the process ends; "" if memory ran out.
const char *permutation_join_labels(LabelList ordered);
const char *permutation_format(LabelList labels, double code);

// These two give a retained code, or an error that names an unknown, repeated or missing label.
[[nodiscard]] gasurr_status permutation_read_labels(LabelList labels, LabelList ordered,
                                                    double *code, gasurr_error *error);
[[nodiscard]] gasurr_status permutation_parse(LabelList labels, const char *text, double *code,
                                              gasurr_error *error);
