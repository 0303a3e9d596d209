// Repairs a mixture: first its support (the nonzero components), then their amounts.
#include "space/mixture.h"

#include <math.h>

// With mixed steps, one component moves by up to this many so that another can absorb the residual.
constexpr int MAX_STEP_OFFSET = 12;

typedef struct {
    size_t used_count;
    double min_sum, max_sum; // of the used components
    size_t smallest;         // of the used components that may be 0
    size_t lowest_max;       // of the same
    size_t highest_max;      // of the unused components
} Support;

static Support describe_support(const Mixture *mixture, const Variable *variables,
                                const double *x) {
    Support support = {.smallest = SIZE_MAX, .lowest_max = SIZE_MAX, .highest_max = SIZE_MAX};
    for (size_t i = 0; i < mixture->component_count; i++) {
        size_t component = mixture->components[i];
        double max = variables[component].max;
        if (x[component] > 0) {
            support.used_count++;
            support.min_sum += mixture_get_free_bounds(mixture, variables, component, x).low;
            support.max_sum += max;
        }
        if (x[component] > 0 && variables[component].min == 0) {
            support.smallest = support.smallest == SIZE_MAX || x[component] < x[support.smallest]
                                   ? component
                                   : support.smallest;
            support.lowest_max =
                support.lowest_max == SIZE_MAX || max < variables[support.lowest_max].max
                    ? component
                    : support.lowest_max;
        }
        if (x[component] == 0 &&
            max > (support.highest_max == SIZE_MAX ? 0 : variables[support.highest_max].max)) {
            support.highest_max = component;
        }
    }
    return support;
}

// Removes or adds one component, if that is necessary and possible.
static bool change_support(const Mixture *mixture, const Variable *variables, double *x) {
    Support support = describe_support(mixture, variables, x);
    double tolerance = mixture_get_tolerance(mixture);
    if (support.used_count > mixture->max_used || support.min_sum > mixture->total + tolerance) {
        if (support.smallest != SIZE_MAX) {
            x[support.smallest] = 0;
        }
        return support.smallest != SIZE_MAX;
    }
    if ((support.used_count >= mixture->min_used &&
         support.max_sum >= mixture->total - tolerance) ||
        support.highest_max == SIZE_MAX) {
        return false;
    }
    if (support.used_count == mixture->max_used) {
        if (support.lowest_max == SIZE_MAX ||
            variables[support.lowest_max].max >= variables[support.highest_max].max) {
            return false;
        }
        x[support.lowest_max] = 0;
    }
    x[support.highest_max] = fmax(mixture->min_nonzero[support.highest_max],
                                  fmin(tolerance, variables[support.highest_max].max));
    return true;
}

static void choose_support(const Mixture *mixture, const Variable *variables, double *x) {
    for (size_t i = 0; i < mixture->component_count; i++) {
        size_t component = mixture->components[i];
        double min_nonzero = mixture->min_nonzero[component];
        if (x[component] > 0 && x[component] < min_nonzero) {
            x[component] =
                x[component] < min_nonzero / 2 && variables[component].min == 0 ? 0 : min_nonzero;
        }
    }
    size_t round_count = 2 * mixture->component_count;
    while (round_count > 0 && change_support(mixture, variables, x)) {
        round_count--;
    }
}

// A component's value plus `amount`, clamped to its free bounds and rounded to its grid.
static inline double add_clamped(const Mixture *mixture, const Variable *variables,
                                 size_t component, double amount, const double *x) {
    if (!mixture->is_sparse && !isnan(x[component])) {
        return variable_snap(&variables[component], x[component] + amount);
    }
    Interval bounds = mixture_get_free_bounds(mixture, variables, component, x);
    return bounds.low < bounds.high
               ? variable_snap(&variables[component],
                               clamp(x[component] + amount, bounds.low, bounds.high))
               : x[component];
}

// Distributes the residual among the components that can move. On a grid, the remaining steps go to
// the largest component, whose relative change is smallest.
static void distribute_residual(const Mixture *mixture, const Variable *variables, double residual,
                                double *x) {
    size_t movable_count = 0;
    size_t largest = 0;
    for (size_t i = 0; i < mixture->component_count; i++) {
        size_t component = mixture->components[i];
        Interval bounds = mixture_get_free_bounds(mixture, variables, component, x);
        if (residual > 0 ? x[component] < bounds.high : x[component] > bounds.low) {
            largest = movable_count++ == 0 || x[component] > x[largest] ? component : largest;
        }
    }
    if (movable_count == 0) {
        return;
    }
    double portion = residual / (double)movable_count;
    if (mixture->step > 0) {
        portion = trunc(portion / mixture->step) * mixture->step;
    }
    if (fabs(portion) <= mixture_get_tolerance(mixture) * 1e-3) {
        double amount = mixture->step > 0 ? copysign(mixture->step, residual) : residual;
        x[largest] = add_clamped(mixture, variables, largest, amount, x);
        return;
    }
    for (size_t i = 0; i < mixture->component_count; i++) {
        x[mixture->components[i]] =
            add_clamped(mixture, variables, mixture->components[i], portion, x);
    }
}

// Lets one component absorb the whole residual, if any can.
static bool absorb_residual(const Mixture *mixture, const Variable *variables, double *x) {
    double residual = mixture_compute_sum_residual(mixture, x);
    for (size_t i = 0; i < mixture->component_count; i++) {
        size_t component = mixture->components[i];
        double value = add_clamped(mixture, variables, component, residual, x);
        if (fabs(value - x[component] - residual) <= mixture_get_tolerance(mixture) * 1e-3) {
            x[component] = value;
            return true;
        }
    }
    return false;
}

static void repair_mixed_steps(const Mixture *mixture, const Variable *variables, double *x) {
    for (size_t i = 0; i < mixture->component_count; i++) {
        size_t component = mixture->components[i];
        x[component] =
            add_clamped(mixture, variables, component, mixture_compute_sum_residual(mixture, x), x);
    }
    for (int attempt = 1; attempt <= 2 * MAX_STEP_OFFSET + 1; attempt++) {
        int steps = (attempt % 2 ? attempt : -attempt) / 2;
        for (size_t i = 0; i < mixture->component_count; i++) {
            size_t component = mixture->components[i];
            double original = x[component];
            x[component] =
                add_clamped(mixture, variables, component, steps * variables[component].step, x);
            if ((steps ? fabs(x[component] - original) > 0 : i == 0) &&
                absorb_residual(mixture, variables, x)) {
                return;
            }
            x[component] = original;
        }
    }
}

void mixture_repair(const Mixture *mixture, const Variable *variables, double *x) {
    if (mixture->is_sparse) {
        choose_support(mixture, variables, x);
    }
    double max_residual =
        mixture->step > 0 ? mixture->step / 2 : mixture_get_tolerance(mixture) * 1e-6;
    // Each round converges, moves a component to its bound, or assigns one of the last steps.
    size_t round_count = mixture->has_mixed_steps ? 3 : 3 * mixture->component_count + 2;
    for (size_t round = 0; round < round_count; round++) {
        double residual = mixture_compute_sum_residual(mixture, x);
        if (fabs(residual) <= max_residual) {
            return;
        }
        distribute_residual(mixture, variables, residual, x);
    }
    if (mixture->has_mixed_steps) {
        repair_mixed_steps(mixture, variables, x);
    }
}
