// Penalties on where a point lies: near the bounds, far from the best point's categories, or
// outside a trust region.
#include "acquisition/acquisition.h"

#include <math.h>

// Times the square of (squared distance / squared radius - 1).
constexpr double TRUST_REGION_PENALTY = 30;

// Each of these returns its penalty, and subtracts that penalty's gradient from `gradient`, if any.

static double compute_boundary_penalty(const AcquisitionSpec *spec, const double *row,
                                       double *gradient) {
    const FeatureEncoding *encoding = &spec->search->history->encoding;
    size_t count = encoding->numeric_feature_count;
    double penalty = 0;
    for (size_t c = 0; c < count && spec->boundary_penalty > 0; c++) {
        Interval bounds = encoding_get_bounds(encoding, c);
        double width = bounds.high - bounds.low;
        const Variable *variable =
            &spec->search->history->space->variables[encoding->variable_indices[c]];
        // The ends of a coarse grid are as likely to be optimal as any other level.
        if (encoding->descriptor_features[c] || !is_quasi_continuous(variable->level_count) ||
            width <= 0) {
            continue;
        }
        double weight = spec->boundary_penalty / (double)(count - encoding->constant_feature_count);
        double u = 2 * (row[c] - bounds.low) / width - 1;
        penalty += weight * square(u * u);
        if (gradient) {
            gradient[c] -= weight * 8 * u * u * u / width;
        }
    }
    return penalty;
}

static double compute_trust_region_penalty(const AcquisitionSpec *spec, const double *row,
                                           double *gradient) {
    const FeatureEncoding *encoding = &spec->search->history->encoding;
    const double *center = spec->center->features;
    double radius2 = square(spec->radius);
    double excess =
        fmax(0, encoding_compute_numeric_distance2(encoding, row, center) / radius2 - 1);
    for (size_t c = 0; gradient && c < encoding->numeric_feature_count; c++) {
        gradient[c] -= TRUST_REGION_PENALTY * 4 * excess * (row[c] - center[c]) / radius2 *
                       encoding_get_distance_weight(encoding, c);
    }
    return TRUST_REGION_PENALTY * square(excess);
}

static void evaluate(const AcquisitionFunction *self, size_t count, const double *rows,
                     double *values, double *gradient) {
    const AcquisitionSpec *spec = self->spec;
    const Trial *best = spec->search->best;
    const FeatureEncoding *encoding = &spec->search->history->encoding;
    acquisition_evaluate(self->inner, count, rows, values, gradient);
    for (size_t i = 0; i < count; i++) {
        const double *row = &rows[i * encoding->feature_count];
        double penalty = compute_boundary_penalty(spec, row, gradient);
        for (size_t c = encoding->numeric_feature_count; best && c < encoding->feature_count; c++) {
            penalty += row[c] != best->features[c]
                           ? spec->hamming_penalty * encoding_get_mismatch_weight(encoding, c)
                           : 0;
        }
        values[i] -=
            penalty + (spec->center ? compute_trust_region_penalty(spec, row, gradient) : 0);
    }
}

const AcquisitionWrapper PENALTIES_WRAPPER = {.name = "penalties", .evaluate = evaluate};
