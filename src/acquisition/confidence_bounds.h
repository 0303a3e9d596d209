// A smooth, constrained stand-in for an acquisition. Where the constraint models are confident, the
// acquisition is positive only in a thin band along their boundary, which SLSQP can follow.
#pragma once

#include "acquisition/acquisition.h"
#include "acquisition/optimize/problem.h"

// An upper confidence bound on the objective, subject to a pessimistic bound on each constraint.
[[nodiscard]] gasurr_status confidence_bounds_build(const AcquisitionSpec *spec,
                                                    ConstrainedFunction *function,
                                                    gasurr_error *error);
