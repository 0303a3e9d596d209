// Reads text such as trace or <1 as a number, by the `aliases` and `censored` keys of the config.
#pragma once

#include "space/aliases.h"

// The alias of a number's cell, ignoring letter case and surrounding spaces; or nullptr.
const gasurr_alias *text_rule_find_alias(AliasList aliases, const char *text);

// Whether a rule of `output` covers `text`. If so it sets `*value`, to NaN for an alias of null.
bool text_rule_apply(const gasurr_output *output, const char *text, double *value);
