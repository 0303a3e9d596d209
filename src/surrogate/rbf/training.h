// Trains one network: greedy addition of components, then Levenberg-Marquardt on all parameters.
#pragma once

#include "base/random.h"
#include "surrogate/rbf/network.h"

// Shared by trainers that run sequentially.
typedef struct {
    double *basis_values, *residuals, *distances, *jacobian;
    double *normal_matrix, *factor; // square matrices
    double *gradient, *candidate;
} TrainingWorkspace;

// A network and its training data.
typedef struct {
    DesignMatrix design;
    double *y; // of about unit scale; 0 in the padding
    RbfNetwork network;
    double variance; // of the residuals; scales the prior penalty
    double damping;
    Random random;
} NetworkTrainer;

// Allocates for networks of at most `order` components, and designs no larger than `design`.
[[nodiscard]] gasurr_status trainer_init_workspace(TrainingWorkspace *workspace,
                                                   const DesignMatrix *design, size_t order,
                                                   Arena *arena, gasurr_error *error);

// Initialises the network with order 0.
void trainer_fit_glm(NetworkTrainer *trainer, TrainingWorkspace *workspace);

// Adds components at rows with large residuals until there are `order`, then optimises all
// parameters.
void trainer_grow_network(NetworkTrainer *trainer, size_t order, size_t max_iterations,
                          TrainingWorkspace *workspace);
