// The code that stands for a permutation in a point; see <gasurr/permutation.h>.
#pragma once

#include "base/error.h"

#include <gasurr/permutation.h>

#include <stdint.h>

typedef struct {
    size_t count;
    uint8_t items[GASURR_MAX_PERMUTATION_ITEMS]; // the label index at each position
} Permutation;

// Codes are the integers below this.
size_t permutation_count_codes(size_t item_count);

// A code that is no rank stays valid only while it is in use, unless it is retained.
double permutation_encode(const Permutation *permutation);

// Any number gives a permutation, and a uniform code gives a uniform one.
Permutation permutation_decode(size_t item_count, double code);

// Keeps `code` valid until the process ends.
[[nodiscard]] gasurr_status permutation_retain(size_t item_count, double code, gasurr_error *error);
