#include "study/fingerprint.h"

#include "base/text_stream.h"
#include "strategy/settings.h"
#include "study/codec.h"

#include <math.h>
#include <string.h>

static char *format_goal(const gasurr_output *goal, Arena *arena) {
    if (goal->goal == GASURR_MATCH) {
        return arena_format(arena, "match %s to %s", goal->name, number_format(goal->match).text);
    }
    return arena_format(arena, "%s %s", goal->goal == GASURR_MAXIMIZE ? "maximize" : "minimize",
                        goal->name);
}

// Sorted, so that reordering the config's outputs changes nothing.
char *fingerprint_format_goals(const Config *config, Arena *arena) {
    size_t count = config->outputs.objective_count;
    char *texts[GASURR_MOST_GOALS] = {};
    for (size_t g = 0; g < count; g++) {
        char *text = format_goal(outputs_get_objective(&config->outputs, g), arena);
        if (!text) {
            return nullptr;
        }
        size_t index = g;
        for (; index > 0 && strcmp(texts[index - 1], text) > 0; index--) {
            texts[index] = texts[index - 1];
        }
        texts[index] = text;
    }
    char *joined = count ? texts[0] : arena_strdup(arena, "meet the limits");
    for (size_t g = 1; joined && g < count; g++) {
        joined = arena_format(arena, "%s, %s", joined, texts[g]);
    }
    return joined;
}

static void put_numbers(JsonWriter *writer, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        json_put_number(writer, nullptr, numbers[i]);
    }
}

static void put_variable(JsonWriter *writer, const Variable *variable) {
    json_open(writer, variable->name, '[');
    const double numbers[] = {variable->type, variable->min, variable->max, variable->step,
                              variable->log};
    put_numbers(writer, numbers, COUNT_OF(numbers));
    put_numbers(writer, &(double){variable->significant_digits}, variable->significant_digits > 0);
    put_numbers(writer, variable->values, variable->values ? variable->level_count : 0);
    for (size_t i = 0; i < variable_get_labels(variable).count; i++) {
        json_put_text(writer, nullptr, variable->labels[i]);
    }
    for (size_t p = 0; p < variable->property_count; p++) {
        json_put_text(writer, nullptr, variable->property_names[p]);
        put_numbers(writer, variable->property_values[p], variable->level_count);
    }
    json_close(writer, ']');
}

// Writes nothing for a space without conditions, batches, descriptors, constraints or start points.
static void put_optional_properties(JsonWriter *writer, const Space *space, Arena *arena) {
    for (size_t i = 0; i < space->variable_count; i++) {
        const Variable *variable = &space->variables[i];
        put_numbers(writer, (double[]){i, variable->role, space->domains[i].min},
                    variable->role ? 3 : 0);
        if (space->when[i].count || variable->per_batch || variable->descriptor_feature_count) {
            json_put_text(writer, nullptr, variable->name);
            json_put_text(writer, nullptr,
                          conditions_format(space->when[i], space->variables, arena));
            json_put_number(writer, nullptr, variable->per_batch);
            put_numbers(writer, variable->descriptor_features,
                        variable->descriptor_feature_count * variable->level_count);
        }
    }
    for (size_t i = 0; i < space->constraint_count; i++) {
        json_put_text(writer, nullptr, space->constraints[i].text);
    }
    put_numbers(writer, space->start_points, space->start_count * space->variable_count);
}

static void put_space(JsonWriter *writer, const Space *space, Arena *arena) {
    json_open(writer, "variables", '{');
    for (size_t i = 0; i < space->variable_count; i++) {
        put_variable(writer, &space->variables[i]);
    }
    json_close(writer, '}');
    json_open(writer, "mixtures", '[');
    for (size_t i = 0; i < space->mixture_count; i++) {
        const Mixture *mixture = &space->mixtures[i];
        for (size_t j = 0; j < mixture->component_count; j++) {
            json_put_text(writer, nullptr, space->variables[mixture->components[j]].name);
        }
        json_put_number(writer, nullptr, mixture->total);
        const double counts[] = {mixture->min_used, mixture->max_used, mixture->min_if_used};
        put_numbers(writer, counts, mixture->is_sparse ? COUNT_OF(counts) : 0);
    }
    put_optional_properties(writer, space, arena);
    json_close(writer, ']');
}

static void put_outputs_spec(JsonWriter *writer, const Outputs *outputs) {
    json_open(writer, "outputs", '{');
    for (size_t i = 0; i < outputs->count; i++) {
        const gasurr_output *output = &outputs->items[i];
        const double numbers[] = {output->goal, output->has_min ? output->min : NAN,
                                  output->has_max ? output->max : NAN};
        json_open(writer, output->name, '[');
        put_numbers(writer, numbers, COUNT_OF(numbers));
        put_numbers(writer, &output->match, output->goal == GASURR_MATCH);
        put_numbers(writer, output->curve, output->curve_length);
        put_numbers(writer, output->weights, output->weights ? output->curve_length : 0);
        if (output->formula) {
            json_put_text(writer, nullptr, output->formula);
        }
        json_close(writer, ']');
    }
    json_close(writer, '}');
}

char *fingerprint_format_search(const Config *config, const gasurr_settings *settings,
                                Arena *arena) {
    TextStream text;
    JsonWriter writer = {.file = text_stream_open(&text, arena)};
    if (!writer.file) {
        return nullptr;
    }
    json_open(&writer, nullptr, '{');
    json_put_text(&writer, "version", gasurr_version());
    json_put_text(&writer, "strategy", strategy_format(&settings->strategy, OPTIONS_GIVEN, arena));
    codec_put_seed(&writer, &settings->seed);
    json_put_number(&writer, "noise", settings->noise);
    json_put_number(&writer, "noise_sd", settings->noise_sd);
    json_put_number(&writer, "replicates", max_size(settings->replicates, 1));
    if (config->problem.cost) {
        json_put_text(&writer, "cost", config->problem.cost);
    }
    put_space(&writer, &config->space, arena);
    put_outputs_spec(&writer, &config->outputs);
    json_close(&writer, '}');
    return text_stream_close(&text);
}
