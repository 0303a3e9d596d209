// The strategy's surrogate, fitted to one neighbourhood in that neighbourhood's coordinates. Its
// resolution grows as the search converges, which that of a global model does not.
#pragma once

#include "model/neighborhood.h"
#include "model/output_model.h"

// Fits the first objective. Call surrogate_free() on `model->surrogate` whatever the outcome.
[[nodiscard]] gasurr_status local_model_fit(OutputModel *model, const SurrogateType *type,
                                            const Neighborhood *neighborhood,
                                            const SearchContext *search, State state,
                                            gasurr_error *error);

// Converts an encoded row, in place, to an input of the model.
void local_model_transform_row(const Neighborhood *neighborhood, double *row);
