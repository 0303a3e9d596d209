// The probability of feasibility: that a trial meets every output constraint and does not fail.
#pragma once

#include "acquisition/acquisition.h"

// As AcquisitionEvaluate, for the logarithm of that probability.
void feasibility_compute_log_probability(ModelSet *models, size_t count, const double *rows,
                                         double *values, double *gradient);

// Adds the term of one constraint to `values`.
void feasibility_add_log_probability(ConstraintModel *model, size_t count, const double *rows,
                                     double *values, double *gradient);

// Whether a trial can be the incumbent. Under noise a feasible observation may be spurious, so then
// its true values must be feasible with `min_probability`.
bool feasibility_is_reliable(ModelSet *models, const Trial *trial, double min_probability);

// The failure classifier if FAILURE_RISK_WRAPPER applies it, and not FEASIBILITY_WRAPPER; or
// nullptr.
ConstraintModel *feasibility_get_deferred_classifier(const AcquisitionSpec *spec);

// An AcquisitionWrapper's `init`, whose data is scratch for a gradient.
gasurr_status feasibility_allocate_gradient(AcquisitionFunction *self, State state,
                                            gasurr_error *error);
