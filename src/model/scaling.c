#include "model/scaling.h"

#include "base/arena.h"

#include <gsl/gsl_sort_double.h>

// A value is an outlier if the gap below it is this many times the range of the central values.
constexpr double OUTLIER_GAP_RATIO = 1000;

// Reduces each outlying gap in the top quartile to the range between the first quartile and it.
static void compress_upper_tail(size_t count, double *sorted) {
    size_t quartile = (count + 1) / 4;
    double previous = sorted[count - quartile - 1];
    bool compressed = false;
    for (size_t i = count - quartile; i < count; i++) {
        double gap = sorted[i] - previous;
        double range = sorted[i - 1] - sorted[quartile];
        previous = sorted[i];
        if (range > 0 && gap > (compressed ? 1 : OUTLIER_GAP_RATIO) * range) {
            gap = compressed ? range / (double)count : range;
            compressed = true;
        }
        sorted[i] = compressed ? sorted[i - 1] + gap : sorted[i];
    }
}

static void negate_and_reverse(size_t count, double *sorted) {
    for (size_t i = 0; i < (count + 1) / 2; i++) {
        double low = sorted[i];
        sorted[i] = -sorted[count - 1 - i];
        sorted[count - 1 - i] = -low;
    }
}

gasurr_status scaling_fit(Scaling *scaling, double sign, size_t count, double *values,
                          gasurr_error *error) {
    if (count == 0) {
        *scaling = (Scaling){0, sign};
        return GASURR_OK;
    }
    SCRATCH(scratch);
    size_t *order = NEW(&scratch, size_t, count);
    double *sorted = NEW(&scratch, double, count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < count; i++) {
        values[i] *= sign;
    }
    gsl_sort_index(order, values, 1, count);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = values[order[i]];
    }
    for (int tail = 0; tail < 2; tail++) {
        compress_upper_tail(count, sorted);
        negate_and_reverse(count, sorted);
    }
    double low = sorted[0], high = sorted[count - 1];
    for (size_t i = 0; i < count; i++) {
        values[order[i]] = high > low ? (sorted[i] / 2 - high / 2) / (high / 2 - low / 2) : 0;
    }
    *scaling = (Scaling){sign * high, sign * (high > low ? high - low : 1)};
    return GASURR_OK;
}
