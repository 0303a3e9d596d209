// Assertions that the C tests share.
#pragma once

#include "support/suite.h"

#include <gasurr/status.h>

#include <math.h>

static inline void assert_ok(gasurr_status status) {
    ck_assert_int_eq(status, GASURR_OK);
}

// The tolerance is absolute below 1, and relative above.
static inline void assert_near(double value, double expected, double tolerance) {
    ck_assert_double_eq_tol(value, expected, tolerance * fmax(1, fabs(expected)));
}

// Compares `gradient` with central differences of `function` around `x`.
static inline void assert_gradient(double (*function)(const double *x), size_t dimension, double *x,
                                   const double *gradient) {
    constexpr double STEP = 1e-5;
    for (size_t i = 0; i < dimension; i++) {
        double middle = x[i];
        x[i] = middle + STEP;
        double above = function(x);
        x[i] = middle - STEP;
        double below = function(x);
        x[i] = middle;
        assert_near(gradient[i], (above - below) / (2 * STEP), 1e-4);
    }
}
