// Synthetic datasets for the surrogate tests.
#pragma once

#include "conformance/synthetic_data.h"

#include <math.h>

static inline double compute_rmse(size_t count, const double *a, const double *b) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    }
    return sqrt(sum / (double)count);
}
