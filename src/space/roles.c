#include "space/roles.h"

// A fidelity with many values is used at this many, in steps from the farthest to the target.
constexpr size_t SPACED_LEVEL_COUNT = 3;
constexpr double LEVEL_STEP = 0.25;

static gasurr_status check_role(const Space *space, size_t v, double target, gasurr_error *error) {
    const Variable *variable = &space->variables[v];
    if (variable->role != GASURR_ROLE_TASK && variable->role != GASURR_ROLE_FIDELITY) {
        return error_invalid(error, "\"%s\" has the unknown role %d", variable->name,
                             (int)variable->role);
    }
    const char *conflict = variable->item_count            ? "be a permutation"
                           : variable->per_batch           ? "be per_batch"
                           : space->when[v].count          ? "have `when`"
                           : space->mixture_by_variable[v] ? "be in a mixture"
                                                           : nullptr;
    if (conflict) {
        return error_invalid(error, "\"%s\" has a role, so it cannot %s", variable->name, conflict);
    }
    if (variable_check_value(variable, target, nullptr) != GASURR_OK) {
        return error_invalid(error, "target_value is %s; expected a value that \"%s\" takes",
                             number_format(target).text, variable->name);
    }
    return GASURR_OK;
}

static gasurr_status init_levels(Space *space, size_t v, double target, gasurr_error *error) {
    const Variable *variable = &space->variables[v];
    FidelityLevels *levels = &space->fidelity;
    if (levels->count) {
        return error_invalid(error, "\"%s\" and \"%s\" have role: fidelity; expected at most one",
                             space->names[levels->variable], variable->name);
    }
    bool uses_all = variable->level_count && variable->level_count <= MAX_LOWER_LEVELS + 1;
    if (!uses_all && variable->type == GASURR_CATEGORICAL) {
        return error_invalid(error,
                             "the fidelity \"%s\" has %zu labels; expected at most %zu, or the "
                             "type ordinal",
                             variable->name, variable->level_count, MAX_LOWER_LEVELS + 1);
    }
    double target_unit = variable_to_unit(variable, target), far_unit = target_unit < 0.5;
    levels->variable = v;
    for (size_t i = 0; i < (uses_all ? variable->level_count : SPACED_LEVEL_COUNT); i++) {
        double unit = far_unit + (target_unit - far_unit) * (double)i * LEVEL_STEP;
        double value =
            uses_all ? variable_get_level_value(variable, i) : variable_from_unit(variable, unit);
        if (value != target && !(levels->count && value == levels->values[levels->count - 1])) {
            levels->values[levels->count++] = value;
        }
    }
    return GASURR_OK;
}

gasurr_status roles_init(Space *space, const gasurr_problem *problem, Arena *arena,
                         size_t *invalid_index, gasurr_error *error) {
    Variable *domains = COPY(arena, space->variables, space->variable_count);
    TRY(arena_check(arena, error));
    space->domains = domains;
    for (size_t v = 0; v < space->variable_count; v++) {
        if (domains[v].role) {
            *invalid_index = v;
            TRY(check_role(space, v, problem->variables[v].target_value, error));
            double target = variable_snap(&domains[v], problem->variables[v].target_value);
            TRY(domains[v].role == GASURR_ROLE_FIDELITY ? init_levels(space, v, target, error)
                                                        : GASURR_OK);
            variable_fix_value(&domains[v], target);
            space->has_roles = true;
        }
    }
    return GASURR_OK;
}

bool roles_is_target_task(const Space *space, const double *x) {
    for (size_t v = 0; space->has_roles && v < space->variable_count; v++) {
        if (space->domains[v].role == GASURR_ROLE_TASK && x[v] != space->domains[v].min) {
            return false;
        }
    }
    return true;
}

bool roles_is_target(const Space *space, const double *x) {
    return roles_is_target_task(space, x) && roles_find_level(space, x) == space->fidelity.count;
}

size_t roles_find_level(const Space *space, const double *x) {
    const FidelityLevels *levels = &space->fidelity;
    double value = x[levels->variable];
    if (levels->count == 0 || value == space->domains[levels->variable].min) {
        return levels->count;
    }
    size_t nearest = 0;
    for (size_t i = 1; i < levels->count; i++) {
        if (fabs(levels->values[i] - value) < fabs(levels->values[nearest] - value)) {
            nearest = i;
        }
    }
    return nearest;
}

void roles_write_source_key(const Space *space, const double *x, double *key) {
    for (size_t v = 0; v < space->variable_count; v++) {
        key[v] = space->domains[v].role ? x[v] : NAN;
    }
    size_t level = roles_find_level(space, x);
    if (level < space->fidelity.count) {
        key[space->fidelity.variable] = space->fidelity.values[level];
    }
}

const char *roles_format_source(const Space *space, const double *x, Arena *arena) {
    const char *text = "";
    for (size_t v = 0; text && v < space->variable_count; v++) {
        const Variable *variable = &space->variables[v];
        if (variable->role) {
            text = arena_format(arena, "%s%s%s %s", text, *text ? ", " : "", variable->name,
                                variable_format(variable, x[v], &(NumberText){}));
        }
    }
    return text;
}
