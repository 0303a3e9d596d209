// Increasing transforms of targets in [-1, 0], which a model often fits better than the targets.
#pragma once

#include <stddef.h>

// Between a logarithm, which would turn a smooth optimum into a cusp, and a square root.
constexpr double POWER_TRANSFORM_EXPONENT = 0.3;

typedef enum {
    TRANSFORM_NONE,
    TRANSFORM_POWER_STRONG, // expands the highest targets: for a narrow optimum with steep sides
    TRANSFORM_POWER_MILD,
    TRANSFORM_LOG_MILD,   // expands the lowest targets: for a peak above a flat region
    TRANSFORM_LOG_STRONG, // for a quantity that spans orders of magnitude
} OutputTransformKind;

// A power or the logarithm of the distance from a point `offset` beyond one end of the targets.
typedef struct {
    OutputTransformKind kind;
    double offset;
} OutputTransform;

// Takes the offset from a quantile of the ascending targets, so it adapts as a search converges.
OutputTransform output_transform_fit(OutputTransformKind kind, const double *sorted, size_t count);

double output_transform_apply(OutputTransform transform, double target);
double output_transform_invert(OutputTransform transform, double latent);
double output_transform_differentiate(OutputTransform transform, double target);
