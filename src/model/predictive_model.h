// The model behind every prediction that a user sees: of `predict`, `fit`, `ask`, the
// recommendation and the report. It adds to an OutputModel the question whether the observations
// are noisy.
#pragma once

#include "model/predictor.h"
#include "surrogate/surrogate.h"

typedef enum {
    EFFORT_BOUNDED, // the study's own model, whose time does not grow past a few hundred samples
    EFFORT_FAST,    // one of many such fits, as in cross-validation
    EFFORT_FULL,    // a surrogate alone, with no limit on time and no test for noise
} FitEffort;

typedef struct {
    const Space *space; // outlives the model, as `output` does
    const gasurr_output *output;
    const SurrogateType *type; // nullptr for the default, which may model the output's logarithm
    const Options *options;
    gasurr_noise noise;
    double noise_sd;
    gasurr_source source;
    uint64_t seed;
    FitEffort effort;
    const Predictor *scale;   // optional: take the choice of a logarithm from this model
    SampleSet source_samples; // of other tasks and fidelities
} PredictiveSpec;

// Trainer.fit for a PredictiveSpec. It needs one sample or more, oldest first.
[[nodiscard]] gasurr_status predictive_model_fit(const void *context, SampleSet samples,
                                                 Arena *arena, Predictor *predictor,
                                                 gasurr_error *error);

// The remaining functions take a predictor of that function.

// That the observations are noisy: 0 or 1 where the data decides.
double predictive_model_get_noise_probability(const Predictor *predictor);

// One for each source that has a model, unless the surrogate ignores sources or the output is a
// formula. Check the arena.
gasurr_similarity *predictive_model_list_similarities(const Predictor *predictor, size_t *count,
                                                      Arena *arena);

typedef struct {
    double mean, sd;
} Normal;

// What is known about the true value at one point, on the predictor's scale.
typedef struct {
    Normal if_noisy;
    Normal if_exact; // then an observed point has its observation, and the noise is ruggedness
    double noise_sd;
} PointPosterior;

[[nodiscard]] gasurr_status predictive_model_compute_posteriors(const Predictor *predictor,
                                                                size_t count, const double *points,
                                                                PointPosterior *posteriors,
                                                                gasurr_error *error);

// The correlation matrix of `if_noisy` at the points; the identity if the surrogate has none.
[[nodiscard]] gasurr_status predictive_model_compute_correlations(const Predictor *predictor,
                                                                  size_t count,
                                                                  const double *points,
                                                                  double *correlations,
                                                                  gasurr_error *error);

// Replace the three functions above for a predictor that has `methods`.
typedef struct PosteriorMethods {
    double (*get_noise_probability)(const void *model);
    gasurr_status (*compute_posteriors)(const void *model, size_t count, const double *points,
                                        PointPosterior *posteriors, gasurr_error *error);
    gasurr_status (*compute_correlations)(const void *model, size_t count, const double *points,
                                          double *correlations, gasurr_error *error);
} PosteriorMethods;

// The moments of the mixture of both cases.
Normal point_posterior_mix(PointPosterior posterior, double noise_probability, SdKind sd_kind);

// That the true value meets the output's constraints.
double point_posterior_compute_feasibility(PointPosterior posterior, double noise_probability,
                                           const Predictor *predictor, const gasurr_output *output);
