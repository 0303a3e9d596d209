#include "analysis/generation_log.h"

#include "analysis/scores.h"

#include <gsl/gsl_statistics_double.h>

gasurr_status generation_log_append(GenerationLog *log, GenerationScores scores,
                                    const double *observed, const double *predicted, Arena *arena,
                                    gasurr_error *error) {
    SCRATCH(scratch);
    size_t count = (size_t)scores.point_count;
    double *work = NEW(&scratch, double, 2 * count);
    if (!work || !RESERVE(arena, log->items, log->capacity, log->count + 1)) {
        return error_no_memory(error);
    }
    scores.rank_correlation = gsl_stats_spearman(observed, 1, predicted, 1, count, work);
    scores.rmse = scores_compute_rmse(count, observed, predicted);
    log->items[log->count++] = scores;
    return GASURR_OK;
}
