#include "surrogate/output_transform.h"

#include <math.h>

static double get_quantile(const double *sorted, size_t count, double fraction) {
    return sorted[(size_t)(fraction * (double)(count - 1))];
}

static bool is_power(OutputTransformKind kind) {
    return kind == TRANSFORM_POWER_STRONG || kind == TRANSFORM_POWER_MILD;
}

OutputTransform output_transform_fit(OutputTransformKind kind, const double *sorted, size_t count) {
    if (is_power(kind)) {
        double fraction = kind == TRANSFORM_POWER_STRONG ? 0.85 : 0.65;
        return (OutputTransform){kind, fmax(-get_quantile(sorted, count, fraction), 1e-9)};
    }
    if (kind == TRANSFORM_LOG_MILD) {
        return (OutputTransform){kind, fmax(0.7 * (1 + get_quantile(sorted, count, 0.25)), 1e-3)};
    }
    return (OutputTransform){kind, fmax(1 + get_quantile(sorted, count, 0.5), 1e-6)};
}

double output_transform_apply(OutputTransform transform, double target) {
    if (is_power(transform.kind)) {
        return -pow(transform.offset - target, POWER_TRANSFORM_EXPONENT) / POWER_TRANSFORM_EXPONENT;
    }
    return transform.kind == TRANSFORM_NONE ? target : log(transform.offset + (1 + target));
}

double output_transform_invert(OutputTransform transform, double latent) {
    if (is_power(transform.kind)) {
        return transform.offset -
               pow(fmax(-latent * POWER_TRANSFORM_EXPONENT, 0), 1 / POWER_TRANSFORM_EXPONENT);
    }
    return transform.kind == TRANSFORM_NONE ? latent : exp(latent) - transform.offset - 1;
}

double output_transform_differentiate(OutputTransform transform, double target) {
    if (is_power(transform.kind)) {
        return pow(transform.offset - target, POWER_TRANSFORM_EXPONENT - 1);
    }
    return transform.kind == TRANSFORM_NONE ? 1 : 1 / (transform.offset + (1 + target));
}
