#include "model/value_range.h"

#include "base/number_format.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

constexpr size_t INITIAL_MEDIAN_COUNT = 11;

// An outlier is this many times as far from the initial median as the best value is.
constexpr double OUTLIER_DISTANCE_RATIO = 1e4;

double value_range_compute_initial_median(const double *values, size_t count) {
    double initial[INITIAL_MEDIAN_COUNT];
    count = min_size(count, INITIAL_MEDIAN_COUNT);
    memcpy(initial, values, count * sizeof *initial);
    return gsl_stats_median(initial, 1, count);
}

ValueRange value_range_compute_inliers(const double *values, size_t count, double sign) {
    double median = value_range_compute_initial_median(values, count);
    double gain = sign * ((sign > 0 ? gsl_stats_max : gsl_stats_min)(values, 1, count) - median);
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (gain == 0 || sign * (median - values[i]) <= OUTLIER_DISTANCE_RATIO * gain) {
            low = fmin(low, values[i]);
            high = fmax(high, values[i]);
        }
    }
    size_t near_low_count = 0;
    for (size_t i = 0; i < count; i++) {
        near_low_count += compute_scale_fraction(low, high, false, values[i]) < 0.05;
    }
    return (ValueRange){low, high, low > 0 && high > 100 * low && 2 * near_low_count > count};
}
