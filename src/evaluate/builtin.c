// A built-in benchmark, mapped to the config's variables and outputs by name and label.
#include "base/names.h"
#include "evaluate/driver.h"
#include "problems/problems.h"

typedef struct {
    const Builtin *builtin;
    Space space;       // of the built-in
    size_t *variables; // for each variable of the config, its index in the built-in
    double **labels;   // for each of those with labels, the built-in's value of each label
    size_t *outputs;   // for each output of the config, its index in the built-in
    double *x, *values;
} BuiltinMapping;

static gasurr_status map_values(const Variable *configured, const Variable *native, double **labels,
                                Arena *arena, gasurr_error *error) {
    if (native->item_count && configured->item_count) {
        return permutation_read_labels(variable_get_labels(native), variable_get_labels(configured),
                                       &(double){}, error);
    }
    if (native->item_count || configured->item_count) {
        return error_invalid(error, "variable \"%s\" must %sbe a permutation", native->name,
                             native->item_count ? "" : "not ");
    }
    if (native->labels && !configured->labels) {
        return error_invalid(error, "variable \"%s\" must be a categorical", native->name);
    }
    double low = configured->min, high = configured->max;
    if (configured->labels) {
        *labels = NEW(arena, double, configured->level_count);
        TRY(arena_check(arena, error));
        for (size_t i = 0; i < configured->level_count; i++) {
            TRY(variable_parse(native, configured->labels[i], &(*labels)[i], error));
            low = i && low < (*labels)[i] ? low : (*labels)[i];
            high = i && high > (*labels)[i] ? high : (*labels)[i];
        }
    }
    if (low < native->min || high > native->max) {
        return error_invalid(error, "variable \"%s\" spans %s to %s; expected it within %s to %s",
                             native->name, number_format(low).text, number_format(high).text,
                             number_format(native->min).text, number_format(native->max).text);
    }
    if (native->type == GASURR_INTEGER && configured->type == GASURR_REAL) {
        return error_invalid(error, "variable \"%s\" must be an integer", native->name);
    }
    return GASURR_OK;
}

static gasurr_status map_variables(BuiltinMapping *mapping, const Space *space, Arena *arena,
                                   gasurr_error *error) {
    bool *is_mapped = NEW(arena, bool, mapping->space.variable_count);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < space->variable_count; i++) {
        const Variable *configured = &space->variables[i];
        TRY(space_find_variable(&mapping->space, configured->name, &mapping->variables[i], error));
        if (space->when[i].count) {
            return error_invalid(error, "variable \"%s\" cannot be absent", configured->name);
        }
        is_mapped[mapping->variables[i]] = true;
        TRY(map_values(configured, &mapping->space.variables[mapping->variables[i]],
                       &mapping->labels[i], arena, error));
    }
    for (size_t i = 0; i < mapping->space.variable_count; i++) {
        if (!is_mapped[i]) {
            return error_invalid(error, "variable \"%s\" is missing",
                                 mapping->space.variables[i].name);
        }
    }
    return GASURR_OK;
}

static gasurr_status map_outputs(BuiltinMapping *mapping, const Outputs *outputs, Arena *arena,
                                 gasurr_error *error) {
    const gasurr_problem *native = &mapping->builtin->problem;
    const char **names = NEW(arena, const char *, native->output_count);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < native->output_count; i++) {
        names[i] = native->outputs[i].name;
    }
    size_t measured_count = 0;
    for (size_t i = 0; i < outputs->count; i++) {
        measured_count += !outputs->items[i].formula;
        if (outputs->items[i].curve) {
            return error_invalid(error, "it gives no curve for \"%s\"", outputs->items[i].name);
        }
    }
    // A single output is unambiguous, so it can have any name.
    for (size_t i = 0; i < outputs->count && (native->output_count > 1 || measured_count > 1);
         i++) {
        TRY(outputs->items[i].formula
                ? GASURR_OK
                : names_find("output", names, native->output_count, outputs->items[i].name,
                             &mapping->outputs[i], error));
    }
    return GASURR_OK;
}

static gasurr_status map_config(BuiltinMapping *mapping, const Config *config, Arena *arena,
                                gasurr_error *error) {
    mapping->builtin = config->objective.builtin;
    const gasurr_problem *native = &mapping->builtin->problem;
    TRY(space_init(&mapping->space, native, arena, nullptr, error));
    mapping->variables = NEW(arena, size_t, config->space.variable_count);
    mapping->labels = NEW(arena, double *, config->space.variable_count);
    mapping->outputs = NEW(arena, size_t, config->outputs.count);
    mapping->x = NEW(arena, double, native->variable_count);
    mapping->values = NEW(arena, double, native->output_count);
    TRY(map_variables(mapping, &config->space, arena, error));
    if (native->mixture_count > config->space.mixture_count) {
        return error_invalid(error, "expected a mixture of its fractions under `constraints`");
    }
    return map_outputs(mapping, &config->outputs, arena, error);
}

static gasurr_status builtin_open(Evaluator *evaluator, gasurr_error *error) {
    const Objective *objective = &evaluator->config->objective;
    evaluator->state = NEW(&evaluator->arena, BuiltinMapping, 1);
    TRY(arena_check(&evaluator->arena, error));
    gasurr_status status =
        map_config(evaluator->state, evaluator->config, &evaluator->arena, error);
    if (status == GASURR_INVALID && error) {
        return error_invalid(error, "%s: builtin %s: %s", objective->source_location,
                             objective->name, error->message);
    }
    return status;
}

static gasurr_status builtin_advance(Evaluator *evaluator, Job *job, gasurr_error *error) {
    const Config *config = evaluator->config;
    const BuiltinMapping *mapping = evaluator->state;
    for (size_t i = 0; i < config->space.variable_count; i++) {
        const double *labels = mapping->labels[i];
        size_t v = mapping->variables[i];
        mapping->x[v] = labels ? labels[(size_t)job->x[i]] : job->x[i];
        if (config->space.variables[i].item_count) { // the config may list its labels in any order
            const char *text =
                variable_format(&config->space.variables[i], job->x[i], &(NumberText){});
            TRY(variable_parse(&mapping->space.variables[v], text, &mapping->x[v], error));
        }
    }
    builtin_evaluate(mapping->builtin, mapping->x, mapping->values);
    for (size_t i = 0; i < config->outputs.count; i++) {
        job->outputs[i] = mapping->values[mapping->outputs[i]];
    }
    job_complete(evaluator, job);
    // The complement keeps these random streams distinct from the optimiser's.
    Random random = random_create_stream(~evaluator->options.seed, job->outcome.number);
    job->outputs[config->outputs.noise_index] += config->objective.noise * random_normal(&random);
    return GASURR_OK;
}

const Driver builtin_driver = {.open = builtin_open, .advance = builtin_advance};
