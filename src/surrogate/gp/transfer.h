// A GP whose prior mean is a weighted sum of the models of other tasks or fidelities: universal
// kriging (Rasmussen and Williams 2006, section 2.7) with their means as the basis functions.
#pragma once

#include "surrogate/gp/source_weights.h"
#include "surrogate/surrogate.h"

// With more rows of its own, a model ignores its sources.
constexpr size_t MAX_TRANSFER_ROWS = 256;

// It needs `sources`, each of which is a fitted GP, and may have no rows.
extern const SurrogateType TRANSFER_GP_TYPE;

// Of a surrogate of that type, with the source and the target in standardised units.
double transfer_gp_get_weight(const Surrogate *surrogate, size_t source);

// Of each source, taken alone. nullptr for a surrogate of another type.
const Similarity *transfer_gp_get_similarities(const Surrogate *surrogate);
