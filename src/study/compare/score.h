// How one run of a comparison is scored: its part of a strategy's Curves.
#pragma once

#include "evaluate/evaluator.h"
#include "study/sequence.h"

typedef struct {
    const TrialSequence *sequence;
    // One for each step of the budget. With several objectives only `results` is filled in,
    // and with one it is nullptr.
    double *values;
    ObjectiveVector *results;
    double *
        noiseless_values; // of each trial, without a built-in's noise; nullptr if there is no noise
    size_t next_scoring;
    size_t step_count;
    double cost_step;
} Score;

// With a cost, a curve has a value for each step of this cost, a power of ten. Else it is 0.
double score_get_cost_step(const Config *problem);

// The length of a strategy's curves.
size_t score_count_steps(const Config *problem, const gasurr_settings *settings);

// Takes each outcome as it is told. Under noise a run is scored by the noiseless value of the point
// that it would recommend if it ended there.
[[nodiscard]] gasurr_status score_outcome(Score *score, const Outcome *outcome,
                                          gasurr_error *error);

// Fills in the rest from the trials. A run that exhausted its space keeps its final value.
void score_complete(Score *score);
