#include "analysis/observations.h"

bool observations_are_constant(const Observations *observations) {
    for (size_t i = 1; i < observations->count; i++) {
        if (observations->values[i] != observations->values[0]) {
            return false;
        }
    }
    return observations->count > 1;
}

static bool is_better(const Observations *observations, size_t a, size_t b) {
    return observations->is_eligible[a] != observations->is_eligible[b]
               ? observations->is_eligible[a]
               : observations->sign * observations->scores[a] >
                     observations->sign * observations->scores[b];
}

static bool are_active(const double *x, size_t variable_count, const size_t *variables) {
    bool is_active = true;
    for (size_t v = 0; v < variable_count; v++) {
        is_active &= !isnan(x[variables[v]]);
    }
    return is_active;
}

size_t observations_find_best(const Observations *observations, size_t variable_count,
                              const size_t *variables) {
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < observations->count; i++) {
        bool is_active =
            are_active(observations_get_point(observations, i), variable_count, variables);
        best = is_active && (best == SIZE_MAX || is_better(observations, i, best)) ? i : best;
    }
    return best;
}

size_t observations_find_anchor(const Observations *observations, size_t variable_count,
                                const size_t *variables) {
    const double *preferred = observations->preferred_point;
    return preferred && are_active(preferred, variable_count, variables)
               ? (size_t)(preferred - observations->points) / observations->space->variable_count
               : observations_find_best(observations, variable_count, variables);
}
