// A trial as the search knows it.
#pragma once

#include "history/outputs.h"

#include <gasurr/optimizer.h>

typedef struct {
    gasurr_trial public_view;
    double *outputs;         // the same as shown.outputs
    double *curves;          // each curve whose output is finite; nullptr if a view imputed those
    const double *noise_sds; // optional: for each output, the result's own sd or NaN
    ObjectiveVector objectives; // if done; without an objective, the first is its margin
    double *features;           // the point, in the current encoding
    size_t point_index;         // in History.points; replicates share one
    double duration;            // in seconds; 0 if it is unknown
    bool is_within_space;       // see space_check_observation() and roles_is_target()
    bool is_encodable; // see encoding_can_encode_point(); if not, the search ignores the trial
    bool is_partial;   // it finished without some required output, but its point did not fail
    bool is_manual;    // a person entered its results
} Trial;

typedef struct {
    size_t count;
    const Trial **items;
} Trials;

// The first objective of a done trial, signed so that higher is better.
static inline double trial_get_fitness(const Trial *trial) {
    return trial->objectives.values[0];
}

// Whether a trial may become the best.
static inline bool trial_is_eligible(const Trial *trial) {
    return trial->public_view.feasible && trial->is_within_space;
}
