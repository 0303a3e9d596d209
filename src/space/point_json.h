// A point as a JSON object: each variable that is active, with its label or number.
#pragma once

#include "base/json_writer.h"
#include "space/space.h"

void point_json_write(JsonWriter *writer, const char *key, const Space *space, const double *x);

// The same as a text. It gives nullptr, and marks the arena, if memory ran out.
[[nodiscard]] char *point_json_format(const Space *space, const double *x, Arena *arena);
