// Divides the evaluations between the trust region and the global search, by what each is gaining.
#include "model/region_model.h"
#include "proposer/trust_region.h"
#include "proposer/tuning.h"

// Fewer significant digits than this come from an instrument, and so are noisy.
constexpr int MIN_COMPUTED_DIGITS = 9;

bool trust_region_is_applicable(const ProposalContext *context) {
    const SearchContext *search = &context->search;
    const History *history = search->history;
    if (!search->best || history->outputs->objective_count != 1 ||
        space_has_candidates(history->space) || history->space->has_per_batch ||
        search->settings->replicates > 1 || encoding_count_continuous(&history->encoding) == 0) {
        return false;
    }
    double value = search->best->outputs[history->outputs->first_objective];
    return search->settings->source != GASURR_SOURCE_MANUAL ||
           search->settings->noise == GASURR_NOISE_NONE ||
           variable_round_to_digits(value, MIN_COMPUTED_DIGITS - 1) != value;
}

// The lead of the best trial over the best one in another basin.
static double compute_lead(const SearchContext *search) {
    const History *history = search->history;
    double other_fitness = -INFINITY;
    for (size_t id = 0; id < history->trial_count; id++) {
        const Trial *trial = history->trials[id];
        if (trial_is_eligible(trial) && trial_get_fitness(trial) > other_fitness &&
            encoding_compute_distance2(&history->encoding, trial->features,
                                       search->best->features) >
                square(TUNING.allocation.basin_radius)) {
            other_fitness = trial_get_fitness(trial);
        }
    }
    return other_fitness > -INFINITY ? fmax(trial_get_fitness(search->best) - other_fitness, 0) : 0;
}

typedef struct {
    double sum, weight;
} Gain;

// The recent improvement of the best result for each evaluation: of the others, then of the trust
// region. An improvement on a penalty does not count, since it would outweigh all later ones.
static void compute_gains(const SearchContext *search, double rates[2]) {
    const History *history = search->history;
    double min_fitness = region_compute_penalty_threshold(search);
    Gain gains[2] = {};
    double best = -INFINITY, decay = 1 - 1 / ((double)history->encoding.feature_count + 4);
    for (size_t id = 0; id < history->trial_count; id++) {
        const Trial *trial = history->trials[id];
        if (trial->public_view.state != GASURR_TRIAL_PENDING) {
            double next = trial_is_eligible(trial) ? fmax(best, trial_get_fitness(trial)) : best;
            for (size_t k = 0; k < 2; k++) {
                bool is_own = trial_is_from_trust_region(trial) == k;
                gains[k].sum =
                    decay * gains[k].sum + (is_own && best > min_fitness ? next - best : 0);
                gains[k].weight = decay * gains[k].weight + is_own;
            }
            best = next;
        }
    }
    for (size_t k = 0; k < 2; k++) {
        rates[k] = gains[k].sum / (gains[k].weight + 1);
    }
}

// At the edge of a region that fails, the global search's classifier wastes fewer trials.
static bool has_many_failures(const History *history) {
    double count = 0;
    for (size_t id = 0; history->failed_count > 0 && id < history->trial_count; id++) {
        const Trial *trial = history->trials[id];
        count +=
            trial->public_view.state == GASURR_TRIAL_FAILED && trial_is_from_trust_region(trial);
    }
    return count > TUNING.allocation.max_failed_fraction * (double)history->trial_count;
}

// A gain that is negligible beside the lead over other basins does not count, unless the budget is
// large enough to pay for digits. A trust region cannot change a category.
double trust_region_compute_fraction(const SearchContext *search, size_t requested_count) {
    const History *history = search->history;
    size_t dimension = history->encoding.feature_count;
    const AllocationLimits *limits = dimension > history->encoding.numeric_feature_count
                                         ? &TUNING.allocation.categorical
                                         : &TUNING.allocation.numeric;
    if (history->done_count < min_size(limits->delay * dimension, TUNING.allocation.max_delay) ||
        has_many_failures(history)) {
        return 0;
    }
    double rates[2];
    compute_gains(search, rates);
    double fraction =
        rates[1] / (rates[0] + rates[1] + limits->negligible_gain * compute_lead(search));
    double budget = (double)max_size(search->settings->budget, history->trial_count) /
                    (double)min_size(dimension, TUNING.allocation.max_dimension);
    double budget_level = clamp(budget / TUNING.allocation.small_budget - 1, 0, 1);
    double min = limits->min + budget_level * (limits->large_budget_min - limits->min);
    return fmin(fmax(fraction, min), history->pending_count + requested_count > 2
                                         ? fmin(TUNING.allocation.batch_max, limits->max)
                                         : limits->max);
}
