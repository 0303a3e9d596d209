// A function of encoded rows to maximise. One definition gives its value and its gradient.
#pragma once

#include "base/state.h"

typedef struct AcquisitionFunction AcquisitionFunction;

// Writes the value of each of at most MAX_BATCH_ROWS rows. With a `gradient`, `count` is 1, and the
// gradient over the numeric features is added to it.
typedef void AcquisitionEvaluate(const AcquisitionFunction *self, size_t count, const double *rows,
                                 double *values, double *gradient);

struct AcquisitionFunction {
    AcquisitionEvaluate *evaluate;
    const AcquisitionFunction *inner; // the function that a wrapper wraps
    const struct AcquisitionSpec *spec;
    void *data;
};

static inline void acquisition_evaluate(const AcquisitionFunction *function, size_t count,
                                        const double *rows, double *values, double *gradient) {
    function->evaluate(function, count, rows, values, gradient);
}
