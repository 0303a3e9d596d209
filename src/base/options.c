#include "base/options.h"

#include "base/names.h"
#include "base/number.h"

#include <math.h>
#include <string.h>

const char *options_get_text(const Options *options, const char *name) {
    for (; options; options = options->parent) {
        for (size_t i = 0; i < options->count; i++) {
            if (strcmp(options->items[i].name, name) == 0) {
                return options->items[i].value;
            }
        }
    }
    return nullptr;
}

double options_get_real(const Options *options, const char *name, double default_value) {
    const char *text = options_get_text(options, name);
    double value;
    return text && number_parse(text, &value) ? value : default_value;
}

size_t options_get_size(const Options *options, const char *name, size_t default_value) {
    return (size_t)options_get_real(options, name, (double)default_value);
}

bool options_has_value(const Options *options, const char *name, const char *value) {
    const char *text = options_get_text(options, name);
    return text && strcmp(text, value) == 0;
}

gasurr_status option_parse(const OptionSpec *spec, const char *text, const char **value,
                           Arena *arena, gasurr_error *error) {
    size_t word_count = 0;
    while (spec->words[word_count]) {
        word_count++;
    }
    if (word_count > 0) {
        TRY(names_find(spec->name, spec->words, word_count, text, &(size_t){0}, error));
    }
    double number = 0;
    bool integer = spec->kind == OPTION_INTEGER;
    if (spec->kind != OPTION_WORD &&
        (!number_parse(text, &number) || !(number >= spec->min && number <= spec->max) ||
         (integer && number != round(number)))) {
        return error_invalid(error, "%s is \"%.200s\"; expected %s from %s to %s", spec->name, text,
                             integer ? "an integer" : "a number", number_format(spec->min).text,
                             number_format(spec->max).text);
    }
    *value = arena_strdup(arena, spec->kind == OPTION_WORD ? text : number_format(number).text);
    return arena_check(arena, error);
}
