// The problem of maximising an acquisition function over a space. It knows nothing of models.
#pragma once

#include "acquisition/function.h"
#include "ga/evolution.h"
#include "space/encoding.h"
#include "space/separation.h"

// Feasible where no constraint is above 0. Its functions are only evaluated with a gradient.
typedef struct {
    const AcquisitionFunction *objective;
    size_t constraint_count;
    const AcquisitionFunction *constraints;
} ConstrainedFunction;

typedef struct {
    const Space *space;
    const FeatureEncoding *encoding;
    Random *random;
    const AcquisitionFunction *function;
    bool is_differentiable;
    bool (*is_admissible)(const void *user, const double *x); // such as not yet evaluated
    const void *user;
    const Separation *separation; // optional: the conflicts that `is_admissible` rejects
    double *row_buffer;           // for MAX_BATCH_ROWS rows
} AcquisitionProblem;

// Scores points for the GA; `user` is the problem. An inadmissible point gets -INFINITY.
BatchFitness acquisition_problem_score;

// The best point so far.
typedef struct {
    double *x;
    double score;
} Candidate;

// Copies `x` into `best` if it scores higher.
void acquisition_problem_update_best(AcquisitionProblem *problem, const double *x, Candidate *best);
