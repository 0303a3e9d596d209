// An output's physical bounds. A result beyond them is an error, not an infeasible result.
#pragma once

#include "history/outputs.h"

[[nodiscard]] gasurr_status range_check_definition(const gasurr_output *output,
                                                   gasurr_error *error);

// GASURR_INVALID for a finite value that lies beyond the range by more than its tolerance.
[[nodiscard]] gasurr_status range_check_value(const gasurr_output *output, double value,
                                              gasurr_error *error);

// The same for a value of each output. `values` may be nullptr.
[[nodiscard]] gasurr_status range_check_values(const Outputs *outputs, const double *values,
                                               gasurr_error *error);
