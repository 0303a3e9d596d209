// The interface through which an analysis uses a model, independent of how it is trained.
#pragma once

#include "base/arena.h"

#include <gasurr/optimizer.h>

#include <math.h>

// Points of a space, each with a finite value of one output.
typedef struct {
    size_t count;
    const double *points;
    const double *values;
    const double *noise_sds;     // optional: each value's own, or NaN
    const double *const *curves; // optional: whose sums of squares the values are
} SampleSet;

typedef enum {
    SD_POSTERIOR,  // of the true value
    SD_PREDICTIVE, // of a new observation, which includes the noise
} SdKind;

// A fitted model of one output. It serves one thread at a time.
typedef struct {
    // `sd` may be nullptr.
    gasurr_status (*predict)(void *model, size_t count, const double *points, SdKind sd_kind,
                             double *mean, double *sd, gasurr_error *error);
    void *model;
    bool is_log;                            // `mean` and `sd` describe the logarithm of the output
    const double *range;                    // optional: the output's physical bounds
    const struct PosteriorMethods *methods; // of a model that is built on others
} Predictor;

// A way to fit a model. Cross-validation calls `fit` from several threads at once.
typedef struct {
    // The model is freed with `arena`.
    gasurr_status (*fit)(const void *context, SampleSet samples, Arena *arena, Predictor *predictor,
                         gasurr_error *error);
    const void *context;
} Trainer;

double predictor_to_output_units(const Predictor *predictor, double value);

// A prediction in the output's units. Of a logarithmic model, `mean` is the median, and `sd` is
// taken from the wider side of the interval.
gasurr_estimate predictor_make_estimate(const Predictor *predictor, double mean, double sd);

[[nodiscard]] gasurr_status predictor_estimate(const Predictor *predictor, size_t count,
                                               const double *points, SdKind sd_kind,
                                               gasurr_estimate *estimates, gasurr_error *error);
