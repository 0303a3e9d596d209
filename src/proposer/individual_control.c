// Individual-based evolution control: the surrogate ranks an enlarged generation, of which only the
// best and representatives of other niches are evaluated.
#include "proposer/evolution_control.h"
#include "proposer/offspring.h"
#include "proposer/tuning.h"

static gasurr_status propose(ProposalContext *context, State, gasurr_error *error) {
    const Options *options = context->search.options;
    size_t evaluated_count = options_get_size(options, "evaluated", 0);
    size_t total = max_size(evaluated_count, context->requested_count);
    size_t min_count =
        total * (total > evaluated_count ? TUNING.control.min_offspring_per_point : 1);
    size_t offspring_count = max_size(options_get_size(options, "offspring", 0), min_count);
    EvolutionControlPlan plan = {.population_size = MAX_BATCH_ROWS,
                                 .offspring_count = offspring_count,
                                 .local_offspring_count = offspring_count,
                                 .control_fraction = (double)total / (double)offspring_count,
                                 .total = total};
    return evolution_control_propose(context, plan, error);
}

static const OptionSpec OPTIONS[] = {
    POPULATION_OPTION,
    {"offspring", OPTION_INTEGER, .min = 1, .max = 100'000, .default_value = "500"},
    {"evaluated", OPTION_INTEGER, .min = 1, .max = 10'000, .default_value = "4"},
    LOCAL_SEARCH_OPTION,
    {},
};

const ProposerType INDIVIDUAL_CONTROL_PROPOSER = {.name = "individual_control",
                                                  .options = OPTIONS,
                                                  .uses_models = true,
                                                  .is_generational = true,
                                                  .propose = propose};

const ProposerType MODEL_FREE_INDIVIDUAL_PROPOSER = {.name = "individual_control",
                                                     .options = OPTIONS,
                                                     .is_generational = true,
                                                     .is_due = evolution_control_has_parents,
                                                     .propose = propose};
