#include "history/cost.h"

#include "space/roles.h"

#include <string.h>

// The search for a cost of 0 or less: random points, then a pattern search from the cheapest.
constexpr size_t SAMPLE_COUNT = 256;
constexpr size_t MAX_SEARCH_EVALUATIONS = 20'000;
constexpr int MIN_STEP_EXPONENT = -40;

// A minimum below this fraction of the cheapest random point's cost is 0, up to rounding error.
constexpr double ZERO_FRACTION = 1e-18;

typedef struct {
    const Costs *costs;
    double *x, *cheapest;
    double min_cost;
    size_t evaluation_count;
} MinimumSearch;

// Repairs `x` with its fidelity kept, and returns whether it is the cheapest so far.
static bool try_point(MinimumSearch *search) {
    const Space *space = search->costs->space;
    size_t v = space->fidelity.variable;
    double level = search->x[v];
    search->evaluation_count++;
    space_repair(space, search->x);
    if (space->fidelity.count) {
        search->x[v] = level;
        space_apply_conditions(space, search->x);
    }
    double cost = formula_evaluate(&search->costs->formula, search->x, search->costs->operands);
    if (cost >= search->min_cost || !space_is_valid_point(space, search->x)) {
        return false;
    }
    search->min_cost = isnan(cost) ? -INFINITY : cost;
    memcpy(search->cheapest, search->x, space->variable_count * sizeof(double));
    return true;
}

static void search_variable(MinimumSearch *search, size_t v) {
    const Space *space = search->costs->space;
    const Variable *variable = &space->variables[v];
    size_t label_count = variable->item_count ? 0 : variable_get_labels(variable).count;
    for (size_t i = 0; i < (variable->labels ? label_count : 2 * (size_t)-MIN_STEP_EXPONENT) &&
                       search->min_cost > 0 && search->evaluation_count < MAX_SEARCH_EVALUATIONS;) {
        memcpy(search->x, search->cheapest, space->variable_count * sizeof(double));
        double step = ldexp(i % 2 ? 1 : -1, -(int)(i / 2));
        search->x[v] =
            variable->labels
                ? (double)i
                : variable_from_unit(variable, variable_to_unit(variable, search->x[v]) + step);
        i += !try_point(search) || variable->labels;
    }
}

// Outputs and the duration are taken as 1, or as the lower end of an output's range.
static gasurr_status check_positive(const Costs *costs, const gasurr_problem *problem,
                                    gasurr_error *error) {
    SCRATCH(scratch);
    const Space *space = costs->space;
    MinimumSearch search = {costs, NEW(&scratch, double, space->variable_count),
                            NEW(&scratch, double, space->variable_count), .min_cost = INFINITY};
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i <= costs->output_count; i++) {
        const gasurr_output *output = &problem->outputs[i];
        bool has_min = i < costs->output_count && output->has_range && isfinite(output->range[0]);
        costs->operands[i] = has_min ? output->range[0] : 1;
    }
    Random random = {};
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        space_sample(space, &random, search.x);
        try_point(&search);
    }
    double zero = fmax(ZERO_FRACTION * search.min_cost, 0);
    for (size_t i = 0; i < 2 * costs->formula.variable_count; i++) {
        search_variable(&search, costs->formula.variables[i % costs->formula.variable_count]);
    }
    if (search.min_cost > zero || search.min_cost == INFINITY) {
        return GASURR_OK;
    }
    const char *point = "";
    for (size_t i = 0; point && i < costs->formula.variable_count; i++) {
        const Variable *variable = &space->variables[costs->formula.variables[i]];
        point = arena_format(&scratch, "%s%s %s = %s", point, i ? "," : " at", variable->name,
                             variable_format(variable, search.cheapest[costs->formula.variables[i]],
                                             &(NumberText){}));
    }
    TRY(arena_check(&scratch, error));
    return error_invalid(
        error, "cost is %s%.300s; expected a number above 0 at every point",
        isinf(search.min_cost) ? "undefined" : number_format(fmin(search.min_cost, 0)).text, point);
}

// A variable or an output that is named `duration` hides the measured one.
gasurr_status costs_init(Costs *costs, const Space *space, const gasurr_problem *problem,
                         Arena *arena, gasurr_error *error) {
    *costs = (Costs){space, .output_count = problem->output_count};
    if (!problem->cost) {
        return GASURR_OK;
    }
    SymbolTable symbols = space_get_symbols(space, problem);
    gasurr_output *outputs = NEW(arena, gasurr_output, costs->output_count + 1);
    costs->operands = NEW(arena, double, costs->output_count + 1);
    TRY(arena_check(arena, error));
    memcpy(outputs, problem->outputs, costs->output_count * sizeof *outputs);
    outputs[symbols.output_count++].name = "duration";
    symbols.outputs = outputs;
    TRY(formula_parse(&costs->formula, problem->cost, symbols, arena, error));
    return check_positive(costs, problem, error);
}

bool costs_read_duration(const Costs *costs) {
    size_t count = costs->formula.output_count;
    return count > 0 && costs->formula.outputs[count - 1] == costs->output_count;
}

double costs_compute(const Costs *costs, const double *x, const double *outputs, double duration) {
    if (!costs_are_defined(costs) || (!outputs && !costs_are_exact(costs))) {
        return 0;
    }
    if (outputs) {
        memcpy(costs->operands, outputs, costs->output_count * sizeof *outputs);
        costs->operands[costs->output_count] = duration > 0 ? duration : NAN;
    }
    return fmax(formula_evaluate(&costs->formula, x, costs->operands), 0);
}

static double compute_mean(const Costs *costs, size_t level) {
    LevelCosts sum = costs->levels[level];
    for (size_t i = 0; costs->levels[level].known_count == 0 && i < COUNT_OF(costs->levels); i++) {
        sum.known_sum += costs->levels[i].known_sum;
        sum.known_count += costs->levels[i].known_count;
    }
    return sum.known_count ? sum.known_sum / (double)sum.known_count : 0;
}

double costs_predict(const Costs *costs, const double *x) {
    return costs_are_exact(costs) ? costs_compute(costs, x, nullptr, 0)
                                  : compute_mean(costs, roles_find_level(costs->space, x));
}

void costs_add_trial(Costs *costs, const double *x) {
    costs->levels[roles_find_level(costs->space, x)].trial_count +=
        roles_is_target_task(costs->space, x);
}

void costs_add_cost(Costs *costs, const double *x, double cost) {
    if (cost > 0 && roles_is_target_task(costs->space, x)) {
        LevelCosts *level = &costs->levels[roles_find_level(costs->space, x)];
        level->known_sum += cost;
        level->known_count++;
    }
}

double costs_compute_total(const Costs *costs) {
    double total = 0;
    for (size_t i = 0; i < COUNT_OF(costs->levels); i++) {
        const LevelCosts *level = &costs->levels[i];
        total += level->known_sum +
                 (double)(level->trial_count - level->known_count) * compute_mean(costs, i);
    }
    return total;
}
