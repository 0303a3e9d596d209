#include "surrogate/rbf/network.h"

#include "numeric/vector.h"

#include <math.h>
#include <string.h>

// The product of two basis values then stays out of the subnormal range, which is slow.
constexpr double MIN_EXPONENT = -200;

VECTORIZED void network_compute_distances(const RbfNetwork *network, const DesignMatrix *design,
                                          const double *center, double *distances) {
    size_t stride = design->stride;
    memset(distances, 0, stride * sizeof *distances);
    for (size_t d = 0; d < design->input_count; d++) {
        const double *x = design->columns + d * stride;
        double metric = exp(network->parameters[design->term_count + d]);
        double coordinate = center[d];
#pragma omp simd
        for (size_t i = 0; i < stride; i++) {
            distances[i] += metric * (x[i] - coordinate) * (x[i] - coordinate);
        }
    }
}

VECTORIZED void network_compute_basis(const DesignMatrix *design, double log_precision,
                                      const double *distances, double *basis) {
    size_t stride = design->stride;
    double factor = -exp(log_precision);
#pragma omp simd
    for (size_t i = 0; i < stride; i++) {
        double exponent = factor * distances[i];
        basis[i] = exponent > MIN_EXPONENT ? exponent : MIN_EXPONENT;
    }
    vector_exp(stride, basis);
    memset(basis + design->row_count, 0, (stride - design->row_count) * sizeof *basis);
}

VECTORIZED void network_evaluate(const RbfNetwork *network, const DesignMatrix *design,
                                 double *basis_values, double *values) {
    size_t stride = design->stride;
    glm_evaluate(design, network->parameters, 0, design->term_count, values);
    for (size_t j = 0; j < network->order; j++) {
        const double *component = network->parameters + network_get_component_offset(design, j);
        double *basis = basis_values + j * stride;
        double weight = component[WEIGHT];
        network_compute_distances(network, design, component + CENTER, basis);
        network_compute_basis(design, component[LOG_PRECISION], basis, basis);
#pragma omp simd
        for (size_t i = 0; i < stride; i++) {
            values[i] += weight * basis[i];
        }
    }
}

// Fills one component's Jacobian columns, and adds its contribution to those of the metric.
VECTORIZED static void differentiate_component(const DesignMatrix *design, const double *log_metric,
                                               const double *component, const double *basis,
                                               double *d_metrics, double *columns) {
    size_t stride = design->stride;
    double *d_precision = columns + LOG_PRECISION * stride;
    memcpy(columns + WEIGHT * stride, basis, stride * sizeof *basis);
    memset(d_precision, 0, stride * sizeof *d_precision);
    for (size_t d = 0; d < design->input_count; d++) {
        const double *x = design->columns + d * stride;
        double *d_center = columns + (CENTER + d) * stride;
        double *d_metric = d_metrics + d * stride;
        double factor = component[WEIGHT] * exp(component[LOG_PRECISION] + log_metric[d]);
        double coordinate = component[CENTER + d];
#pragma omp simd
        for (size_t i = 0; i < stride; i++) {
            double half_derivative = factor * basis[i] * (x[i] - coordinate);
            d_center[i] = 2 * half_derivative;
            d_precision[i] -= half_derivative * (x[i] - coordinate);
            d_metric[i] -= half_derivative * (x[i] - coordinate);
        }
    }
}

void network_compute_jacobian(const RbfNetwork *network, const DesignMatrix *design,
                              const double *basis_values, size_t first, double *jacobian) {
    size_t stride = design->stride;
    size_t linear_size = (design->term_count - first) * stride;
    double *d_metrics = jacobian + linear_size;
    memcpy(jacobian, design->columns + first * stride, linear_size * sizeof *jacobian);
    memset(d_metrics, 0, design->input_count * stride * sizeof *jacobian);
    for (size_t j = 0; j < network->order; j++) {
        size_t start = network_get_component_offset(design, j);
        differentiate_component(design, network->parameters + design->term_count,
                                network->parameters + start, basis_values + j * stride, d_metrics,
                                jacobian + (start - first) * stride);
    }
}
