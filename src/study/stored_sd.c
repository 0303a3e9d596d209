#include "study/stored_sd.h"

#include "base/text_stream.h"
#include "sheet/sd_column.h"
#include "study/codec.h"

#include <math.h>
#include <string.h>

const char *stored_sd_format_key(const Config *config, size_t output, Arena *arena) {
    const char *key = sd_column_format_name(config->outputs.items[output].name, arena);
    for (size_t i = 0; key && i < config->outputs.count; i++) {
        key = strcmp(key, config->outputs.items[i].name) == 0 ? nullptr : key;
    }
    for (size_t i = 0; key && i < config->space.variable_count; i++) {
        key = strcmp(key, config->space.names[i]) == 0 ? nullptr : key;
    }
    return key;
}

static bool has_sd_key(const json_t *stored) {
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)stored, key, value) {
        if (strstr(key, " sd")) {
            return true;
        }
    }
    return false;
}

bool stored_sd_decode(const Config *config, const json_t *stored, double *noise_sds) {
    SCRATCH(scratch);
    bool may_have_sd = has_sd_key(stored), has_sd = false;
    for (size_t i = 0; i < config->outputs.count; i++) {
        const char *key = may_have_sd ? stored_sd_format_key(config, i, &scratch) : nullptr;
        double sd = key ? codec_get_stored_cell(stored, key).number : NAN;
        noise_sds[i] = sd >= 0 ? sd : NAN;
        has_sd |= sd >= 0;
    }
    return has_sd;
}

const char *stored_sd_append(const Config *config, const char *outputs, const double *noise_sds,
                             Arena *arena) {
    for (size_t i = 0; outputs && noise_sds && i < config->outputs.count; i++) {
        const char *key = isnan(noise_sds[i]) ? nullptr : stored_sd_format_key(config, i, arena);
        TextStream text;
        if (key && text_stream_open(&text, arena)) {
            fprintf(text.file, "%.*s, ", (int)(strrchr(outputs, '}') - outputs), outputs);
            json_put_text(&(JsonWriter){.file = text.file}, nullptr, key);
            fprintf(text.file, ": %s}", number_format(noise_sds[i]).text);
            outputs = text_stream_close(&text);
        }
    }
    return outputs;
}
