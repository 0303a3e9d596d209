#include "analysis/scores.h"

#include "base/arena.h"
#include "base/number_format.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

double scores_compute_rmse(size_t count, const double *y, const double *mean) {
    double norm = 0;
    for (size_t i = 0; i < count; i++) {
        norm = hypot(norm, y[i] - mean[i]); // squares could overflow
    }
    return norm / sqrt(count);
}

gasurr_status scores_compute(size_t count, const double *y, const double *mean, const double *sd,
                             PredictionScores *scores, gasurr_error *error) {
    SCRATCH(scratch);
    double *work = NEW(&scratch, double, 2 * count);
    TRY(arena_check(&scratch, error));
    size_t covered_count = 0;
    for (size_t i = 0; i < count; i++) {
        covered_count += fabs(y[i] - mean[i]) <= Z_SCORE_95 * sd[i];
    }
    double y_sd = sqrt(gsl_stats_tss(y, 1, count) / count);
    scores->rmse = scores_compute_rmse(count, y, mean);
    scores->r2 = y_sd > 0 ? 1 - square(scores->rmse / y_sd) : NAN;
    scores->rank_correlation = gsl_stats_spearman(y, 1, mean, 1, count, work);
    scores->coverage = (double)covered_count / count;
    return GASURR_OK;
}
