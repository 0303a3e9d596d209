// Generation-based evolution control: several generations see only the surrogate, and then a whole
// one is evaluated on the true objective.
#include "proposer/evolution_control.h"
#include "proposer/offspring.h"
#include "proposer/tuning.h"

#include <math.h>

// The last evaluated generation.
typedef struct {
    double first_point_index; // in History.points
    double count;
    double predicted[];
} GenerationState;

// E / E_max: the fraction of its pairs that the model ranked wrongly, over the half that random
// ranking gets wrong.
static double compute_ranking_error(Trials ranked, const GenerationState *state) {
    size_t first = (size_t)state->first_point_index, count = (size_t)state->count;
    double pair_count = 0, discordant_count = 0;
    for (size_t i = 0; i < ranked.count; i++) {
        size_t better = ranked.items[i]->point_index - first;
        for (size_t j = i + 1; better < count && j < ranked.count; j++) {
            size_t worse = ranked.items[j]->point_index - first;
            pair_count += worse < count;
            discordant_count +=
                worse < count && state->predicted[better] <= state->predicted[worse];
        }
    }
    return pair_count > 0 ? fmin(2 * discordant_count / pair_count, 1) : 1;
}

// Jin et al. (2002): the fraction of evaluated generations grows with the model's error.
static double compute_control_fraction(const SearchContext *search, const GenerationState *state) {
    if (options_has_value(search->options, "schedule", "fixed")) {
        return 1 / (1 + options_get_real(search->options, "model_generations", 0));
    }
    double min = options_get_real(search->options, "share_min", 0);
    double max = options_get_real(search->options, "share_max", 0);
    return min + compute_ranking_error(search->ranked, state) * (max - min);
}

static gasurr_status record_predictions(ProposalContext *context, GenerationState *state,
                                        gasurr_error *error) {
    const History *history = context->search.history;
    AcquisitionContext *acquisition = context->acquisition;
    size_t count = min_size(context->proposed.count, proposal_get_population(context));
    ObjectiveVector *vectors = NEW(context->search.arena, ObjectiveVector, count);
    TRY(arena_check(context->search.arena, error));
    state->first_point_index = (double)history->points.count;
    state->count = (double)count;
    for (size_t i = 0; i < count; i++) {
        encoding_encode_points(&history->encoding, history->space, 1,
                               point_set_get(&context->proposed, i), acquisition->row_buffer);
        vectors[i] = model_set_predict_objectives(&acquisition->models, acquisition->row_buffer);
        state->predicted[i] = vectors[i].values[0];
    }
    // Several objectives are ranked as the trials are.
    return acquisition->incumbent.has_front
               ? pareto_compute_nsga2_fitness(count, vectors, state->predicted, error)
               : GASURR_OK;
}

static gasurr_status propose(ProposalContext *context, State node, gasurr_error *error) {
    size_t population = proposal_get_population(context);
    GenerationState *state = STATE_GET(node, GenerationState, population);
    if (!state) {
        return error_no_memory(error);
    }
    size_t total = max_size(population, context->requested_count);
    // Generations without selection would only add drift, so the matched control has none.
    double fraction = context->acquisition ? compute_control_fraction(&context->search, state) : 1;
    EvolutionControlPlan plan = {
        .population_size = total,
        .offspring_count = max_size(total, TUNING.control.first_generation_size),
        .generation_count = (size_t)round(1 / fraction) - 1,
        .local_offspring_count = max_size(TUNING.control.min_offspring_per_point * total,
                                          TUNING.control.local_offspring_count),
        .control_fraction = fraction,
        .total = total};
    TRY(evolution_control_propose(context, plan, error));
    return context->acquisition ? record_predictions(context, state, error) : GASURR_OK;
}

static const OptionSpec OPTIONS[] = {
    POPULATION_OPTION,
    {"schedule", .words = {"adaptive", "fixed"}, .default_value = "adaptive"},
    {"model_generations", OPTION_INTEGER, .min = 1, .max = 1000, .default_value = "10",
     .condition = {"schedule", "fixed"}},
    {"share_min", OPTION_REAL, .min = 0.001, .max = 1, .default_value = "0.04",
     .at_most = "share_max", .condition = {"schedule", "adaptive"}},
    {"share_max", OPTION_REAL, .min = 0.001, .max = 1, .default_value = "0.2",
     .condition = {"schedule", "adaptive"}},
    LOCAL_SEARCH_OPTION,
    {},
};

const ProposerType GENERATION_CONTROL_PROPOSER = {.name = "generation_control",
                                                  .options = OPTIONS,
                                                  .uses_models = true,
                                                  .is_generational = true,
                                                  .propose = propose};

const ProposerType MODEL_FREE_GENERATION_PROPOSER = {
    .name = "generation_control",
    .options = (const OptionSpec[]){POPULATION_OPTION, LOCAL_SEARCH_OPTION, {}},
    .is_generational = true,
    .is_due = evolution_control_has_parents,
    .propose = propose};
