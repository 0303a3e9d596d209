// A config and its parts as plain text, for the report and for `gasurr check`. If memory runs out,
// each function marks the arena and returns "".
#pragma once

#include "config/config.h"

const char *description_format_config(const Config *config, SpaceSize size, Arena *arena);

// Such as "a number from 20 to 140; only when metal is Pd". It lists up to `max_values` values.
const char *description_format_variable(const Space *space, size_t index, size_t max_values,
                                        Arena *arena);

// Such as "a + b + c = 1, with at most 2 of them used".
const char *description_format_mixture(const Space *space, const Mixture *mixture, Arena *arena);

// nullptr for a later term of a chained inequality, since the first has the whole text.
const char *description_get_constraint(const Space *space, size_t index);

// Such as "to maximise, at most 40" or "recorded".
const char *description_format_output(const gasurr_output *output, Arena *arena);

// Such as "yield", or "distance of pH from 7".
const char *description_format_score_name(const gasurr_output *output, Arena *arena);
