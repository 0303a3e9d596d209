// The observations of one output, and their robust statistics.
#pragma once

#include "history/outputs.h"
#include "model/value_range.h"
#include "space/space.h"

// In the order of evaluation.
typedef struct {
    const Space *space;
    const gasurr_output *output;
    double sign; // 1 if a higher score is better, else -1
    size_t count;
    double *points, *values;
    double *scores;                // output_compute_score() of each value
    double *evaluation_numbers;    // from 1, counting failed evaluations too
    bool *is_eligible;             // feasible, and inside the current space
    const double *preferred_point; // optional: one of `points`, through which slices should pass
} Observations;

static inline const double *observations_get_point(const Observations *observations, size_t index) {
    const Space *space = observations->space;
    return &observations->points[index * space->variable_count];
}

// True for two or more observations of one value.
bool observations_are_constant(const Observations *observations);

// The index of the best observation in which all of `variables` are active, or SIZE_MAX. An
// eligible observation is better than any other.
size_t observations_find_best(const Observations *observations, size_t variable_count,
                              const size_t *variables);

// As observations_find_best(), but the preferred point is better than any other.
size_t observations_find_anchor(const Observations *observations, size_t variable_count,
                                const size_t *variables);
