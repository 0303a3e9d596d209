#include "analysis/perturbation.h"

#include "space/equality.h"

#include <math.h>

static bool is_changed(size_t variable, size_t count, const Perturbation *changes) {
    for (size_t i = 0; i < count; i++) {
        if (changes[i].variable == variable) {
            return true;
        }
    }
    return false;
}

static void rescale_other_components(const Mixture *mixture, size_t count,
                                     const Perturbation *changes, double *x) {
    double remainder = mixture->total, other_sum = 0, other_count = 0;
    for (size_t i = 0; i < mixture->component_count; i++) {
        size_t component = mixture->components[i];
        if (is_changed(component, count, changes)) {
            remainder -= x[component];
        } else if (!isnan(x[component])) {
            other_sum += x[component];
            other_count++;
        }
    }
    for (size_t i = 0; i < mixture->component_count; i++) {
        size_t component = mixture->components[i];
        if (!is_changed(component, count, changes) && !isnan(x[component])) {
            x[component] =
                fmax(remainder, 0) * (other_sum > 0 ? x[component] / other_sum : 1 / other_count);
        }
    }
}

static void restore_mixture(const Space *space, const Mixture *mixture, size_t count,
                            const Perturbation *changes, double *x) {
    rescale_other_components(mixture, count, changes, x);
    for (size_t i = 0; i < mixture->component_count; i++) {
        size_t component = mixture->components[i];
        x[component] =
            isnan(x[component]) ? NAN : variable_snap(&space->variables[component], x[component]);
    }
    mixture_repair(mixture, space->variables, x);
}

// The other variables of an equality compensate, as the other components of a mixture do.
static bool restore_equalities(const Space *space, size_t count, const Perturbation *changes,
                               double *x) {
    SCRATCH(scratch);
    bool *is_fixed = NEW(&scratch, bool, space->variable_count);
    for (size_t i = 0; is_fixed && i < count; i++) {
        is_fixed[changes[i].variable] = true;
    }
    EqualityOptions options = {.is_fixed = is_fixed, .max_branches = REPAIR_BRANCH_COUNT};
    return is_fixed && equality_project_point(space, options, x);
}

bool perturbation_apply(const Space *space, size_t count, const Perturbation *changes, double *x) {
    for (size_t i = 0; i < count; i++) {
        x[changes[i].variable] = changes[i].value;
    }
    space_apply_conditions(space, x);
    for (size_t i = 0; i < space->mixture_count; i++) {
        if (!mixture_is_satisfied(&space->mixtures[i], x)) {
            restore_mixture(space, &space->mixtures[i], count, changes, x);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const Variable *variable = &space->variables[changes[i].variable];
        // On a mixture's grid, rounding may add a step to the changed component.
        double tolerance = 1e-6 * (variable->max - variable->min) + 1.001 * variable->step;
        if (!(fabs(x[changes[i].variable] - changes[i].value) <= tolerance)) {
            return false;
        }
    }
    Space unrestricted = space_without_candidates(space); // few rows differ in one variable alone
    return space_is_valid_point(&unrestricted, x) ||
           (space->has_equalities && restore_equalities(&unrestricted, count, changes, x));
}
