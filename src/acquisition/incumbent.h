// What a new point must improve on: the best posterior mean, or the Pareto front of the posterior
// means. Under noise the best observations are biased, so they are not used.
#pragma once

#include "acquisition/ehvi.h"

typedef struct {
    ModelSet *models;
    double best_f; // of the primary model; -INFINITY while no trial is feasible

    bool has_front; // there are several objectives, or one with a target value
    bool use_global_nadir;
    ObjectiveVector units;
    Ehvi ehvi;
    Arena index_arena; // of `ehvi`, whose index is rebuilt whenever the front grows
} Incumbent;

// Set `models` and `use_global_nadir` first. Call incumbent_free() whatever the outcome.
[[nodiscard]] gasurr_status incumbent_init(Incumbent *incumbent, Trials feasible, Arena *arena,
                                           gasurr_error *error);
void incumbent_free(Incumbent *incumbent);

// Adds one more feasible point, with its predicted objective vector, to an incumbent that exists.
[[nodiscard]] gasurr_status incumbent_add(Incumbent *incumbent, ObjectiveVector vector,
                                          gasurr_error *error);

// The acquisition's value of a posterior against the incumbent; 0 while no trial is feasible.
MultiAcquisitionValue incumbent_evaluate(Incumbent *incumbent, const MultiPosterior *posterior,
                                         const AnalyticAcquisition *acquisition);
