// Expected hypervolume improvement (EHVI) in closed form, over a box decomposition of the
// non-dominated region. With one objective it is the expected improvement.
#pragma once

#include "acquisition/analytic.h"
#include "history/hypervolume.h"
#include "model/model_set.h"

// Independent normal posteriors, one for each objective. Each `sd` is above 0.
typedef struct {
    ObjectiveVector mean, sd;
} MultiPosterior;

typedef struct {
    double value;
    ObjectiveVector d_mean, d_sd;
} MultiAcquisitionValue;

// The values of one objective at which boxes begin or end, ascending. The last is infinite.
typedef struct {
    size_t count;
    double *values;
    double *weights; // of the interval above each value: 1, unless the caller sets another
    AcquisitionValue *marginal_ei; // scratch
} Breakpoints;

typedef struct {
    ObjectiveTransform transforms[GASURR_MOST_GOALS];
    BoxDecomposition decomposition;
    Breakpoints breakpoints[GASURR_MOST_GOALS];
    struct BoxIndices *box_indices;
} Ehvi;

// Set the first two fields, then call this, and again after each change to the decomposition.
[[nodiscard]] gasurr_status ehvi_build_index(Ehvi *ehvi, Arena *arena, gasurr_error *error);

MultiAcquisitionValue ehvi_evaluate_log(Ehvi *ehvi, const MultiPosterior *posterior);

// Applies any other acquisition to the additive epsilon indicator: how far the means could all fall
// and stay non-dominated. Each objective counts in multiples of its `units`.
MultiAcquisitionValue ehvi_evaluate_epsilon_indicator(const Ehvi *ehvi,
                                                      const MultiPosterior *posterior,
                                                      const ObjectiveVector *units,
                                                      const AnalyticAcquisition *acquisition);
