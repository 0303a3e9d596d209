// Evaluates a point against the conditions, bounds and constraints of a space.
#include "space/candidates.h"

#include <math.h>

void space_apply_conditions(const Space *space, double *x) {
    for (size_t i = 0; i < space->variable_count && space->has_conditions; i++) {
        size_t v = space->dependency_order[i];
        if (!conditions_hold(space->when[v], x)) {
            x[v] = NAN;
        } else if (isnan(x[v])) {
            x[v] = variable_from_unit(&space->domains[v], space->mixture_by_variable[v] ? 0 : 0.5);
        }
    }
}

gasurr_status space_check_presence(const Space *space, size_t v, const double *x,
                                   gasurr_error *error) {
    bool is_active = space->when[v].count == 0 || conditions_hold(space->when[v], x);
    if (is_active == (bool)isnan(x[v])) {
        return error_invalid(error,
                             is_active ? "\"%s\" needs a value"
                                       : "\"%s\" has a value, though its `when` does not hold",
                             space->names[v]);
    }
    return GASURR_OK;
}

gasurr_status space_check_point(const Space *space, const double *x, gasurr_error *error) {
    for (size_t v = 0; v < space->variable_count; v++) {
        TRY(space_check_presence(space, v, x, error));
        bool is_fidelity = space->variables[v].role == GASURR_ROLE_FIDELITY;
        const Variable *domain = is_fidelity ? &space->variables[v] : &space->domains[v];
        TRY(isnan(x[v]) ? GASURR_OK : variable_check_value(domain, x[v], error));
    }
    for (const Mixture *m = space->mixtures; m < space->mixtures + space->mixture_count; m++) {
        if (!mixture_is_satisfied(m, x)) {
            return error_invalid(
                error,
                "it violates the mixture with \"%s\": %zu components are used, and "
                "they sum to %.10g",
                space->names[m->components[0]], mixture_count_used(m, x),
                m->total - mixture_compute_sum_residual(m, x));
        }
    }
    for (size_t i = 0; i < space->constraint_count; i++) {
        if (input_constraint_compute_violation(&space->constraints[i], x) > 0) {
            return error_invalid(error, "it violates the constraint \"%.200s\"",
                                 space->constraints[i].text);
        }
    }
    return !space->candidates || candidates_find(space, x) != SIZE_MAX
               ? GASURR_OK
               : error_invalid(error, "it is not in the candidate list");
}

bool space_is_valid_point(const Space *space, const double *x) {
    return space_check_point(space, x, nullptr) == GASURR_OK;
}

Interval space_get_free_bounds(const Space *space, size_t variable, const double *x) {
    const Variable *domain = &space->domains[variable];
    if (space->mixture_by_variable[variable]) {
        return mixture_get_free_bounds(space->mixture_by_variable[variable], space->domains,
                                       variable, x);
    }
    return domain->type == GASURR_CATEGORICAL || domain->item_count || isnan(x[variable])
               ? (Interval){x[variable], x[variable]}
               : (Interval){domain->min, domain->max};
}
