#include "study/codec.h"

#include "base/text_stream.h"
#include "sheet/curve_text.h"
#include "sheet/localized_number.h"
#include "sheet/recorded_text.h"
#include "sheet/text_rule.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void codec_format_id(char id[GASURR_ID_SIZE], const char *tag, size_t number) {
    snprintf(id, GASURR_ID_SIZE, "%.8s-%04zu", tag, number);
}

void codec_put_seed(JsonWriter *writer, const uint64_t *seed) {
    NumberText text = {"null"};
    if (seed) {
        snprintf(text.text, sizeof text.text, "%" PRIu64, *seed);
    }
    json_put_literal(writer, "seed", text.text);
}

void codec_put_numbers(JsonWriter *writer, const char *key, const Outputs *outputs,
                       const double *values) {
    codec_put_outputs(writer, key, outputs, values, nullptr);
}

// A stored text that was invalid under an earlier config may be no JSON, so it is formatted again.
static void put_curve(JsonWriter *writer, const gasurr_output *output, const char *text) {
    SCRATCH(scratch);
    bool is_valid =
        text && curve_text_evaluate(output, &text, &scratch, &(double){}, nullptr) == GASURR_OK;
    json_put_literal(writer, output->name, is_valid ? text : "null");
}

void codec_put_outputs(JsonWriter *writer, const char *key, const Outputs *outputs,
                       const double *values, const char *const *texts) {
    json_open(writer, key, '{');
    for (size_t i = 0; i < outputs->count; i++) {
        bool has_text = texts && !outputs->items[i].curve;
        codec_put_cell(writer, outputs->items[i].name,
                       (OutputCell){has_text ? texts[i] : nullptr, values[i]});
    }
    json_close(writer, '}');
    if (texts && outputs->value_count > outputs->count) {
        json_open(writer, "curves", '{');
        for (size_t i = 0; i < outputs->count; i++) {
            if (outputs->items[i].curve) {
                put_curve(writer, &outputs->items[i], texts[i]);
            }
        }
        json_close(writer, '}');
    }
}

char *codec_encode_outputs(const Outputs *outputs, const double *values, const char *const *texts,
                           Arena *arena) {
    TextStream text;
    if (!text_stream_open(&text, arena)) {
        return nullptr;
    }
    JsonWriter writer = {.file = text.file};
    json_open(&writer, nullptr, '{');
    for (size_t i = 0; i < outputs->count; i++) {
        if (!outputs->items[i].formula) {
            codec_put_stored_cell(&writer, outputs->items[i].name,
                                  (OutputCell){texts ? texts[i] : nullptr, values[i]});
        }
    }
    json_close(&writer, '}');
    return text_stream_close(&text);
}

gasurr_status codec_parse_object(const Store *store, const char *text, json_t **object,
                                 gasurr_error *error) {
    *object = text ? json_loads(text, JSON_DECODE_INT_AS_REAL, nullptr) : nullptr;
    if (text && !json_is_object(*object)) {
        return store_report_corruption(store, "a trial's values are not a JSON object", error);
    }
    return GASURR_OK;
}

// The labels of a stored permutation, or none if `stored` is something else.
static LabelList get_stored_labels(const json_t *stored,
                                   const char *items[static GASURR_MAX_PERMUTATION_ITEMS]) {
    size_t count = json_array_size(stored);
    for (size_t i = 0; i < count; i++) {
        const char *label = json_string_value(json_array_get(stored, i));
        if (!label || i == GASURR_MAX_PERMUTATION_ITEMS) {
            return (LabelList){};
        }
        items[i] = label;
    }
    return (LabelList){count, items};
}

bool codec_decode_value(const Variable *variable, const json_t *stored, double *value) {
    if (variable->item_count && json_is_array(stored)) {
        const char *items[GASURR_MAX_PERMUTATION_ITEMS];
        return permutation_read_labels(variable_get_labels(variable),
                                       get_stored_labels(stored, items), value,
                                       nullptr) == GASURR_OK;
    }
    if (json_is_string(stored) || json_is_null(stored)) {
        return variable_parse(variable, json_is_null(stored) ? "" : json_string_value(stored),
                              value, nullptr) == GASURR_OK;
    }
    if (!json_is_number(stored)) {
        return false;
    }
    *value = json_number_value(stored);
    return !variable->labels ||
           variable_parse(variable, number_format(*value).text, value, nullptr) == GASURR_OK;
}

bool codec_decode_point(const Config *config, const json_t *stored, double *x,
                        const char **missing_variable) {
    const Space *space = &config->space;
    const char *missing = nullptr;
    size_t found_count = 0;
    for (size_t i = 0; i < space->variable_count; i++) {
        size_t v = space->dependency_order[i];
        const json_t *value = json_object_get(stored, space->names[v]);
        found_count += value != nullptr;
        if (value && !codec_decode_value(&space->variables[v], value, &x[v])) {
            return false;
        }
        if (!value) {
            bool is_active = conditions_hold(space->when[v], x);
            x[v] = is_active ? config->before[v] : NAN;
            missing = is_active && isnan(x[v]) ? space->names[v] : missing;
        }
    }
    if (missing && missing_variable) {
        *missing_variable = missing;
    }
    return !missing && json_object_size(stored) == found_count;
}

static bool decode_plain_value(const Variable *variable, const char **text, double *value) {
    if (!variable->labels) {
        const char *start = *text;
        *value = strtod_l(start, (char **)text, get_c_locale());
        return *text != start && isfinite(*value);
    }
    char label[256] = {};
    if (!text_skip_prefix(text, "\"")) {
        return false;
    }
    size_t length = min_size(strcspn(*text, "\""), sizeof label - 1);
    memcpy(label, *text, length);
    *text += length;
    return text_skip_prefix(text, "\"") &&
           variable_parse(variable, label, value, nullptr) == GASURR_OK;
}

bool codec_decode_plain_point(const Space *space, const char *text, double *x) {
    bool matches = !strchr(text, '\\');
    for (size_t i = 0; matches && i < space->variable_count; i++) {
        matches = text_skip_prefix(&text, i ? ", \"" : "{\"") &&
                  text_skip_prefix(&text, space->names[i]) && text_skip_prefix(&text, "\": ") &&
                  decode_plain_value(&space->variables[i], &text, &x[i]);
    }
    return matches && strcmp(text, "}") == 0;
}

void codec_decode_outputs(const Outputs *outputs, const json_t *stored, double *values,
                          const char **texts) {
    for (size_t i = 0; i < outputs->count; i++) {
        const gasurr_output *output = &outputs->items[i];
        OutputCell cell = codec_get_stored_cell(output->formula ? nullptr : stored, output->name);
        bool is_required = output_is_required(output);
        if (output->curve) {
            curve_text_evaluate(output, &(const char *){cell.text ? cell.text : ""}, nullptr,
                                &values[i], nullptr);
        } else {
            values[i] = is_required && cell.text ? recorded_text_get_value(cell.text) : cell.number;
        }
        if (cell.text && !output->curve) {
            text_rule_apply(output, cell.text, &values[i]);
        }
        if (texts) {
            texts[i] = is_required && !output->curve && !isnan(values[i]) ? nullptr : cell.text;
        }
    }
}

const char *const *codec_copy_texts(const Outputs *outputs, const char *const *texts,
                                    Arena *arena) {
    const char **copy = nullptr;
    for (size_t i = 0; texts && i < outputs->count; i++) {
        if (texts[i] && !copy) {
            copy = NEW(arena, const char *, outputs->count);
        }
        if (copy) {
            copy[i] = arena_strdup(arena, texts[i]);
        }
    }
    return copy;
}

OutputCell codec_get_stored_cell(const json_t *stored, const char *name) {
    const json_t *value = json_object_get(stored, name);
    const char *text = json_string_value(value), *items[GASURR_MAX_PERMUTATION_ITEMS];
    LabelList labels = get_stored_labels(value, items);
    if (labels.count > 1) {
        return (OutputCell){permutation_join_labels(labels), NAN};
    }
    return text ? (OutputCell){text, recorded_text_get_value(text)}
                : (OutputCell){json_string_value(json_array_get(value, 0)),
                               json_is_number(value) ? json_number_value(value) : NAN};
}

OutputCell codec_make_value_cell(const Variable *variable, double value) {
    return variable->labels && !isnan(value)
               ? (OutputCell){variable_format(variable, value, &(NumberText){}), NAN}
               : (OutputCell){nullptr, value};
}

void codec_put_cell(JsonWriter *writer, const char *key, OutputCell cell) {
    if (cell.text && (isnan(cell.number) || !recorded_text_is_measurement(cell.text))) {
        json_put_text(writer, key, cell.text);
    } else {
        json_put_real(writer, key, cell.number);
    }
}

// An array marks text that an objective gave as a string, and that would read as a measurement.
void codec_put_stored_cell(JsonWriter *writer, const char *key, OutputCell cell) {
    if (!cell.text) {
        json_put_real(writer, key, cell.number);
    } else if (isnan(cell.number) && recorded_text_is_measurement(cell.text)) {
        json_open(writer, key, '[');
        json_put_text(writer, nullptr, cell.text);
        json_close(writer, ']');
    } else {
        json_put_text(writer, key, cell.text);
    }
}

const char *const ESTIMATE_FIELD_NAMES[] = {"mean", "sd", "lower", "upper"};

void codec_put_estimates(JsonWriter *writer, const Outputs *outputs,
                         const gasurr_estimate *estimates, bool includes_recorded) {
    for (size_t k = 0; k < ESTIMATE_FIELD_COUNT; k++) {
        json_open(writer, ESTIMATE_FIELD_NAMES[k], '{');
        for (size_t i = 0; i < outputs->count; i++) {
            if (includes_recorded || output_is_required(&outputs->items[i]) ||
                outputs->items[i].formula) {
                json_put_real(writer, outputs->items[i].name, ((const double *)&estimates[i])[k]);
            }
        }
        json_close(writer, '}');
    }
}
