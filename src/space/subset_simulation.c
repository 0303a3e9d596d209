// Finds rare feasible points by subset simulation (Au and Beck). At each stage the chains with the
// smallest violations replace the others, and all advance under that threshold. The product of the
// surviving fractions estimates the feasible fraction of the space.
#include "space/subset_simulation.h"

#include "base/text_stream.h"
#include "space/enumeration.h"
#include "space/mcmc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t SEED_COUNT = CHAIN_COUNT / 4;
constexpr size_t MAX_STALL_COUNT = 8;
constexpr size_t FINAL_ADVANCE_COUNT = 3;
constexpr double SWEEPS_PER_REPAIR = 400;

// In terms evaluated; each about a nanosecond.
constexpr double MAX_OPERATIONS = 8e7;
constexpr double MAX_FALLBACK_OPERATIONS = 6e8;
constexpr double MAX_ENUMERATION_OPERATIONS = 5e7;

typedef struct {
    Space *space;
    Random random;
    double violations[CHAIN_COUNT];
    double threshold; // no chain's violation exceeds it
} Simulation;

static double *get_state(const Space *space, size_t i) {
    return &space->chains.states[i * space->variable_count];
}

static gasurr_status find_constrained_variables(Space *space, Arena *arena, gasurr_error *error) {
    bool *marked = NEW(arena, bool, space->variable_count);
    size_t *constrained = NEW(arena, size_t, space->variable_count);
    TRY(arena_check(arena, error));
    for (const InputConstraint *constraint = space->constraints;
         constraint < space->constraints + space->constraint_count; constraint++) {
        for (size_t i = 0; i < constraint->inequality.variable_count; i++) {
            marked[constraint->inequality.variables[i]] = true;
        }
    }
    space->constrained_variables = constrained;
    space->constrained_count = 0;
    for (size_t i = space->variable_count; i-- > 0;) {
        size_t v = space->dependency_order[i];
        if (!marked[v] && !space->mixture_by_variable[v]) {
            continue;
        }
        for (size_t j = 0; j < space->when[v].count; j++) {
            marked[space->when[v].items[j].variable] = true;
        }
        constrained[space->constrained_count] = v;
        space->constrained_count +=
            space->domains[v].level_count != 1 || space->mixture_by_variable[v];
    }
    return GASURR_OK;
}

// Copies the chains within the threshold over the others, and returns their fraction.
static double resample_chains(Simulation *simulation) {
    size_t seeds[CHAIN_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < CHAIN_COUNT; i++) {
        seeds[count] = i;
        count += simulation->violations[i] <= simulation->threshold;
    }
    for (size_t i = 0; i < CHAIN_COUNT && count > 0; i++) {
        if (simulation->violations[i] > simulation->threshold) {
            memcpy(get_state(simulation->space, i), get_state(simulation->space, seeds[i % count]),
                   simulation->space->variable_count * sizeof(double));
        }
    }
    return (double)count / CHAIN_COUNT;
}

static void advance_chains(Simulation *simulation) {
    for (size_t i = 0; i < CHAIN_COUNT; i++) {
        mcmc_advance_chain(simulation->space, simulation->threshold, &simulation->random,
                           get_state(simulation->space, i));
        simulation->violations[i] =
            mcmc_compute_violation(simulation->space, get_state(simulation->space, i));
    }
}

// False if the chains' violations are all nearly equal.
static bool lower_threshold(Simulation *simulation) {
    double sorted[CHAIN_COUNT];
    qsort(memcpy(sorted, simulation->violations, sizeof sorted), CHAIN_COUNT, sizeof *sorted,
          compare_numbers);
    size_t last = SEED_COUNT - 1;
    while (last > 0 && sorted[last] == simulation->threshold) {
        last--;
    }
    bool has_progressed = sorted[last] < simulation->threshold * (1 - 1e-4);
    simulation->threshold = sorted[last];
    return has_progressed;
}

static void run_stages(Simulation *simulation, double max_operations) {
    Space *space = simulation->space;
    double stage_operations =
        (double)CHAIN_COUNT * mcmc_get_step_count(space) * (space->operations_per_check + 10);
    size_t stall_count = 0;
    for (size_t stage = 1; stall_count < MAX_STALL_COUNT; stage++) {
        stall_count = lower_threshold(simulation) ? 0 : stall_count + 1;
        space->chains.feasible_fraction *= resample_chains(simulation);
        if (simulation->threshold == 0 || stage * stage_operations > max_operations) {
            return;
        }
        advance_chains(simulation);
    }
}

// Replaces the state of chain `i` by a point.
static void set_state(Simulation *simulation, size_t i, const double *x) {
    const Space *space = simulation->space;
    double *state = get_state(space, i);
    for (size_t v = 0; v < space->variable_count; v++) {
        state[v] = isnan(x[v]) ? space->domains[v].min : x[v];
    }
    simulation->violations[i] = mcmc_compute_violation(space, state);
    simulation->threshold = simulation->violations[i] == 0 ? 0 : simulation->threshold;
}

static bool accept_first_point(void *simulation, const double *x) {
    set_state(simulation, 0, x);
    return false;
}

// A failing repair takes each constraint's gradient many times, and a nonlinear one costs an
// evaluation for each of its variables.
static size_t compute_repair_budget(const Space *space) {
    double pass_count = 1;
    for (const InputConstraint *constraint = space->constraints;
         constraint < space->constraints + space->constraint_count; constraint++) {
        pass_count += constraint->weights ? 1 : (double)constraint->inequality.variable_count;
    }
    return (size_t)clamp(MAX_OPERATIONS /
                             (SWEEPS_PER_REPAIR * pass_count * space->operations_per_check),
                         1, CHAIN_COUNT);
}

// For a region too small or too disconnected for the chains.
static gasurr_status run_fallback_search(Simulation *simulation, const double *known_points,
                                         size_t known_count, gasurr_error *error) {
    const Space *space = simulation->space;
    double *x = space->workspace + (WORKSPACE_POINT_COUNT - 2) * space->variable_count;
    size_t repair_count = compute_repair_budget(space);
    for (size_t i = 0; i < repair_count; i++) {
        memcpy(x, get_state(space, i), space->variable_count * sizeof *x);
        space_repair(space, x);
        set_state(simulation, i, x);
    }
    for (size_t i = 0; i < min_size(known_count, CHAIN_COUNT); i++) {
        set_state(simulation, i, &known_points[i * space->variable_count]);
    }
    if (simulation->threshold > 0) { // on grids, repairs end near the region but seldom in it
        simulation->threshold = INFINITY;
        run_stages(simulation, MAX_FALLBACK_OPERATIONS);
    }
    Enumeration enumeration = {space, accept_first_point, simulation,
                               .max_operations = MAX_ENUMERATION_OPERATIONS};
    return simulation->threshold > 0 ? enumeration_run(&enumeration, error) : GASURR_OK;
}

gasurr_status space_init_chains(Space *space, const double *known_points, size_t known_count,
                                Arena *arena, gasurr_error *error) {
    space->chains = (Chains){.feasible_fraction = 1, .is_fraction_known = true};
    if (space->is_simple) {
        return GASURR_OK;
    }
    space->chains.states = NEW(arena, double, (CHAIN_COUNT * space->variable_count));
    TRY(find_constrained_variables(space, arena, error));
    Simulation simulation = {.space = space, .threshold = INFINITY};
    for (size_t i = 0; i < CHAIN_COUNT; i++) {
        mcmc_draw_state(space, &simulation.random, get_state(space, i));
        simulation.violations[i] = mcmc_compute_violation(space, get_state(space, i));
    }
    if (!space->has_equalities) { // whose region has no volume, so that only repair finds it
        run_stages(&simulation, MAX_OPERATIONS);
    }
    if (simulation.threshold > 0) {
        TRY(run_fallback_search(&simulation, known_points, known_count, error));
        space->chains = (Chains){.states = space->chains.states};
        if (simulation.threshold > 0) {
            return GASURR_INVALID;
        }
        resample_chains(&simulation);
    }
    double stage_operations =
        (double)CHAIN_COUNT * mcmc_get_step_count(space) * space->operations_per_check;
    for (size_t i = 1; i <= FINAL_ADVANCE_COUNT && i * stage_operations < MAX_OPERATIONS &&
                       space->chains.feasible_fraction < 0.2;
         i++) {
        advance_chains(&simulation);
    }
    return GASURR_OK;
}

// Marks the constraints that contribute appreciably to this state's violation, and the mixtures of
// their variables.
static void mark_conflicts(const Space *space, const double *state) {
    double violation = mcmc_compute_violation(space, state);
    double *x = memcpy(space->workspace, state, space->variable_count * sizeof *x);
    mcmc_state_to_point(space, x);
    bool *mixtures = space->conflicting + space->variable_count;
    for (size_t m = 0; m < space->mixture_count; m++) {
        mixtures[m] |= !mixture_is_satisfied(&space->mixtures[m], x);
    }
    for (const InputConstraint *constraint = space->constraints;
         constraint < space->constraints + space->constraint_count; constraint++) {
        if (square(input_constraint_compute_violation(constraint, x)) <
            1e-3 * violation / space->constraint_count) {
            continue;
        }
        mixtures[space->mixture_count + constraint->source_index] = true;
        for (size_t i = 0; i < constraint->inequality.variable_count; i++) {
            const Mixture *mixture =
                space->mixture_by_variable[constraint->inequality.variables[i]];
            if (mixture) {
                mixtures[mixture - space->mixtures] = true;
            }
        }
    }
}

static bool is_equality_on_grids(const Space *space, const InputConstraint *constraint) {
    bool has_grid = false;
    for (size_t i = 0; i < constraint->inequality.variable_count; i++) {
        const Variable *variable = &space->variables[constraint->inequality.variables[i]];
        if (variable->level_count == 0 && !variable->significant_digits) {
            return false;
        }
        has_grid |= variable->level_count != 1;
    }
    return has_grid && constraint->role != ROLE_INEQUALITY;
}

gasurr_status space_report_conflict(const Space *space, size_t *invalid_index,
                                    gasurr_error *error) {
    for (size_t i = 0; i < CHAIN_COUNT; i++) {
        mark_conflicts(space, get_state(space, i));
    }
    SCRATCH(scratch);
    TextStream text;
    if (!text_stream_open(&text, &scratch)) {
        return error_no_memory(error);
    }
    *invalid_index = SIZE_MAX;
    bool has_discrete_equality = false;
    for (size_t i = 0, last = 0; i < space->mixture_count + space->constraint_count; i++) {
        const Mixture *mixture = i < space->mixture_count ? &space->mixtures[i] : nullptr;
        const InputConstraint *constraint =
            mixture ? nullptr : &space->constraints[i - space->mixture_count];
        size_t entry = space->variable_count +
                       (constraint ? space->mixture_count + constraint->source_index : i);
        if (space->conflicting[entry] && entry != last) {
            fprintf(
                text.file,
                constraint
                    ? "\n  %.200s"
                    : "\n  the mixture with %s, for its total, steps, bounds and component count",
                constraint ? constraint->text : space->names[mixture->components[0]]);
            *invalid_index = min_size(*invalid_index, last = entry);
            has_discrete_equality |= constraint && is_equality_on_grids(space, constraint);
        }
    }
    const char *list = text_stream_close(&text);
    TRY(arena_check(&scratch, error));
    return error_invalid(
        error, "found no point within the bounds that satisfies:%s%s", list,
        has_discrete_equality
            ? "\nAn equality must hold exactly, and its variables take only discrete values. Make "
              "one of them continuous, or write a range: LOW <= ... <= HIGH."
            : "");
}
