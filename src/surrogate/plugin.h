// A surrogate plugin as a SurrogateType.
#pragma once

#include "surrogate/surrogate.h"

// The built-in with this name, or one of `spec->plugins`, whose type is allocated from `arena`.
[[nodiscard]] gasurr_status surrogate_resolve_type(const gasurr_strategy *spec, const char *name,
                                                   Arena *arena, const SurrogateType **type,
                                                   gasurr_error *error);

// The first error of a plugin's predictions since the fit. surrogate_predict() cannot fail, so it
// writes placeholders after an error: call this before using a result that depends on them.
[[nodiscard]] gasurr_status surrogate_check_predictions(const Surrogate *surrogate,
                                                        gasurr_error *error);
