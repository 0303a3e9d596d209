// The points that could become the recommended one: the best trials, and promising new points.
#pragma once

#include "model/predictive_set.h"

// On the scale of the objective's predictor.
typedef struct {
    double mean;
    double sd;             // of the part of the true value that is correlated with other points
    double independent_sd; // of the rest, which is ruggedness
    double noise_sd;
    double feasibility;
    bool is_new;
} Prospect;

typedef struct {
    const PredictiveOutput *objective;
    bool is_noisy;
    size_t count; // the recommended point comes first
    Prospect *items;
    double *correlations; // count by count
} Prospects;

// The models have one objective. The result lives as long as the search.
[[nodiscard]] gasurr_status prospects_find(Prospects *prospects, SearchContext *search,
                                           const PredictiveSet *models,
                                           const gasurr_trial *recommended, gasurr_error *error);

// Higher is better.
double prospects_compute_fitness(const Prospects *prospects, double value);

// Over the fitness `best`, weighted by the probability of feasibility. `variance` is the true
// value's.
double prospects_compute_improvement(const Prospects *prospects, const Prospect *prospect,
                                     double variance, double best);
