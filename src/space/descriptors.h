// Reduces the descriptors of a variable's categories to a few features for the models.
#pragma once

#include "space/variable.h"

// Sets the variable's descriptor features.
[[nodiscard]] gasurr_status descriptors_reduce(Variable *variable, const gasurr_variable *spec,
                                               Arena *arena, gasurr_error *error);
