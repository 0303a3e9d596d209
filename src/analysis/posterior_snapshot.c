#include "analysis/posterior_snapshot.h"

#include "base/number_format.h"
#include "space/encoding.h"

#include <gsl/gsl_statistics_double.h>
#include <string.h>

constexpr size_t MAX_TRAINING_POINTS = 256;

gasurr_status posterior_snapshot_init_grid(SnapshotSpec *spec, Arena *arena, gasurr_error *error) {
    const Space *space = spec->observations->space;
    FeatureEncoding encoding;
    TRY(encoding_init(&encoding, space, arena, error));
    if (encoding.feature_count != 1) {
        return GASURR_OK;
    }
    SliceGrid *grid = &spec->grid;
    TRY(slice_grid_init(grid, space, encoding.variable_indices[0], MAX_SNAPSHOT_POINTS, arena,
                        error));
    grid->count = grid->is_categorical ? 0 : grid->count;
    spec->points = NEW(arena, double, (grid->count * space->variable_count));
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < grid->count * space->variable_count; i++) {
        size_t v = i % space->variable_count;
        spec->points[i] =
            v == grid->variable ? grid->values[i / space->variable_count] : space->variables[v].min;
    }
    return GASURR_OK;
}

// `fitted` holds the posterior mean at the training points. Its best value is the incumbent.
static void evaluate_acquisition(PosteriorSnapshot *snapshot, const SnapshotSpec *spec,
                                 const double *sd, const double *fitted, size_t fitted_count) {
    double sign = spec->observations->sign, *values = snapshot->acquisition, low, high;
    gsl_stats_minmax(&low, &high, fitted, 1, fitted_count);
    double incumbent = sign > 0 ? high : low, scale = low < high ? high / 2 - low / 2 : 1;
    for (size_t i = 0; i < spec->grid.count; i++) {
        double improvement = sign * (snapshot->mean[i] / scale - incumbent / scale);
        values[i] = analytic_acquisition_evaluate(&spec->acquisition, improvement,
                                                  fmax(sd[i] / scale, 1e-12), 0)
                        .value;
    }
    gsl_stats_minmax(&low, &high, values, 1, spec->grid.count);
    for (size_t i = 0; i < spec->grid.count; i++) {
        values[i] = spec->acquisition.type->logarithmic
                        ? exp(values[i] - high)
                        : compute_scale_fraction(low, high, false, values[i]);
    }
}

gasurr_status posterior_snapshot_compute(PosteriorSnapshot *snapshot, const SnapshotSpec *spec,
                                         size_t observation_count, gasurr_error *error) {
    SCRATCH(scratch);
    const Space *space = spec->observations->space;
    size_t count = min_size(observation_count, MAX_TRAINING_POINTS);
    double scores[MAX_TRAINING_POINTS], fitted[MAX_TRAINING_POINTS], sd[MAX_SNAPSHOT_POINTS];
    double *points = NEW(&scratch, double, (count * space->variable_count));
    TRY(arena_check(&scratch, error));
    for (size_t n = 0; n < count; n++) {
        size_t i = n * observation_count / count;
        memcpy(&points[n * space->variable_count], observations_get_point(spec->observations, i),
               space->variable_count * sizeof *points);
        scores[n] = spec->observations->scores[i];
    }
    Predictor predictor;
    TRY(spec->trainer.fit(spec->trainer.context, (SampleSet){count, points, .values = scores},
                          &scratch, &predictor, error));
    TRY(predictor.predict(predictor.model, count, points, SD_POSTERIOR, fitted, nullptr, error));
    TRY(predictor.predict(predictor.model, spec->grid.count, spec->points, SD_POSTERIOR,
                          snapshot->mean, sd, error));
    for (size_t i = 0; i < spec->grid.count; i++) {
        snapshot->low[i] = snapshot->mean[i] - Z_SCORE_95 * sd[i];
        snapshot->high[i] = snapshot->mean[i] + Z_SCORE_95 * sd[i];
    }
    evaluate_acquisition(snapshot, spec, sd, fitted, count);
    return GASURR_OK;
}
