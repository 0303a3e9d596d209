// A predictive model for each output, fitted in parallel.
#pragma once

#include "model/predictive_model.h"
#include "model/search_context.h"

typedef struct {
    PredictiveSpec spec;
    SampleSet samples;   // none for a formula, or an output that is not modelled
    Arena arena;         // one for each output, since they are fitted in parallel
    Predictor predictor; // `model` is nullptr without samples, or those of a formula's operands
    Predictor residuals; // of a curve, if it has one; `predictor` is the same unless it is noisy
} PredictiveOutput;

typedef struct {
    size_t count;
    PredictiveOutput *items;
    const Outputs *outputs;
} PredictiveSet;

// Sets each output's spec, for the surrogate that `options` was given or else the default. The
// models refer to `space`, `outputs` and `options`, and are freed with `arena`.
[[nodiscard]] gasurr_status predictive_set_init(PredictiveSet **set, const Space *space,
                                                const Outputs *outputs,
                                                const gasurr_settings *settings,
                                                const Options *options, Arena *arena,
                                                gasurr_error *error);

// Takes the samples from a search's trials, without suspected typing errors; in a long study, from
// a subset unless the effort is EFFORT_FULL. Outputs that are only recorded are optional.
[[nodiscard]] gasurr_status predictive_set_load_trials(PredictiveSet *set,
                                                       const SearchContext *search,
                                                       bool includes_recorded, Arena *arena,
                                                       gasurr_error *error);

[[nodiscard]] gasurr_status predictive_set_fit(PredictiveSet *set, gasurr_error *error);

typedef struct {
    const PredictiveSet *set; // fitted
    size_t output;
} PredictiveRefit;

// Trainer.fit for a PredictiveRefit: a fast fit of an output's model, on the same scale, to some of
// its samples. For a formula, it fits the operands' models to their samples at those points.
[[nodiscard]] gasurr_status predictive_set_refit(const void *context, SampleSet samples,
                                                 Arena *arena, Predictor *predictor,
                                                 gasurr_error *error);
