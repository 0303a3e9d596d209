// A formula output's predictive model, which applies the formula to those of its operands.
#pragma once

#include "history/outputs.h"
#include "model/predictive_model.h"

typedef struct {
    const Space *space;
    const Outputs *outputs;
    size_t output;
    const Predictor *operands; // of each measured output that the formula reads, in its order
} FormulaPredictorSpec;

// All that `spec` refers to outlives the predictor, which gives NaN where the formula has no value.
// The functions of predictive_model.h accept it.
[[nodiscard]] gasurr_status formula_predictor_init(Predictor *predictor, FormulaPredictorSpec spec,
                                                   Arena *arena, gasurr_error *error);
