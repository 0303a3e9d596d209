// Named numbers for each level of a categorical or ordinal, such as a ligand's price.
#pragma once

#include "space/variable.h"

// Checks the properties of `spec`, and copies them into a variable that has its levels.
[[nodiscard]] gasurr_status properties_init(Variable *variable, const gasurr_variable *spec,
                                            Arena *arena, gasurr_error *error);

// The property's value for each level. An error unless each has one. Letter case matters only
// among names that differ in nothing else.
[[nodiscard]] gasurr_status properties_find(const Variable *variable, const char *name,
                                            const double **values, gasurr_error *error);
