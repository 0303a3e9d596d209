#include "proposer/plugin.h"

#include "base/plugin.h"
#include "ga/operators.h"
#include "proposer/acquisition.h"
#include "proposer/offspring.h"

#include <math.h>
#include <string.h>

// One call of the plugin's `propose`.
typedef struct {
    gasurr_search public_view; // the first member, so that both have one address
    ProposalContext *context;
    const Space *space;
    const gasurr_named_plugin *plugin;
    StateBlock *state;
    GaOperators operators;
    const double *population;   // its points
    AcquisitionProblem problem; // if there are models
    double *points;             // a buffer for MAX_BATCH_ROWS points
    gasurr_error first_error;   // the first error in a function that the plugin called
} PluginCall;

static bool has_error(const PluginCall *call) {
    return call->first_error.status != GASURR_OK;
}

#define record_error(call, ...)                                                                    \
    error_set(has_error(call) ? nullptr : &(call)->first_error, GASURR_FAILED, __VA_ARGS__)

// A trial outside the bounds is clamped, so that the plugin may pass any point back.
static void encode_point(const Space *space, const double *values, double *x) {
    for (size_t v = 0; v < space->variable_count; v++) {
        x[v] =
            isnan(values[v]) ? 0.5 : clamp(variable_to_unit(&space->variables[v], values[v]), 0, 1);
    }
}

// Writes repaired points. `function` names the caller in the error message.
static void decode_points(PluginCall *call, const char *function, size_t count, const double *x,
                          double *values) {
    size_t dimension = call->space->variable_count;
    for (size_t i = 0; i < count; i++, x += dimension, values += dimension) {
        for (size_t v = 0; v < dimension; v++) {
            const Variable *variable = &call->space->variables[v];
            bool is_valid = x[v] >= 0 && x[v] <= 1;
            if (!is_valid) {
                record_error(call,
                             "%s got an invalid point: coordinate %zu (\"%s\") is %g; "
                             "expected a number from 0 to 1",
                             function, v, variable->name, x[v]);
            }
            values[v] = variable_from_unit(variable, is_valid ? x[v] : 0);
        }
        space_apply_conditions(call->space, values);
        space_repair(call->space, values);
    }
}

static void decode_point(gasurr_search *search, const double *x, double *values) {
    PluginCall *call = (PluginCall *)search;
    decode_points(call, "decode_point", 1, x, call->points);
    memcpy(values, call->points, search->variable_count * sizeof *values);
}

static bool resize_state(gasurr_search *search, size_t count) {
    PluginCall *call = (PluginCall *)search;
    size_t old_count = call->state->count;
    if (count > UINT32_MAX ||
        !state_resize_block(call->context->search.state.store, call->state, count)) {
        record_error(call, "resize_state cannot allocate %zu values", count);
        return false;
    }
    search->state = call->state->values;
    search->state_count = count;
    for (size_t i = old_count; i < count; i++) {
        search->state[i] = 0;
    }
    return true;
}

static void get_trial(gasurr_search *search, size_t id, double *x, gasurr_search_trial *result) {
    PluginCall *call = (PluginCall *)search;
    if (id >= search->trial_count) {
        record_error(call, "get_trial got the id %zu; expected less than %zu", id,
                     search->trial_count);
        id = 0;
    }
    const Trial *trial = call->context->search.history->trials[id];
    if (x) {
        encode_point(call->space, trial->public_view.x, x);
    }
    if (result) {
        *result = (gasurr_search_trial){trial->public_view.state, trial_is_eligible(trial),
                                        .outputs = trial->public_view.outputs};
        for (size_t k = 0; k < GASURR_MOST_GOALS; k++) {
            bool has_value = k < search->objective_count && result->state == GASURR_TRIAL_DONE;
            result->fitness[k] = has_value ? trial->objectives.values[k] : NAN;
        }
    }
}

static Random *get_random(gasurr_search *search) {
    return &((PluginCall *)search)->context->search.random;
}

static double draw_uniform(gasurr_search *search) {
    return random_uniform(get_random(search));
}

static double draw_normal(gasurr_search *search) {
    return random_normal(get_random(search));
}

static void sample_point(gasurr_search *search, double *x) {
    PluginCall *call = (PluginCall *)search;
    space_sample(call->space, get_random(search), call->points);
    encode_point(call->space, call->points, x);
}

static void create_offspring(gasurr_search *search, size_t parent_count, const double *parents,
                             double *child) {
    SCRATCH(scratch);
    PluginCall *call = (PluginCall *)search;
    double *values =
        parent_count ? NEW(&scratch, double, (parent_count * search->variable_count)) : nullptr;
    if (values) {
        decode_points(call, "create_offspring", parent_count, parents, values);
    } else if (parent_count) {
        record_error(call, "create_offspring cannot allocate %zu parents", parent_count);
    }
    ga_create_offspring(&call->operators, call->space, values ? values : call->population,
                        values ? parent_count : search->population_count, get_random(search),
                        call->points);
    encode_point(call->space, call->points, child);
}

// False also under `surrogate: none`, which is no error.
static bool check_models(PluginCall *call, const char *function) {
    if (!call->plugin->strategy->uses_surrogate) {
        record_error(call, "%s needs uses_surrogate to be true", function);
    }
    return call->context->acquisition;
}

// Predicts the fitness at the first `count` of `call->points`.
static void predict_batch(PluginCall *call, size_t objective, size_t count, double *mean,
                          double *sd) {
    const History *history = call->context->search.history;
    AcquisitionContext *acquisition = call->context->acquisition;
    const gasurr_output *output = outputs_get_objective(history->outputs, objective);
    double noise_sd[MAX_BATCH_ROWS];
    encoding_encode_points(&history->encoding, call->space, count, call->points,
                           acquisition->row_buffer);
    output_model_predict(&acquisition->models.objectives[objective].output, count,
                         acquisition->row_buffer, mean, sd, noise_sd);
    for (size_t i = 0; i < count; i++) {
        mean[i] = output->goal == GASURR_MATCH ? -fabs(mean[i] - output->match)
                                               : output_get_sign(output) * mean[i];
    }
}

static void predict(gasurr_search *search, size_t objective, size_t count, const double *points,
                    double *mean, double *sd) {
    PluginCall *call = (PluginCall *)search;
    if (objective >= search->objective_count) {
        record_error(call, "predict got the objective %zu; expected less than %zu", objective,
                     search->objective_count);
    }
    bool has_models = check_models(call, "predict") && !has_error(call);
    for (size_t first = 0; first < count; first += MAX_BATCH_ROWS) {
        size_t size = min_size(MAX_BATCH_ROWS, count - first);
        decode_points(call, "predict", size, &points[first * search->variable_count], call->points);
        if (has_models) {
            predict_batch(call, objective, size, &mean[first], sd ? &sd[first] : nullptr);
        }
    }
    for (size_t i = 0; !has_models && i < count; i++) {
        mean[i] = 0;
        *(sd ? &sd[i] : &(double){}) = 1;
    }
}

static void score_points(gasurr_search *search, size_t count, const double *points,
                         double *scores) {
    PluginCall *call = (PluginCall *)search;
    size_t dimension = search->variable_count;
    bool has_models = check_models(call, "score_points");
    for (size_t first = 0; first < count; first += MAX_BATCH_ROWS) {
        size_t size = min_size(MAX_BATCH_ROWS, count - first);
        decode_points(call, "score_points", size, &points[first * dimension], call->points);
        if (has_models) {
            acquisition_problem_score(&call->problem, size, call->points, &scores[first]);
        }
        for (size_t i = 0; !has_models && i < size; i++) {
            bool is_new = proposal_is_admissible(call->context, &call->points[i * dimension]);
            scores[first + i] = is_new ? 0 : -INFINITY;
        }
    }
}

static bool add_point(gasurr_search *search, const double *x) {
    PluginCall *call = (PluginCall *)search;
    ProposalContext *context = call->context;
    size_t old_count = context->proposed.count;
    decode_points(call, "add_point", 1, x, call->points);
    bool is_added = !has_error(call) &&
                    proposal_add_point(context, call->points, &call->first_error) == GASURR_OK &&
                    context->proposed.count > old_count;
    return is_added && (!context->acquisition ||
                        acquisition_context_add_pending(context->acquisition, call->points,
                                                        &call->first_error) == GASURR_OK);
}

static gasurr_status init_public_view(PluginCall *call, gasurr_error *error) {
    const SearchContext *search = &call->context->search;
    size_t dimension = call->space->variable_count;
    size_t population_count =
        min_size(proposal_get_population(call->context), search->ranked.count);
    gasurr_type *types = NEW(search->arena, gasurr_type, dimension);
    size_t *level_counts = NEW(search->arena, size_t, dimension);
    size_t *population = NEW(search->arena, size_t, population_count);
    call->population = proposal_copy_points(call->context, search->ranked.items, population_count);
    call->public_view =
        (gasurr_search){dimension,
                        types,
                        level_counts,
                        search->history->outputs->objective_count,
                        search->history->outputs->count,
                        search->history->trial_count,
                        search->settings->budget,
                        call->context->requested_count - call->context->proposed.count,
                        population_count,
                        population,
                        plugin_read_options(PLUGIN_STRATEGY, call->plugin->strategy->options,
                                            search->options, search->arena),
                        call->state->count,
                        call->state->values,
                        resize_state,
                        get_trial,
                        decode_point,
                        draw_uniform,
                        draw_normal,
                        sample_point,
                        create_offspring,
                        predict,
                        score_points,
                        add_point};
    TRY(arena_check(search->arena, error));
    for (size_t v = 0; v < dimension; v++) {
        types[v] = call->space->variables[v].type;
        level_counts[v] = call->space->variables[v].level_count;
    }
    for (size_t i = 0; i < population_count; i++) {
        population[i] = search->ranked.items[i]->public_view.id;
    }
    return GASURR_OK;
}

static gasurr_status propose(ProposalContext *context, State state, gasurr_error *error) {
    SearchContext *search = &context->search;
    const gasurr_strategy *spec = &search->settings->strategy;
    // As in evolution control, the matched control draws from the same stream.
    search->random = random_create_stream(~search->settings->seed, search->history->trial_count);
    PluginCall call = {
        .context = context,
        .space = search->history->space,
        .plugin = plugin_find(spec, PLUGIN_STRATEGY, spec->name),
        .state = state_get_block(state),
        .operators = ga_read_operators(search->options),
        .points = NEW(search->arena, double, (MAX_BATCH_ROWS * context->proposed.dimension))};
    TRY(call.state ? init_public_view(&call, error) : error_no_memory(error));
    if (context->acquisition) {
        TRY(proposal_build_problem(context, &context->acquisition->spec, &call.problem, error));
    }
    gasurr_error cause = {};
    const gasurr_strategy_plugin *table = call.plugin->strategy;
    int result = table->propose(&call.public_view, table->user, &cause);
    context->has_plugin_error = result || has_error(&call);
    return context->has_plugin_error
               ? plugin_report_error(call.plugin, "propose", result,
                                     has_error(&call) ? &call.first_error : &cause, error)
               : GASURR_OK;
}

static bool is_due(const ProposalContext *context) {
    return proposal_get_step(context) >= context->parameters.initial_size &&
           context->search.ranked.count > 0;
}

const ProposerType *proposer_wrap_plugin(const gasurr_named_plugin *plugin, bool uses_models,
                                         Arena *arena) {
    ProposerType type = {
        .name = plugin->name,
        .options = plugin_declare_options(PLUGIN_STRATEGY, plugin->strategy->options, arena),
        .uses_models = uses_models,
        .is_generational = true,
        .is_due = is_due,
        .propose = propose};
    return COPY(arena, &type, 1);
}
