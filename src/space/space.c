// Builds a space from a problem.
#include "space/space.h"

#include "base/names.h"
#include "space/candidates.h"
#include "space/equality.h"
#include "space/properties.h"
#include "space/roles.h"
#include "space/subset_simulation.h"

#include <math.h>

// The cost of a term in muParser, relative to one of a linear constraint.
constexpr size_t PARSED_TERM_COST = 6;

typedef struct {
    Space *space;
    const gasurr_problem *problem;
    Arena *arena;
    size_t *invalid_index;
    gasurr_error *error;
} Builder;

SymbolTable space_get_symbols(const Space *space, const gasurr_problem *problem) {
    return (SymbolTable){space->variable_count, space->variables, space->names,
                         .output_count = problem->outputs ? problem->output_count : 0,
                         .outputs = problem->outputs};
}

static gasurr_status init_properties(Variable *variable, const gasurr_variable *spec, Arena *arena,
                                     gasurr_error *error) {
    gasurr_status status =
        spec->property_count ? properties_init(variable, spec, arena, error) : GASURR_OK;
    return status == GASURR_INVALID && error
               ? error_invalid(error, "variable \"%s\": %s", spec->name, error->message)
               : status;
}

static gasurr_status init_variables(Builder *builder) {
    Space *space = builder->space;
    Variable *variables = NEW(builder->arena, Variable, space->variable_count);
    const char **names = NEW(builder->arena, const char *, space->variable_count);
    TRY(arena_check(builder->arena, builder->error));
    for (size_t i = 0; i < space->variable_count; i++) {
        names[i] = builder->problem->variables[i].name;
    }
    TRY(names_check("variable name", names, space->variable_count, builder->invalid_index,
                    builder->error));
    for (size_t i = 0; i < space->variable_count; i++) {
        *builder->invalid_index = i;
        TRY(variable_init(&variables[i], &builder->problem->variables[i], builder->arena,
                          builder->error));
        TRY(init_properties(&variables[i], &builder->problem->variables[i], builder->arena,
                            builder->error));
        names[i] = variables[i].name;
        space->has_per_batch |= variables[i].per_batch;
    }
    space->variables = space->domains = variables;
    space->names = names;
    return GASURR_OK;
}

// A depth-first search through `when`.
typedef struct {
    size_t *order, ordered_count;
    size_t *path, depth;
    enum { UNVISITED, ON_PATH, ORDERED } * marks;
} TopologicalSort;

static gasurr_status report_cycle(Builder *builder, const TopologicalSort *sort, size_t v) {
    const char *text = builder->space->names[v];
    size_t depth = sort->depth;
    do {
        size_t member = sort->path[--depth];
        builder->space->conflicting[member] = true;
        text = arena_format(builder->arena, "%s -> %.1000s", builder->space->names[member], text);
        TRY(arena_check(builder->arena, builder->error));
    } while (sort->path[depth] != v);
    *builder->invalid_index = v;
    return error_invalid(builder->error, "the conditions in `when` form a cycle: %s", text);
}

static gasurr_status visit_variable(Builder *builder, TopologicalSort *sort, size_t v) {
    if (sort->marks[v] != UNVISITED) {
        return sort->marks[v] == ORDERED ? GASURR_OK : report_cycle(builder, sort, v);
    }
    sort->marks[v] = ON_PATH;
    sort->path[sort->depth++] = v;
    for (size_t i = 0; i < builder->space->when[v].count; i++) {
        TRY(visit_variable(builder, sort, builder->space->when[v].items[i].variable));
    }
    sort->depth--;
    sort->marks[v] = ORDERED;
    sort->order[sort->ordered_count++] = v;
    return GASURR_OK;
}

static gasurr_status init_conditions(Builder *builder) {
    Space *space = builder->space;
    Conditions *when = NEW(builder->arena, Conditions, space->variable_count);
    TopologicalSort sort = {.order = NEW(builder->arena, size_t, space->variable_count),
                            .path = NEW(builder->arena, size_t, space->variable_count),
                            .marks =
                                NEW(builder->arena, typeof(*sort.marks), space->variable_count)};
    TRY(arena_check(builder->arena, builder->error));
    space->when = when;
    space->dependency_order = sort.order;
    for (size_t i = 0; i < space->variable_count; i++) {
        const gasurr_variable *spec = &builder->problem->variables[i];
        *builder->invalid_index = i;
        TRY(conditions_init(&when[i], spec->when, spec->when_count,
                            space_get_symbols(space, builder->problem), builder->arena,
                            builder->error));
        space->has_conditions |= spec->when_count > 0;
    }
    for (size_t i = space->variable_count; i-- > 0;) {
        TRY(visit_variable(builder, &sort, i));
    }
    return GASURR_OK;
}

static gasurr_status assign_components(Builder *builder, const Mixture *mixture,
                                       const Mixture **mixture_by_variable) {
    Space *space = builder->space;
    space->is_simple &= mixture_is_simple(mixture);
    for (size_t i = 0; i < mixture->component_count; i++) {
        size_t component = mixture->components[i];
        if (mixture_by_variable[component]) {
            return error_invalid(builder->error, "\"%s\" is in two mixtures; expected one at most",
                                 space->names[component]);
        }
        if (space->when[component].count && space->variables[component].min != 0) {
            return error_invalid(builder->error,
                                 "\"%s\" is a mixture component with `when`; expected min: 0",
                                 space->names[component]);
        }
        mixture_by_variable[component] = mixture;
        space->is_simple &= space->when[component].count == 0;
    }
    return GASURR_OK;
}

static gasurr_status init_mixtures(Builder *builder) {
    Space *space = builder->space;
    Mixture *mixtures = NEW(builder->arena, Mixture, space->mixture_count);
    const Mixture **mixture_by_variable =
        NEW(builder->arena, const Mixture *, space->variable_count);
    double *min_nonzero = NEW(builder->arena, double, space->variable_count);
    TRY(arena_check(builder->arena, builder->error));
    for (size_t i = 0; i < space->mixture_count; i++) {
        *builder->invalid_index = space->variable_count + i;
        TRY(mixture_init(&mixtures[i], &builder->problem->mixtures[i],
                         space_get_symbols(space, builder->problem), min_nonzero, builder->arena,
                         builder->error));
        TRY(assign_components(builder, &mixtures[i], mixture_by_variable));
    }
    space->mixtures = mixtures;
    space->mixture_by_variable = mixture_by_variable;
    return GASURR_OK;
}

static size_t count_constraint_sources(const gasurr_problem *problem) {
    return problem->rule_count + (problem->outputs ? problem->output_count : 0);
}

static gasurr_status init_formulas(Builder *builder) {
    Space *space = builder->space;
    size_t output = 0;
    gasurr_status status =
        output_formulas_init(&space->formulas, space_get_symbols(space, builder->problem),
                             space->when, builder->arena, &output, builder->error);
    *builder->invalid_index =
        space->variable_count + space->mixture_count + builder->problem->rule_count + output;
    return status;
}

// Writes the constraints of a rule, or after the rules those of an output's formula.
static gasurr_status build_constraints(Builder *builder, size_t source,
                                       InputConstraint *constraints, size_t *count) {
    const Space *space = builder->space;
    const gasurr_problem *problem = builder->problem;
    if (source < problem->rule_count) {
        return input_constraint_init(constraints, count, &problem->rules[source],
                                     space_get_symbols(space, problem), space->when, builder->arena,
                                     builder->error);
    }
    const OutputFormula *formula =
        space->formulas ? &space->formulas[source - problem->rule_count] : &(OutputFormula){};
    for (*count = 0; *count < formula->constraint_count; ++*count) {
        constraints[*count] = formula->constraints[*count];
    }
    return GASURR_OK;
}

static gasurr_status init_constraints(Builder *builder) {
    Space *space = builder->space;
    size_t source_count = count_constraint_sources(builder->problem);
    InputConstraint *constraints =
        NEW(builder->arena, InputConstraint, (MAX_CHAINED_INEQUALITIES * source_count));
    TRY(arena_check(builder->arena, builder->error));
    for (size_t i = 0; i < source_count; i++) {
        size_t added_count;
        *builder->invalid_index = space->variable_count + space->mixture_count + i;
        TRY(build_constraints(builder, i, &constraints[space->constraint_count], &added_count));
        for (; added_count > 0; added_count--) {
            InputConstraint *constraint = &constraints[space->constraint_count++];
            bool is_parsed = constraint->inequality.expression && !constraint->weights;
            space->operations_per_check +=
                is_parsed ? max_size(constraint->inequality.variable_count * PARSED_TERM_COST,
                                     constraint->inequality.operation_count * PARSED_TERM_COST / 4)
                          : constraint->inequality.variable_count;
            constraint->source_index = i;
        }
    }
    space->is_simple &= space->constraint_count == 0;
    space->constraints = constraints;
    space->has_equalities = input_constraint_pair_opposites(constraints, space->constraint_count);
    return GASURR_OK;
}

// Few decimal values satisfy an equality, so a start point may be as far off as a told point.
static void project_start_point(const Space *space, double *x) {
    bool is_repairable = space->has_equalities && !space_is_valid_point(space, x) &&
                         space_admits_observation(space, x);
    for (size_t v = 0; v < space->variable_count && is_repairable; v++) {
        is_repairable =
            isnan(x[v]) || variable_check_value(&space->variables[v], x[v], nullptr) == GASURR_OK;
    }
    if (is_repairable) {
        equality_project_point(space, (EqualityOptions){}, x);
    }
}

static gasurr_status init_start_points(Builder *builder) {
    Space *space = builder->space;
    double *start =
        COPY(builder->arena, builder->problem->start, space->start_count * space->variable_count);
    TRY(arena_check(builder->arena, builder->error));
    for (size_t i = 0; i < space->start_count; i++) {
        double *x = &start[i * space->variable_count];
        project_start_point(space, x);
        *builder->invalid_index = space->variable_count + space->mixture_count +
                                  count_constraint_sources(builder->problem) + i;
        gasurr_status status = space_check_point(space, x, builder->error);
        if (status != GASURR_OK) {
            return error_invalid(builder->error, "start point %zu: %s", i + 1,
                                 builder->error ? builder->error->message : "");
        }
        for (size_t v = 0; v < space->variable_count; v++) {
            x[v] = isnan(x[v]) ? NAN : variable_snap(&space->variables[v], x[v]);
        }
    }
    space->start_points = start;
    return GASURR_OK;
}

gasurr_status space_init_variables(Space *space, const gasurr_problem *problem, Arena *arena,
                                   size_t *invalid_index, gasurr_error *error) {
    Builder builder = {space, problem, arena, invalid_index, error};
    *invalid_index = SIZE_MAX;
    size_t count = problem->variable_count;
    *space = (Space){
        .variable_count = count,
        .mixture_count = problem->mixture_count,
        .start_count = problem->start_count,
        .is_simple = problem->rule_count == 0,
        .operations_per_check = count,
        .workspace = NEW(arena, double, (WORKSPACE_POINT_COUNT * count)),
        .conflicting =
            NEW(arena, bool, count + problem->mixture_count + count_constraint_sources(problem)),
    };
    TRY(arena_check(arena, error));
    if (count == 0 || !problem->variables) {
        return error_invalid(error, "there are no variables; expected at least one");
    }
    TRY(init_variables(&builder));
    TRY(init_conditions(&builder));
    TRY(init_mixtures(&builder));
    return roles_init(space, problem, arena, invalid_index, error);
}

gasurr_status space_init(Space *space, const gasurr_problem *problem, Arena *arena,
                         size_t *invalid_index, gasurr_error *error) {
    size_t ignored;
    Builder builder = {space, problem, arena, invalid_index ? invalid_index : &ignored, error};
    TRY(space_init_variables(space, problem, arena, builder.invalid_index, error));
    TRY(init_formulas(&builder));
    TRY(init_constraints(&builder));
    TRY(init_start_points(&builder));
    gasurr_status status =
        space_init_chains(space, space->start_points, space->start_count, arena, error);
    return status == GASURR_INVALID ? space_report_conflict(space, builder.invalid_index, error)
                                    : status;
}

gasurr_status space_fix_variables(Space *subspace, const Space *space, const double *x,
                                  Arena *arena, gasurr_error *error) {
    Variable *domains = COPY(arena, space->domains, space->variable_count);
    TRY(arena_check(arena, error));
    *subspace = *space;
    subspace->domains = domains;
    for (size_t v = 0; v < space->variable_count; v++) {
        Variable *domain = &domains[v];
        if (domain->per_batch) {
            double unit = space->mixture_by_variable[v] ? 0 : 0.5;
            variable_fix_value(domain, isnan(x[v]) ? variable_from_unit(domain, unit) : x[v]);
        }
    }
    return space->candidates ? candidates_restrict(subspace, arena, error) : GASURR_OK;
}

gasurr_status space_find_variable(const Space *space, const char *name, size_t *index,
                                  gasurr_error *error) {
    return names_find("variable", space->names, space->variable_count, name, index, error);
}
