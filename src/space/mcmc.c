// Moves are scaled by the difference between two chains (ter Braak's differential evolution Markov
// chain), so they adapt to a region's size and orientation.
#include "space/mcmc.h"

#include "space/equality.h"

#include <math.h>
#include <string.h>

// A violated mixture outweighs any violation of another constraint.
constexpr double MIXTURE_VIOLATION = 1e250;

// For each move of a chain, which can afford to fail.
constexpr size_t MOVE_BRANCH_COUNT = 16;

void mcmc_draw_state(const Space *space, Random *random, double *state) {
    for (size_t i = 0; i < space->variable_count; i++) {
        state[i] = variable_sample(&space->domains[i], random_uniform(random));
    }
    for (size_t i = 0; i < space->mixture_count; i++) {
        mixture_sample(&space->mixtures[i], space->domains, random, state);
    }
}

void mcmc_state_to_point(const Space *space, double *x) {
    space_apply_conditions(space, x);
    for (size_t i = 0; i < space->mixture_count && space->has_conditions; i++) {
        if (!mixture_is_satisfied(&space->mixtures[i], x)) {
            mixture_repair(&space->mixtures[i], space->domains, x);
            space_apply_conditions(space, x);
        }
    }
}

static double compute_mixture_violation(const Space *space, const double *x) {
    double sum = 0;
    for (size_t i = 0; i < space->mixture_count; i++) {
        sum += mixture_is_satisfied(&space->mixtures[i], x) ? 0 : MIXTURE_VIOLATION;
    }
    return sum;
}

double mcmc_compute_violation(const Space *space, const double *state) {
    double sum = compute_mixture_violation(space, state);
    const double *x = state;
    if (space->has_conditions) {
        mcmc_state_to_point(space,
                            memcpy(space->workspace, state, space->variable_count * sizeof *state));
        x = space->workspace;
        sum += compute_mixture_violation(space, x);
    }
    for (size_t i = 0; i < space->constraint_count; i++) {
        sum += square(input_constraint_compute_violation(&space->constraints[i], x));
    }
    return sum;
}

typedef struct {
    const Space *space;
    Random *random;
    const double *from, *to; // the states of two chains
    double factor;           // of their difference
} Move;

// Each of these changes `x`, and returns false if the move must be rejected.

static bool shift_on_grid(const Move *move, size_t v, bool at_least_one, double *x) {
    const Variable *domain = &move->space->domains[v];
    double levels = round(move->factor * ((double)variable_find_level(domain, move->to[v]) -
                                          (double)variable_find_level(domain, move->from[v])));
    if (levels == 0 && at_least_one) {
        levels = random_bits(move->random) & 1 ? 1 : -1;
    }
    double level = (double)variable_find_level(domain, x[v]) + levels;
    if (level < 0 || level >= domain->level_count) {
        return false;
    }
    double previous = x[v];
    x[v] = variable_snap(domain, variable_get_level_value(domain, (size_t)level));
    return !domain->log || random_uniform(move->random) * x[v] < previous;
}

static bool shift_variable(const Move *move, size_t v, bool at_least_one, double *x) {
    const Variable *domain = &move->space->domains[v];
    if (domain->level_count > 0) {
        return shift_on_grid(move, v, at_least_one, x);
    }
    x[v] = domain->log && !move->space->mixture_by_variable[v]
               ? x[v] * pow(move->to[v] / move->from[v], move->factor)
               : x[v] + move->factor * (move->to[v] - move->from[v]);
    bool is_within_bounds = x[v] >= domain->min && x[v] <= domain->max;
    x[v] = is_within_bounds ? variable_snap(domain, x[v]) : x[v];
    return is_within_bounds;
}

// Between two nonzero components, which both stay nonzero.
static bool transfer_between_components(const Move *move, const Mixture *mixture, double *x) {
    const Variable *domains = move->space->domains;
    size_t a = mixture_pick_component(mixture, x, true, SIZE_MAX, move->random);
    size_t b = mixture_pick_component(mixture, x, true, a, move->random);
    if (b == SIZE_MAX) {
        return false;
    }
    double sum = x[a] + x[b];
    if (!shift_variable(move, a, true, x)) {
        return false;
    }
    x[b] = variable_snap(&domains[b], sum - x[a]);
    return x[a] != 0 && x[b] != 0 && fabs(x[a] + x[b] - sum) <= 1e-15 * fabs(sum);
}

static bool shift_random_variable(const Move *move, double *x) {
    const Space *space = move->space;
    size_t v = space->constrained_variables[random_index(move->random, space->constrained_count)];
    return space->mixture_by_variable[v]
               ? transfer_between_components(move, space->mixture_by_variable[v], x)
               : shift_variable(move, v, true, x);
}

static bool shift_all_variables(const Move *move, double *x) {
    const Space *space = move->space;
    for (size_t i = 0; i < space->constrained_count; i++) {
        size_t v = space->constrained_variables[i];
        const Mixture *mixture = space->mixture_by_variable[v];
        bool is_fixed = mixture
                            ? !mixture_is_simple(mixture) || (mixture->step > 0 && move->factor < 1)
                            : space->domains[v].labels != nullptr;
        if (!is_fixed && !shift_variable(move, v, false, x)) {
            return false;
        }
    }
    return true;
}

static void resample_random_variable(const Space *space, Random *random, double *x) {
    size_t v = space->constrained_variables[random_index(random, space->constrained_count)];
    const Mixture *mixture = space->mixture_by_variable[v];
    if (mixture) {
        size_t other = mixture->components[random_index(random, mixture->component_count)];
        mixture_resample_pair(mixture, space->domains, v, other, random, x);
    } else {
        x[v] = variable_sample(&space->domains[v], random_uniform(random));
    }
}

static bool propose_move(const Space *space, Random *random, double *x, bool *is_resampled) {
    static const double factors[] = {1, 1, 0.5, 0.5, 0.25, 0.25, 0.12, 0.05};
    Move move = {
        .space = space,
        .random = random,
        .from = &space->chains.states[random_index(random, CHAIN_COUNT) * space->variable_count],
        .to = &space->chains.states[random_index(random, CHAIN_COUNT) * space->variable_count],
        .factor = factors[random_index(random, COUNT_OF(factors))],
    };
    move.factor *= move.factor < 1 ? 0.5 + random_uniform(random) : 1;
    switch (random_index(random, 6)) {
    case 0:
        resample_random_variable(space, random, x);
        *is_resampled = true;
        return true;
    case 1: {
        bool first = shift_random_variable(&move, x);
        return first && shift_random_variable(&move, x);
    }
    case 2:
    case 3:
        return shift_random_variable(&move, x);
    default:
        return shift_all_variables(&move, x);
    }
}

size_t mcmc_get_step_count(const Space *space) {
    return space->constrained_count ? 24 + 4 * space->constrained_count : 0;
}

// A shift is rejected if it leaves the bounds before its projection, so for detailed balance the
// reverse shift from the projected point `x` must stay within them too.
static bool is_reversible(const Space *space, const double *state, const double *shifted,
                          const double *x) {
    for (size_t v = 0; v < space->variable_count; v++) {
        const Variable *domain = &space->domains[v];
        double reversed = domain->log && !space->mixture_by_variable[v]
                              ? x[v] * (state[v] / shifted[v])
                              : x[v] + (state[v] - shifted[v]);
        if (x[v] != shifted[v] && (reversed < domain->min || reversed > domain->max)) {
            return false;
        }
    }
    return true;
}

// Returns a move from `state` to the equalities. A shift stays symmetric if it is projected, and a
// resampled value if the other variables alone compensate, so linear equalities are sampled
// uniformly.
static bool project_move(const Space *space, const double *state, bool is_resampled, double *next) {
    SCRATCH(scratch);
    double *x = COPY(&scratch, next, space->variable_count);
    bool *is_fixed = NEW(&scratch, bool, space->variable_count);
    if (scratch.failed) {
        return false;
    }
    for (size_t v = 0; v < space->variable_count; v++) {
        is_fixed[v] = is_resampled && next[v] != state[v];
    }
    mcmc_state_to_point(space, x);
    EqualityOptions options = {is_fixed, true, is_resampled ? MOVE_BRANCH_COUNT : 0};
    if (!equality_project_point(space, options, x) ||
        !(is_resampled || is_reversible(space, state, next, x))) {
        return false;
    }
    for (size_t v = 0; v < space->variable_count; v++) {
        next[v] = isnan(x[v]) && !space->mixture_by_variable[v] ? next[v] : zero_if_absent(x[v]);
    }
    return mcmc_compute_violation(space, next) == 0;
}

void mcmc_advance_chain(const Space *space, double threshold, Random *random, double *state) {
    size_t bytes = space->variable_count * sizeof *state;
    double *next = space->workspace + space->variable_count;
    for (size_t i = mcmc_get_step_count(space); i > 0; i--) {
        memcpy(next, state, bytes);
        bool is_resampled = false;
        if (propose_move(space, random, next, &is_resampled) &&
            (mcmc_compute_violation(space, next) <= threshold ||
             (space->has_equalities && threshold == 0 &&
              project_move(space, state, is_resampled, next)))) {
            memcpy(state, next, bytes);
        }
    }
}

void mcmc_sample_point(const Space *space, Random *random, double *x) {
    const double *state =
        &space->chains.states[random_index(random, CHAIN_COUNT) * space->variable_count];
    for (size_t v = 0; v < space->variable_count; v++) {
        x[v] = variable_sample(&space->domains[v], random_uniform(random));
    }
    for (size_t i = 0; i < space->constrained_count; i++) {
        x[space->constrained_variables[i]] = state[space->constrained_variables[i]];
    }
    mcmc_advance_chain(space, 0, random, x);
    mcmc_state_to_point(space, x);
}
