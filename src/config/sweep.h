// A comparison entry's `sweep`: a mapping from its keys to lists of values, which may be nested.
#pragma once

#include "config/reader.h"

// The number of combinations of values. A double cannot overflow.
[[nodiscard]] gasurr_status sweep_count(Reader *reader, const Node *sweep, double *count);

// Adds the combination with this index to the mapping `entry`, and appends " key=value" to `*label`
// (if not nullptr) for each key. The last key varies fastest.
[[nodiscard]] gasurr_status sweep_apply(Reader *reader, const Node *sweep, size_t index,
                                        Node *entry, const char **label);
