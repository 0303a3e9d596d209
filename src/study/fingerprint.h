// Fingerprints of what stored data is valid for. Each marks the arena if memory runs out.
#pragma once

#include "config/config.h"

// Such as "maximize yield".
[[nodiscard]] char *fingerprint_format_goals(const Config *config, Arena *arena);

// The program's version, the space, the outputs, and the settings except the budget.
[[nodiscard]] char *fingerprint_format_search(const Config *config, const gasurr_settings *settings,
                                              Arena *arena);
