// Weights a logarithmic acquisition by the probability that a trial does not fail.
//
// Once the safe region is explored, its log EI falls without bound, and any risk would seem worth
// taking. So the tail is compressed first. That keeps the order of points of equal risk.
#include "acquisition/acquisition.h"
#include "acquisition/feasibility.h"

#include <math.h>
#include <string.h>

constexpr double TAIL_START = -8; // a negligible improvement, since the objective's range is 1
constexpr double TAIL_SCALE = 0.15;

// Returns the derivative.
static double compress_tail(double *value) {
    double depth = fmax(TAIL_START - *value, 0);
    *value = depth > 0 ? TAIL_START - TAIL_SCALE * log1p(depth / TAIL_SCALE) : *value;
    return 1 / (1 + depth / TAIL_SCALE);
}

static void evaluate(const AcquisitionFunction *self, size_t count, const double *rows,
                     double *values, double *gradient) {
    ConstraintModel *classifier = feasibility_get_deferred_classifier(self->spec);
    if (!classifier) {
        acquisition_evaluate(self->inner, count, rows, values, gradient);
        return;
    }
    size_t length = gradient ? self->spec->search->history->encoding.numeric_feature_count : 0;
    double *inner_gradient = memset(self->data, 0, length * sizeof(double));
    acquisition_evaluate(self->inner, count, rows, values, gradient ? inner_gradient : nullptr);
    for (size_t i = 0; i < count; i++) {
        double derivative = compress_tail(&values[i]);
        for (size_t c = 0; c < length; c++) {
            gradient[c] += derivative * inner_gradient[c];
        }
    }
    feasibility_add_log_probability(classifier, count, rows, values, gradient);
}

const AcquisitionWrapper FAILURE_RISK_WRAPPER = {
    .name = "failure_risk", .init = feasibility_allocate_gradient, .evaluate = evaluate};
