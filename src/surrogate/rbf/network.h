// A Gaussian RBF network plus a GLM. With numeric inputs x and GLM terms t, it predicts
//
//     sum_k coefficient_k t_k + sum_j weight_j exp(-precision_j sum_d metric_d (x_d - c_jd)^2)
#pragma once

#include "surrogate/rbf/glm.h"

typedef struct {
    size_t order;       // the number of Gaussian components
    double *parameters; // GLM coefficients, the log diagonal metric, then each component's
} RbfNetwork;

// Offsets of one component's parameters. The precision is 1 / (2 width^2).
enum { WEIGHT, LOG_PRECISION, CENTER };

static inline size_t network_get_component_size(const DesignMatrix *design) {
    return CENTER + design->input_count;
}

// The offset of a component in `parameters`. For component = order, the parameter count.
static inline size_t network_get_component_offset(const DesignMatrix *design, size_t component) {
    return design->term_count + design->input_count +
           component * network_get_component_size(design);
}

// Every array below holds design->stride values, or that many for each component or parameter.

// The squared distance of each row from `center`, in the network's metric.
void network_compute_distances(const RbfNetwork *network, const DesignMatrix *design,
                               const double *center, double *distances);

// Evaluates one Gaussian, with 0 in the padding. `basis` may alias `distances`.
void network_compute_basis(const DesignMatrix *design, double log_precision,
                           const double *distances, double *basis);

// Predicts each row, and writes each component's Gaussian to `basis_values`.
void network_evaluate(const RbfNetwork *network, const DesignMatrix *design, double *basis_values,
                      double *values);

// The Jacobian with respect to the parameters from index `first`, which must be a GLM coefficient.
void network_compute_jacobian(const RbfNetwork *network, const DesignMatrix *design,
                              const double *basis_values, size_t first, double *jacobian);
