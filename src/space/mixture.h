// Variables (components) that sum to a fixed total. An inactive component counts as 0.
#pragma once

#include "base/random.h"
#include "space/variable.h"

typedef struct {
    size_t component_count;
    const size_t *components; // indices of variables
    double total;
    double step; // of all that vary; 0 if they are continuous, or differ
    bool has_mixed_steps;
    bool is_sparse;            // at_least, at_most or min_if_used applies
    size_t min_used, max_used; // bounds on the count of nonzero components
    double min_if_used;
    const double *min_nonzero; // by variable index: a used component's minimum
} Mixture;

// Validates what needs no search. `min_nonzero` has an entry for every variable.
[[nodiscard]] gasurr_status mixture_init(Mixture *mixture, const gasurr_mixture *spec,
                                         SymbolTable symbols, double *min_nonzero, Arena *arena,
                                         gasurr_error *error);

// Sampling and repair cannot fail on a simple mixture. On another they rarely do.
static inline bool mixture_is_simple(const Mixture *mixture) {
    return !mixture->is_sparse && !mixture->has_mixed_steps;
}

// Moves the components of `x`, each already a value of its variable, to the nearest valid
// composition.
void mixture_repair(const Mixture *mixture, const Variable *variables, double *x);

// Draws the components of `x` uniformly from the valid compositions.
void mixture_sample(const Mixture *mixture, const Variable *variables, Random *random, double *x);

// A Gibbs step: redraws the split of two components' sum, uniformly among the valid splits.
void mixture_resample_pair(const Mixture *mixture, const Variable *variables, size_t a, size_t b,
                           Random *random, double *x);

bool mixture_is_satisfied(const Mixture *mixture, const double *x);

// The total minus the sum of the components.
static inline double mixture_compute_sum_residual(const Mixture *mixture, const double *x) {
    double residual = mixture->total;
    for (size_t i = 0; i < mixture->component_count; i++) {
        residual -= zero_if_absent(x[mixture->components[i]]);
    }
    return residual;
}

static inline double mixture_get_tolerance(const Mixture *mixture) {
    return 1e-9 * fabs(mixture->total) + 1e-14;
}

size_t mixture_count_used(const Mixture *mixture, const double *x);

// A random component other than `excluded_index`: a nonzero one if `is_used`, else an active one
// that is 0. SIZE_MAX if there is none.
size_t mixture_pick_component(const Mixture *mixture, const double *x, bool is_used,
                              size_t excluded_index, Random *random);

// The interval in which a component may vary without changing which components are used.
static inline Interval mixture_get_free_bounds(const Mixture *mixture, const Variable *variables,
                                               size_t component, const double *x) {
    const Variable *variable = &variables[component];
    if (isnan(x[component]) || (mixture->is_sparse && x[component] == 0)) {
        return (Interval){x[component], x[component]};
    }
    double min_nonzero = mixture->min_nonzero[component];
    return (Interval){mixture->is_sparse && min_nonzero > variable->min ? min_nonzero
                                                                        : variable->min,
                      variable->max};
}
