#include "space/point_json.h"

#include "base/text_stream.h"

static bool is_always_integer(const Variable *variable) {
    for (size_t i = 0; variable->values && i < variable->level_count; i++) {
        if (variable->values[i] != floor(variable->values[i])) {
            return false;
        }
    }
    return variable->type != GASURR_REAL;
}

static void put_permutation(JsonWriter *writer, const Variable *variable, double code) {
    Permutation permutation = permutation_decode(variable->item_count, code);
    json_open(writer, variable->name, '[');
    for (size_t i = 0; i < permutation.count; i++) {
        json_put_text(writer, nullptr, variable->labels[permutation.items[i]]);
    }
    json_close(writer, ']');
}

void point_json_write(JsonWriter *writer, const char *key, const Space *space, const double *x) {
    json_open(writer, key, '{');
    for (size_t i = 0; i < space->variable_count; i++) {
        const Variable *variable = &space->variables[i];
        if (isnan(x[i])) {
            continue;
        }
        if (variable->item_count) {
            put_permutation(writer, variable, x[i]);
        } else if (variable->labels) {
            json_put_text(writer, variable->name, variable->labels[(size_t)x[i]]);
        } else if (writer->marks_reals && is_always_integer(variable)) {
            json_put_number(writer, variable->name, x[i]);
        } else {
            json_put_real(writer, variable->name, x[i]);
        }
    }
    json_close(writer, '}');
}

char *point_json_format(const Space *space, const double *x, Arena *arena) {
    TextStream text;
    if (!text_stream_open(&text, arena)) {
        return nullptr;
    }
    point_json_write(&(JsonWriter){.file = text.file}, nullptr, space, x);
    return text_stream_close(&text);
}
