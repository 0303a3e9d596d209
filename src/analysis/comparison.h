// Summary statistics of a comparison, from its best-so-far curves. docs/comparisons.md defines
// them.
#pragma once

#include "history/pareto.h"

#include <gasurr/comparison.h>

// One strategy's runs. Run r scored values[r * budget + n - 1] after n evaluations, which is NaN
// while it had no feasible result.
typedef struct {
    size_t budget, repeats;
    double *values;
    ObjectiveVector *results; // multi-objective only, in the same order; NaN unless feasible
} Curves;

static inline Curves comparison_get_curves(const gasurr_standing *standing) {
    return (Curves){standing->budget, standing->repeats, .values = (double *)standing->values};
}

// The results of its problems: itself, unless the config lists `problems`.
static inline size_t comparison_count_problems(const gasurr_comparison *comparison) {
    return comparison->problems ? comparison->problem_count : 1;
}

static inline const gasurr_comparison *comparison_get_problem(const gasurr_comparison *comparison,
                                                              size_t index) {
    return comparison->problems ? &comparison->problems[index] : comparison;
}

// nullptr if imported runs with this label lack the problem.
const gasurr_standing *comparison_find_standing(const gasurr_comparison *comparison,
                                                const char *label);

// The seed that every strategy uses in one repeat.
uint64_t comparison_derive_seed(uint64_t seed, size_t repeat);

// `sign` is 1 to maximise and -1 to minimise.

// The best value with which at least half of the runs ended, or NaN.
[[nodiscard]] gasurr_status comparison_compute_target(const Curves *curves, double sign,
                                                      double *target, gasurr_error *error);

// Computes the statistics of one strategy, which may be the baseline itself.
[[nodiscard]] gasurr_status comparison_compute_statistics(const Curves *curves,
                                                          const Curves *baseline, double sign,
                                                          double target, gasurr_standing *standing,
                                                          gasurr_error *error);

// Negative if `a` ranks before `b`: by the evaluations to the target, then by the final score.
int comparison_compare_standings(const gasurr_standing *a, const gasurr_standing *b, double sign);

// Fills in the pairwise tests from the standings and the target.
[[nodiscard]] gasurr_status comparison_test_pairs(gasurr_comparison *comparison, double sign,
                                                  Arena *arena, gasurr_error *error);
