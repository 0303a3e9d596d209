// A config's variables and outputs as JSON, from which a page builds its tables and controls.
#pragma once

#include "config/config.h"

// It gives nullptr, and marks the arena, if memory ran out.
[[nodiscard]] const char *schema_format_json(const Config *config, Arena *arena);
