#include "model/curve_predictor.h"

#include "space/point_set.h"

#include <gsl/gsl_statistics_double.h>

// Of the noise's sum of squares, relative to the best one or else to the model's unit.
constexpr double NEGLIGIBLE_NOISE = 1e-3;
constexpr double ROUNDING_NOISE = 1e-8;

constexpr double MIN_SUM_OF_SQUARES = 1e-300;

typedef struct {
    const Space *space;
    FeatureEncoding encoding;
    OutputModel output;
    bool is_exact;
    PointSet observed_rows;
    double *observed_values; // of each of those
    double *row;             // scratch
} CurvePredictor;

static void free_predictor(void *model) {
    surrogate_free(&((CurvePredictor *)model)->output.surrogate);
}

static double get_unit(const CurvePredictor *self) {
    return -self->output.scaling.unit;
}

// The log-normal distribution with the posterior's mean and variance.
static Normal predict_logarithm(const CurvePredictor *self, const double *x) {
    encoding_encode_points(&self->encoding, self->space, 1, x, self->row);
    size_t index = point_set_find(&self->observed_rows, self->row);
    if (index != SIZE_MAX) {
        return (Normal){log(fmax(self->observed_values[index], MIN_SUM_OF_SQUARES)), 0};
    }
    NormMoments norm = vector_gp_predict_norm(curve_model_get_process(&self->output), self->row);
    double mean = fmax(norm.mean, MIN_SUM_OF_SQUARES);
    double variance = log1p(norm.variance / mean / mean);
    // Beyond 1 the norm was compressed to 1 plus its logarithm, which this undoes.
    double root = sqrt(mean);
    return (Normal){(root > 1 ? 2 * (root - 1) : log(mean)) + log(get_unit(self)) - variance / 2,
                    sqrt(variance) * fmax(root, 1)};
}

static gasurr_status predict(void *model, size_t count, const double *points, SdKind, double *mean,
                             double *sd, gasurr_error *) {
    const CurvePredictor *self = model;
    for (size_t i = 0; i < count; i++) {
        Normal value = predict_logarithm(self, &points[i * self->space->variable_count]);
        mean[i] = value.mean;
        *(sd ? &sd[i] : &(double){}) = value.sd;
    }
    return GASURR_OK;
}

static double get_noise_probability(const void *) {
    return 0;
}

static gasurr_status compute_posteriors(const void *model, size_t count, const double *points,
                                        PointPosterior *posteriors, gasurr_error *) {
    const CurvePredictor *self = model;
    for (size_t i = 0; i < count; i++) {
        Normal value = predict_logarithm(self, &points[i * self->space->variable_count]);
        posteriors[i] = (PointPosterior){value, value, 0};
    }
    return GASURR_OK;
}

// Those of the residuals stand in for those of their sum of squares.
static gasurr_status compute_correlations(const void *model, size_t count, const double *points,
                                          double *correlations, gasurr_error *error) {
    SCRATCH(scratch);
    const CurvePredictor *self = model;
    double *rows = NEW(&scratch, double, (count * self->encoding.feature_count));
    TRY(arena_check(&scratch, error));
    encoding_encode_points(&self->encoding, self->space, count, points, rows);
    return vector_gp_compute_correlations(curve_model_get_process(&self->output), count, rows,
                                          correlations, error);
}

static bool has_stated_noise(const PredictiveSpec *spec, SampleSet samples) {
    bool is_stated = spec->noise == GASURR_NOISE_KNOWN;
    for (size_t i = 0; samples.noise_sds && i < samples.count; i++) {
        is_stated |= samples.noise_sds[i] > 0;
    }
    return is_stated;
}

gasurr_status curve_predictor_fit(const PredictiveSpec *spec, SampleSet samples, Arena *arena,
                                  Predictor *predictor, gasurr_error *error) {
    static const PosteriorMethods METHODS = {get_noise_probability, compute_posteriors,
                                             compute_correlations};
    CurvePredictor *self = NEW(arena, CurvePredictor, 1);
    if (!self || !arena_adopt(arena, self, free_predictor)) {
        return error_no_memory(error);
    }
    self->space = spec->space;
    TRY(encoding_init_from_points(&self->encoding, spec->space, samples.count, samples.points,
                                  arena, error));
    size_t stride = self->encoding.feature_count;
    double *rows = NEW(arena, double, (samples.count * stride));
    self->row = NEW(arena, double, stride);
    self->observed_values = NEW(arena, double, samples.count);
    self->observed_rows = (PointSet){.arena = arena, .dimension = stride};
    TRY(arena_check(arena, error));
    encoding_encode_points(&self->encoding, spec->space, samples.count, samples.points, rows);
    for (size_t i = 0; i < samples.count; i++) {
        if (!point_set_add(&self->observed_rows, &rows[i * stride])) {
            return error_no_memory(error);
        }
        self->observed_values[point_set_find(&self->observed_rows, &rows[i * stride])] =
            samples.values[i];
    }
    CurveData data = {spec->output, &self->encoding, samples.count,
                      rows,         samples.curves,  .noise = spec->noise};
    TRY(curve_model_fit(&self->output, &data, error));
    if (self->output.surrogate.model) {
        double noise = vector_gp_get_noise_variance(curve_model_get_process(&self->output));
        double best = gsl_stats_min(samples.values, 1, samples.count) / get_unit(self);
        self->is_exact = samples.count > stride + 1 && !has_stated_noise(spec, samples) &&
                         (spec->noise == GASURR_NOISE_NONE ||
                          noise < fmax(NEGLIGIBLE_NOISE * best, ROUNDING_NOISE));
        *predictor = (Predictor){predict, self, .is_log = true, .methods = &METHODS};
    }
    return GASURR_OK;
}

bool curve_predictor_is_exact(const Predictor *predictor) {
    return ((const CurvePredictor *)predictor->model)->is_exact;
}

size_t curve_predictor_get_component_count(const Predictor *predictor) {
    const CurvePredictor *self = predictor->model;
    return vector_gp_get_component_count(curve_model_get_process(&self->output));
}

double curve_predictor_predict_residuals(const Predictor *predictor, const double *x,
                                         double *components) {
    const CurvePredictor *self = predictor->model;
    encoding_encode_points(&self->encoding, self->space, 1, x, self->row);
    VectorPosterior posterior =
        vector_gp_predict(curve_model_get_process(&self->output), self->row);
    for (size_t k = 0; k < curve_predictor_get_component_count(predictor); k++) {
        components[k] = posterior.mean[k] * sqrt(get_unit(self));
    }
    return posterior.variance * get_unit(self);
}
