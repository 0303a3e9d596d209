#include "analysis/curve_quartiles.h"

#include "base/arena.h"

#include <float.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

// A run without a result has the loss DBL_MAX.
static double compute_quantile(const double *losses, size_t count, double fraction, double sign) {
    bool is_known = losses[(size_t)ceil(fraction * (double)(count - 1))] < DBL_MAX;
    return is_known ? -sign * gsl_stats_quantile_from_sorted_data(losses, 1, count, fraction) : NAN;
}

gasurr_status curve_quartiles_compute(CurveQuartiles *quartiles, QuartileSpec spec,
                                      gasurr_error *error) {
    SCRATCH(scratch);
    double *losses = NEW(&scratch, double, spec.run_count);
    TRY(arena_check(&scratch, error));
    double first = spec.first_evaluation, last = (double)spec.budget;
    quartiles->count = 0;
    for (size_t i = 0, previous = 0; i < MAX_QUARTILE_POINTS; i++) {
        double fraction = (double)i / (MAX_QUARTILE_POINTS - 1);
        size_t n = (size_t)round(spec.log ? first * pow(last / first, fraction)
                                          : first + fraction * (last - first));
        if (n == previous) {
            continue;
        }
        previous = n;
        for (size_t r = 0; r < spec.run_count; r++) {
            losses[r] = fmin(-spec.sign * spec.values[r * spec.budget + n - 1], DBL_MAX);
        }
        gsl_sort(losses, 1, spec.run_count);
        size_t k = quartiles->count++;
        quartiles->evaluations[k] = (double)n;
        quartiles->better[k] = compute_quantile(losses, spec.run_count, 0.25, spec.sign);
        quartiles->median[k] = compute_quantile(losses, spec.run_count, 0.5, spec.sign);
        quartiles->worse[k] = compute_quantile(losses, spec.run_count, 0.75, spec.sign);
    }
    return GASURR_OK;
}
