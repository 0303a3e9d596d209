#include "space/mixture.h"

#include "base/names.h"

#include <math.h>

// The fraction of the total at which a continuous component counts for `at_least`, without
// `min_if_used`.
constexpr double DEFAULT_MIN_FRACTION = 1e-3;

static gasurr_status find_step(Mixture *mixture, const Variable *variables, gasurr_error *error) {
    const Variable *first = nullptr;
    for (size_t i = 0; i < mixture->component_count; i++) {
        const Variable *component = &variables[mixture->components[i]];
        if (component->type != GASURR_REAL && component->type != GASURR_INTEGER) {
            return error_invalid(error, "\"%s\" is in a mixture; expected a real or an integer",
                                 component->name);
        }
        if (component->level_count != 1) {
            first = first ? first : component;
            mixture->has_mixed_steps |= component->step != first->step;
            mixture->step = mixture->has_mixed_steps ? 0 : component->step;
        }
    }
    return GASURR_OK;
}

static gasurr_status check_total(const Mixture *mixture, const Variable *variables,
                                 gasurr_error *error) {
    double lower = 0;
    double upper = 0;
    for (size_t i = 0; i < mixture->component_count; i++) {
        lower += variables[mixture->components[i]].min;
        upper += variables[mixture->components[i]].max;
    }
    double tolerance = mixture_get_tolerance(mixture);
    if (!isfinite(tolerance) || mixture->total < lower - tolerance ||
        mixture->total > upper + tolerance) {
        return error_invalid(
            error, "the mixture's total is %s, but its components sum to between %g and %g",
            number_format(mixture->total).text, lower, upper);
    }
    if (mixture->step > 0 && fabs(remainder(mixture->total - lower, mixture->step)) > tolerance) {
        return error_invalid(
            error, "the mixture's total is %s, which steps of %s from %g never reach",
            number_format(mixture->total).text, number_format(mixture->step).text, lower);
    }
    return GASURR_OK;
}

static gasurr_status find_min_nonzero(const Mixture *mixture, const Variable *component,
                                      double *min_nonzero, gasurr_error *error) {
    if (component->min < 0) {
        return error_invalid(error, "\"%s\" goes below 0, so it is neither used nor unused",
                             component->name);
    }
    double lower = mixture->min_if_used;
    if (component->min == 0 && lower == 0) {
        lower = component->step > 0 || mixture->min_used <= 1
                    ? component->step
                    : DEFAULT_MIN_FRACTION * mixture->total;
    }
    if (component->max > 0 && lower > component->max) {
        return error_invalid(error, "\"%s\" is at most %s, so it never reaches min_if_used",
                             component->name, number_format(component->max).text);
    }
    *min_nonzero = variable_snap(component, lower);
    if (*min_nonzero < lower - 1e-9 * component->step) {
        *min_nonzero = variable_snap(component, *min_nonzero + component->step);
    }
    return GASURR_OK;
}

gasurr_status mixture_init(Mixture *mixture, const gasurr_mixture *spec, SymbolTable symbols,
                           double *min_nonzero, Arena *arena, gasurr_error *error) {
    if (spec->count < 2 || !spec->of) {
        return error_invalid(error, "a mixture needs at least two variables");
    }
    size_t *components = NEW(arena, size_t, spec->count);
    TRY(arena_check(arena, error));
    TRY(names_check("mixture component", spec->of, spec->count, nullptr, error));
    for (size_t i = 0; i < spec->count; i++) {
        TRY(names_find("variable", symbols.names, symbols.count, spec->of[i], &components[i],
                       error));
    }
    *mixture = (Mixture){
        .component_count = spec->count,
        .components = components,
        .total = spec->total,
        .min_used = spec->at_least,
        .max_used = spec->at_most ? min_size(spec->at_most, spec->count) : spec->count,
        .min_if_used = spec->min_if_used,
        .min_nonzero = min_nonzero,
    };
    mixture->is_sparse =
        mixture->max_used < mixture->component_count || spec->at_least > 0 || spec->min_if_used > 0;
    if (mixture->min_used > mixture->max_used || !(spec->min_if_used >= 0)) {
        return error_invalid(error,
                             "the mixture cannot use at least %zu and at most %zu components",
                             mixture->min_used, mixture->max_used);
    }
    TRY(find_step(mixture, symbols.variables, error));
    for (size_t i = 0; i < mixture->component_count && mixture->is_sparse; i++) {
        TRY(find_min_nonzero(mixture, &symbols.variables[components[i]],
                             &min_nonzero[components[i]], error));
    }
    return check_total(mixture, symbols.variables, error);
}

size_t mixture_count_used(const Mixture *mixture, const double *x) {
    size_t used_count = 0;
    for (size_t i = 0; i < mixture->component_count; i++) {
        used_count += x[mixture->components[i]] > 0;
    }
    return used_count;
}

size_t mixture_pick_component(const Mixture *mixture, const double *x, bool is_used,
                              size_t excluded_index, Random *random) {
    size_t chosen = SIZE_MAX;
    size_t candidate_count = 0;
    for (size_t i = 0; i < mixture->component_count; i++) {
        size_t component = mixture->components[i];
        if (component != excluded_index && (is_used ? fabs(x[component]) > 0 : x[component] == 0) &&
            random_index(random, ++candidate_count) == 0) {
            chosen = component;
        }
    }
    return chosen;
}

bool mixture_is_satisfied(const Mixture *mixture, const double *x) {
    if (!(fabs(mixture_compute_sum_residual(mixture, x)) <= mixture_get_tolerance(mixture))) {
        return false;
    }
    if (!mixture->is_sparse) {
        return true;
    }
    for (size_t i = 0; i < mixture->component_count; i++) {
        size_t component = mixture->components[i];
        if (x[component] > 0 && x[component] < mixture->min_nonzero[component] * (1 - 1e-12)) {
            return false;
        }
    }
    size_t used_count = mixture_count_used(mixture, x);
    return used_count >= mixture->min_used && used_count <= mixture->max_used;
}
