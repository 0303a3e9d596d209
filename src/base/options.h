// Named options. Each strategy, proposer, surrogate and acquisition declares those that it reads.
#pragma once

#include "base/arena.h"

#include <gasurr/problem.h>

typedef enum { OPTION_WORD, OPTION_INTEGER, OPTION_REAL } OptionKind;

// An array of specs ends with a null `name`.
typedef struct {
    const char *name;
    OptionKind kind;
    double min, max;           // of a number
    const char *words[8];      // the allowed words; none allows any text
    const char *default_value; // optional
    const char *at_most;       // optional: the option whose value this one may not exceed
    gasurr_option condition;   // optional: the value of another option without which it is unused
} OptionSpec;

// Validated values. An option that is not among `items` is looked up in `parent`.
typedef struct Options {
    size_t count;
    const gasurr_option *items;
    const struct Options *parent;
} Options;

// nullptr if the option is unset, or if `options` is.
const char *options_get_text(const Options *options, const char *name);
double options_get_real(const Options *options, const char *name, double default_value);
size_t options_get_size(const Options *options, const char *name, size_t default_value);
bool options_has_value(const Options *options, const char *name, const char *value);

// Whether the option is among `items` themselves.
static inline bool options_is_given(const Options *options, const char *name) {
    return options_get_text(&(Options){.count = options->count, .items = options->items}, name);
}

// Validates `text`, and writes its canonical spelling, which lives as long as the arena.
[[nodiscard]] gasurr_status option_parse(const OptionSpec *spec, const char *text,
                                         const char **value, Arena *arena, gasurr_error *error);
