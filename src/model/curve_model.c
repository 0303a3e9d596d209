#include "model/curve_model.h"

#include "history/curve.h"
#include "numeric/vector.h"

#include <gsl/gsl_statistics_double.h>
#include <string.h>

// Residuals are compressed beyond this multiple of the median of the first sums of squares.
constexpr double UNIT_TO_MEDIAN = 2;
constexpr size_t UNIT_TRIAL_COUNT = 8;

// A residual vector adds no basis vector if this fraction of its norm, or less, is new.
constexpr double RANK_TOLERANCE = 1e-10;

constexpr double MIN_SUM_OF_SQUARES = 1e-40;

typedef struct {
    VectorGp *gp;
    size_t feature_count;
} CurveModel;

// A sum of squares to the power of POWER_TRANSFORM_EXPONENT is nearly normal (Wilson and Hilferty
// 1931), so that is the latent value. The derivatives are by the moments of the sum.
typedef struct {
    double mean, sd;
    NormMoments d_mean, d_sd;
} LatentMoments;

static LatentMoments compute_latent_moments(NormMoments norm) {
    constexpr double P = POWER_TRANSFORM_EXPONENT;
    double mean = fmax(norm.mean, MIN_SUM_OF_SQUARES), power = pow(mean, P);
    double variance = fmax(norm.variance, square(1e-12 * mean));
    double shift = (1 - P) / 2 * power * variance / square(mean),
           sd = power * sqrt(variance) / mean;
    return (LatentMoments){shift - power / P,
                           sd,
                           {((P - 2) * shift - power) / mean, shift / variance},
                           {(P - 1) * sd / mean, sd / (2 * variance)}};
}

static void predict(void *model, size_t count, const double *rows, double *mean, double *sd) {
    const CurveModel *self = model;
    for (size_t i = 0; i < count; i++) {
        LatentMoments latent = compute_latent_moments(
            vector_gp_predict_norm(self->gp, &rows[i * self->feature_count]));
        mean[i] = latent.mean;
        *(sd ? &sd[i] : &(double){}) = latent.sd;
    }
}

static void predict_with_gradient(void *model, const double *row, double *mean, double *sd,
                                  double *mean_gradient, double *sd_gradient) {
    const CurveModel *self = model;
    LatentMoments latent = compute_latent_moments(vector_gp_predict_norm(self->gp, row));
    *mean = latent.mean;
    *sd = latent.sd;
    vector_gp_differentiate_norm(self->gp, row, latent.d_mean, mean_gradient);
    vector_gp_differentiate_norm(self->gp, row, latent.d_sd, sd_gradient);
}

static double get_noise_sd(const void *model, const double *) {
    return sqrt(vector_gp_get_noise_variance(((const CurveModel *)model)->gp));
}

// A search conditions only on the posterior mean.
static gasurr_status condition_on_mean(void *model, Arena *, const double *row, double,
                                       gasurr_error *error) {
    return vector_gp_condition_on_mean(((CurveModel *)model)->gp, row, error);
}

static const SurrogateType CURVE_TYPE = {.name = "curve",
                                         .predict = predict,
                                         .get_noise_sd = get_noise_sd,
                                         .predict_with_gradient = predict_with_gradient,
                                         .condition_on_observation = condition_on_mean};

// A diverged simulation would dominate the fit, so a norm beyond `limit` grows only as a logarithm.
static double compress_norm(double norm, double limit) {
    return norm > limit ? limit * (1 + log(norm / limit)) : norm;
}

// The curves span no more dimensions than there are trials, so their coordinates in an orthonormal
// basis make all later work independent of their length.
static gasurr_status project_residuals(VectorData *data, const CurveData *curves, double unit,
                                       Arena *arena, gasurr_error *error) {
    SCRATCH(scratch);
    const gasurr_output *spec = curves->output;
    size_t length = spec->curve_length, width = min_size(curves->count, length), rank = 0;
    double *basis = NEW(&scratch, double, (width + 1) * length);
    double *residuals = NEW(&scratch, double, length);
    double *vectors = NEW(arena, double, (curves->count * width));
    if (!basis || !residuals || !vectors) {
        return error_no_memory(error);
    }
    for (size_t t = 0; t < curves->count; t++) {
        const double *curve = curves->curves[t];
        double norm = sqrt(curve_compute_sum_of_squares(spec, curve));
        double factor = (norm > 0 ? compress_norm(norm, unit) / norm : 1) / unit;
        for (size_t i = 0; i < length; i++) {
            basis[rank * length + i] = residuals[i] =
                factor * curve_compute_residual(spec, curve, i);
        }
        // Smooth curves are nearly dependent, so one pass would not keep the basis orthogonal.
        double *added = &basis[rank * length];
        rank +=
            rank < width &&
            vector_orthonormalize(length, rank, basis, added) > RANK_TOLERANCE * factor * norm &&
            vector_orthonormalize(length, rank, basis, added) > 0;
        for (size_t k = 0; k < rank; k++) {
            vectors[t * width + k] = vector_dot(length, &basis[k * length], residuals);
        }
    }
    for (size_t t = 0; t < curves->count; t++) {
        memmove(&vectors[t * rank], &vectors[t * width], rank * sizeof *vectors);
    }
    data->component_count = rank;
    data->vectors = vectors;
    return GASURR_OK;
}

// The sum of squares beyond which residuals are compressed. It comes from the first curves, since
// a search converges on small ones.
static double compute_unit(const CurveData *data) {
    double sums[UNIT_TRIAL_COUNT];
    size_t count = min_size(data->count, UNIT_TRIAL_COUNT);
    for (size_t i = 0; i < count; i++) {
        sums[i] = curve_compute_sum_of_squares(data->output, data->curves[i]);
    }
    return UNIT_TO_MEDIAN * gsl_stats_median(sums, 1, count);
}

static bool has_variation(const VectorData *data) {
    size_t width = data->component_count;
    for (size_t i = width; i < data->row_count * width; i++) {
        if (fabs(data->vectors[i] - data->vectors[i - width]) > RANK_TOLERANCE) {
            return data->encoding->feature_count > 0;
        }
    }
    return false;
}

gasurr_status curve_model_fit(OutputModel *model, const CurveData *curves, gasurr_error *error) {
    SCRATCH(scratch);
    const FeatureEncoding *encoding = curves->encoding;
    double unit = compute_unit(curves);
    VectorData data = {encoding, curves->count, .rows = curves->rows,
                       .is_exact = curves->noise == GASURR_NOISE_NONE, .state = curves->state};
    TRY(unit > 0 && isfinite(unit) ? project_residuals(&data, curves, sqrt(unit), &scratch, error)
                                   : GASURR_OK);
    if (!has_variation(&data)) {
        return GASURR_OK;
    }
    Arena *arena = &model->surrogate.arena;
    CurveModel *self = COPY(arena, &(CurveModel){.feature_count = encoding->feature_count}, 1);
    TRY(arena_check(arena, error));
    TRY(vector_gp_fit(&self->gp, &data, arena, error));
    model->scaling = (Scaling){0, -unit};
    model->surrogate.transform = (OutputTransform){TRANSFORM_POWER_MILD, 0};
    return output_model_wrap(model, &CURVE_TYPE, self, encoding, 1, error);
}

VectorGp *curve_model_get_process(const OutputModel *model) {
    return model->surrogate.type == &CURVE_TYPE ? ((CurveModel *)model->surrogate.model)->gp
                                                : nullptr;
}
