// Spends the last evaluation of a budget next to the best point, unless a result is there already.
// Two such results agree unless they are noisy, which no model can tell from ruggedness.
#pragma once

#include "optimizer/handle.h"

// Writes the point, which is valid in `space` and lives as long as the optimiser; or nullptr.
[[nodiscard]] gasurr_status noise_probe_select_point(gasurr_optimizer *optimizer,
                                                     const Space *space, const double **x,
                                                     gasurr_error *error);
