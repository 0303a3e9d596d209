// The acquisition optimiser: the GA, a mixed-variable local search, and gradient polishing.
#pragma once

#include "acquisition/optimize/problem.h"

typedef struct {
    size_t population;
    const Options *ga_options; // optional
    size_t parent_count;
    const double *parents; // good points, best first
    bool is_local;         // search only among the parents' offspring
    // Optional: what the local search around the first parent maximises.
    ConstrainedFunction local_function;
} AcquisitionOptimizerOptions;

// `best->x` has capacity for a point. The score is -INFINITY if no admissible point was found.
[[nodiscard]] gasurr_status acquisition_optimize(AcquisitionProblem *problem,
                                                 const AcquisitionOptimizerOptions *options,
                                                 Candidate *best, gasurr_error *error);

// The same, from one sample of offspring and random points, at about a twentieth of the cost.
[[nodiscard]] gasurr_status acquisition_sample_best(AcquisitionProblem *problem,
                                                    const AcquisitionOptimizerOptions *options,
                                                    Candidate *best, gasurr_error *error);
