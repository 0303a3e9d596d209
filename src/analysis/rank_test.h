// The Mann-Whitney U test, and Holm's correction for several tests.
#pragma once

#include "base/error.h"

typedef struct {
    double p_value;     // two-sided
    double effect_size; // Vargha and Delaney's A: P(a < b) + P(a = b) / 2
} RankTest;

// Sorts both samples, which may hold infinities. The p-value is exact if one sample has at most 8
// values and nothing ties; otherwise it is asymptotic, corrected for ties and continuity.
[[nodiscard]] gasurr_status rank_test_compute(size_t a_count, double *a, size_t b_count, double *b,
                                              RankTest *test, gasurr_error *error);

// Replaces the p-values with adjusted ones, which bound the family-wise error rate.
[[nodiscard]] gasurr_status rank_test_adjust_holm(size_t count, double *p_values,
                                                  gasurr_error *error);
