// Builds an acquisition function: improvement over the incumbent, inside a stack of wrappers.
#pragma once

#include "acquisition/function.h"
#include "acquisition/incumbent.h"
#include "acquisition/list.h"

// Pending points that the models cannot condition on. Each excludes a ball around it.
typedef struct {
    size_t count, capacity;
    struct LocalPenalizer {
        const double *row;
        double radius;
    } *items;
} LocalPenalizers;

// All that defines one acquisition function.
typedef struct AcquisitionSpec {
    SearchContext *search;
    ModelSet *models;
    Incumbent *incumbent;
    const LocalPenalizers *penalizers;
    AnalyticAcquisition analytic;
    double sd_scale; // multiplies each objective's posterior sd: below 1 exploits, above 1 explores

    double boundary_penalty; // of a point whose numeric features all lie on their bounds
    double hamming_penalty;  // of each category that differs from the best point's
    const Trial *center;     // optional: of a soft trust region
    double radius;
} AcquisitionSpec;

// One layer around the improvement. meson.build lists them, innermost first.
typedef struct {
    const char *name;
    const OptionSpec *options; // optional
    // Optional: sets `self->data`. `state` is the wrapper's own.
    gasurr_status (*init)(AcquisitionFunction *self, State state, gasurr_error *error);
    AcquisitionEvaluate *evaluate;
} AcquisitionWrapper;

#define DECLARE_WRAPPER(wrapper) extern const AcquisitionWrapper wrapper;
EACH_WRAPPER(DECLARE_WRAPPER)
extern const AcquisitionWrapper *const ACQUISITION_WRAPPERS[]; // ends with nullptr

// The function refers to `spec`, and lives as long as its search.
[[nodiscard]] gasurr_status acquisition_build(const AcquisitionSpec *spec,
                                              const AcquisitionFunction **function,
                                              gasurr_error *error);

// The innermost function: the analytic acquisition, or EHVI, of the objectives alone.
AcquisitionEvaluate acquisition_evaluate_improvement;
