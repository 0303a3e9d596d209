#include "analysis/runtime_ecdf.h"

#include "base/arena.h"
#include "base/number.h"

#include <gsl/gsl_statistics.h>
#include <math.h>
#include <string.h>

constexpr double MIN_DISTANCE_RATIO = 1e-8; // of the last target to the first

gasurr_status runtime_ecdf_choose_targets(size_t count, const Curves *curves, double sign,
                                          double *targets, gasurr_error *error) {
    SCRATCH(scratch);
    double *first_values = nullptr, best = NAN, best_median = NAN;
    size_t run_count = 0, capacity = 0;
    for (const Curves *runs = curves; runs < curves + count; runs++) {
        if (!RESERVE(&scratch, first_values, capacity, run_count + runs->repeats)) {
            return error_no_memory(error);
        }
        for (size_t r = 0; r < runs->repeats; r++) {
            double first = NAN;
            for (size_t n = r * runs->budget; n < (r + 1) * runs->budget; n++) {
                first = isnan(first) ? sign * runs->values[n] : first;
                best = fmax(best, sign * runs->values[n]);
            }
            first_values[run_count] = first;
            run_count += !isnan(first);
        }
        double median = NAN;
        TRY(runs->repeats ? comparison_compute_target(runs, sign, &median, error) : GASURR_OK);
        best_median = fmax(best_median, sign * median);
    }
    double first = run_count ? gsl_stats_median(first_values, 1, run_count) : NAN;
    double last = fmin(fmax(best_median, first), best - MIN_DISTANCE_RATIO * (best - first));
    double ratio = best > first ? (best - last) / (best - first) : 1;
    for (size_t k = 0; k < GASURR_ECDF_TARGET_COUNT; k++) {
        double distance = (best - first) * pow(ratio, (double)k / (GASURR_ECDF_TARGET_COUNT - 1));
        // The ends are exact, since some run has that very value.
        targets[k] =
            sign * (k == 0                              ? first
                    : k + 1 == GASURR_ECDF_TARGET_COUNT ? last
                                                        : clamp(best - distance, first, last));
    }
    return GASURR_OK;
}

void runtime_ecdf_compute(const Curves *curves, double sign, const double *targets,
                          double *fractions) {
    memset(fractions, 0, curves->budget * sizeof *fractions);
    for (size_t r = 0; r < curves->repeats; r++) {
        size_t solved_count = 0;
        for (size_t n = 0; n < curves->budget; n++) {
            while (solved_count < GASURR_ECDF_TARGET_COUNT &&
                   sign * curves->values[r * curves->budget + n] >= sign * targets[solved_count]) {
                solved_count++;
            }
            fractions[n] += (double)solved_count;
        }
    }
    for (size_t n = 0; n < curves->budget; n++) {
        fractions[n] /= (double)(curves->repeats * GASURR_ECDF_TARGET_COUNT);
    }
}
