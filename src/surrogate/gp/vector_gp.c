#include "surrogate/gp/vector_gp.h"

#include "numeric/local_optimizer.h"
#include "numeric/vector.h"

#include <string.h>

// These were tuned on benchmarks/quality/least_squares.c.
constexpr double CONSTANT_VARIANCE = 1; // of the kernel's constant term, relative to the other
constexpr double EFFECTIVE_COMPONENT_COUNT = 4;
constexpr double PRIOR_LOG_SD = 1; // of a length scale, about the diagonal of the unit cube
constexpr size_t MAX_WARM_EVALUATIONS = 12;
constexpr size_t MAX_COLD_EVALUATIONS = 36;

constexpr double MIN_NUGGET = 1e-13;
constexpr double INITIAL_NUGGET = 1e-8;
constexpr double MAX_PRIOR_Z = 4;

struct VectorGp {
    const FeatureEncoding *encoding;
    Arena *arena;
    size_t training_count, component_count;
    size_t row_count; // with the fantasies
    double *rows;
    double *precisions; // of each feature: its inverse squared length scale
    double nugget;
    double *cholesky;            // the lower triangle, packed by rows
    double *center;              // the prior mean of each component
    double *whitened;            // the centred vectors times the inverse factor; 0 for a fantasy
    double trace, squared_trace; // of the components' covariance, and of its square

    // Of the last prediction. The first three have a value for each row.
    double *solved, *derivatives, *adjoint;
    double *mean, *projected, *component_scratch;
    double variance_factor;
    size_t capacities[5];
};

static double *get_factor_row(const VectorGp *gp, size_t i) {
    return &gp->cholesky[i * (i + 1) / 2];
}

static double compute_squared_difference(const VectorGp *gp, const double *a, const double *b,
                                         size_t c) {
    return c < gp->encoding->numeric_feature_count ? square(a[c] - b[c]) : a[c] != b[c];
}

// Rational quadratic, with a shape of 3. Also writes the derivative by the squared distance.
static double evaluate_kernel(const VectorGp *gp, const double *a, const double *b,
                              double *derivative) {
    double distance2 = 0;
    for (size_t c = 0; c < gp->encoding->feature_count; c++) {
        distance2 += gp->precisions[c] * compute_squared_difference(gp, a, b, c);
    }
    double inverse = 6 / (6 + distance2), value = inverse * inverse * inverse;
    *derivative = -value * inverse / 2;
    return CONSTANT_VARIANCE + value;
}

// Solves for the covariances of `row` with the first `count` rows, and returns its posterior
// variance given those.
static double solve_covariances(const VectorGp *gp, const double *row, size_t count,
                                double *solved) {
    for (size_t i = 0; i < count; i++) {
        const double *factor = get_factor_row(gp, i);
        double covariance = evaluate_kernel(gp, row, &gp->rows[i * gp->encoding->feature_count],
                                            &gp->derivatives[i]);
        solved[i] = (covariance - vector_dot(i, factor, solved)) / factor[i];
    }
    return fmax(CONSTANT_VARIANCE + 1 - vector_dot(count, solved, solved), 0);
}

static void extend_factor(VectorGp *gp, size_t i) {
    double *factor = get_factor_row(gp, i);
    const double *row = &gp->rows[i * gp->encoding->feature_count];
    factor[i] = sqrt(solve_covariances(gp, row, i, factor) + gp->nugget);
}

static void add_scaled(size_t count, double weight, const double *source, double *sum) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        sum[i] += weight * source[i];
    }
}

// Multiplies a matrix of `width` columns by the inverse factor, in place.
static void solve_lower(const VectorGp *gp, size_t width, double *matrix) {
    for (size_t i = 0; i < gp->row_count; i++) {
        const double *factor = get_factor_row(gp, i);
        for (size_t j = 0; j < i; j++) {
            add_scaled(width, -factor[j], &matrix[j * width], &matrix[i * width]);
        }
        for (size_t k = 0; k < width; k++) {
            matrix[i * width + k] /= factor[i];
        }
    }
}

// The same with its transpose.
static void solve_upper(const VectorGp *gp, size_t width, double *matrix) {
    for (size_t i = gp->row_count; i-- > 0;) {
        const double *factor = get_factor_row(gp, i);
        for (size_t k = 0; k < width; k++) {
            matrix[i * width + k] /= factor[i];
        }
        for (size_t j = 0; j < i; j++) {
            add_scaled(width, -factor[j], &matrix[i * width], &matrix[j * width]);
        }
    }
}

typedef struct {
    VectorGp *gp;
    const double *vectors;
    double prior_log_lengthscale;
    double *weights, *inverse; // scratch: the inverse covariance times the vectors, and itself
} Likelihood;

// The parameters are each feature's log length scale, and then the log nugget.
static void set_parameters(VectorGp *gp, const double *vectors, const double *parameters) {
    size_t feature_count = gp->encoding->feature_count, width = gp->component_count;
    for (size_t c = 0; c < feature_count; c++) {
        gp->precisions[c] = exp(-2 * parameters[c]);
    }
    gp->nugget = exp(parameters[feature_count]);
    for (size_t i = 0; i < gp->row_count; i++) {
        extend_factor(gp, i);
        for (size_t k = 0; k < width; k++) {
            gp->whitened[i * width + k] = vectors[i * width + k] - gp->center[k];
        }
    }
    solve_lower(gp, width, gp->whitened);
    gp->trace =
        vector_dot(gp->row_count * width, gp->whitened, gp->whitened) / (double)(gp->row_count - 1);
}

static void invert_covariance(const Likelihood *self) {
    const VectorGp *gp = self->gp;
    size_t count = gp->row_count;
    memcpy(self->weights, gp->whitened, count * gp->component_count * sizeof(double));
    solve_upper(gp, gp->component_count, self->weights);
    for (size_t i = 0; i < count * count; i++) {
        self->inverse[i] = i % (count + 1) == 0;
    }
    solve_lower(gp, count, self->inverse);
    solve_upper(gp, count, self->inverse);
}

// The components count as EFFECTIVE_COMPONENT_COUNT independent ones, of one unknown variance.
static double compute_log_posterior(void *user, const double *parameters, double *gradient) {
    const Likelihood *self = user;
    VectorGp *gp = self->gp;
    size_t count = gp->row_count, feature_count = gp->encoding->feature_count;
    size_t width = gp->component_count;
    set_parameters(gp, self->vectors, parameters);
    invert_covariance(self);
    double multiplicity = fmin(EFFECTIVE_COMPONENT_COUNT, (double)width);
    double value = -multiplicity * (double)(count - 1) / 2 * log(gp->trace);
    for (size_t c = 0; c < feature_count; c++) {
        double z = (parameters[c] - self->prior_log_lengthscale) / PRIOR_LOG_SD;
        value -= z * z / 2;
        gradient[c] = -z / PRIOR_LOG_SD;
    }
    gradient[feature_count] = 0;
    for (size_t i = 0; i < count; i++) {
        value -= multiplicity * log(get_factor_row(gp, i)[i]);
        for (size_t j = 0; j <= i; j++) {
            const double *a = &gp->rows[i * feature_count], *b = &gp->rows[j * feature_count];
            double derivative, weight = multiplicity * (vector_dot(width, &self->weights[i * width],
                                                                   &self->weights[j * width]) /
                                                            gp->trace -
                                                        self->inverse[i * count + j]);
            evaluate_kernel(gp, a, b, &derivative);
            for (size_t c = 0; c < feature_count; c++) {
                gradient[c] -= 2 * weight * derivative * gp->precisions[c] *
                               compute_squared_difference(gp, a, b, c);
            }
            gradient[feature_count] += i == j ? weight * gp->nugget / 2 : 0;
        }
    }
    return value;
}

static gasurr_status optimize_parameters(VectorGp *gp, const VectorData *data,
                                         gasurr_error *error) {
    SCRATCH(scratch);
    size_t count = gp->row_count, feature_count = gp->encoding->feature_count;
    Likelihood likelihood = {gp, data->vectors, log((double)feature_count) / 2,
                             NEW(&scratch, double, (count * gp->component_count)),
                             NEW(&scratch, double, (count * count))};
    double *low = NEW(&scratch, double, feature_count + 1),
           *high = NEW(&scratch, double, feature_count + 1);
    double *parameters = data->state.store ? state_get_values(data->state, feature_count + 1)
                                           : NEW(&scratch, double, feature_count + 1);
    if (!parameters || scratch.failed) {
        return error_no_memory(error);
    }
    bool is_cold = parameters[feature_count] == 0;
    for (size_t c = 0; c < feature_count; c++) {
        low[c] = likelihood.prior_log_lengthscale - MAX_PRIOR_Z * PRIOR_LOG_SD;
        high[c] = likelihood.prior_log_lengthscale + MAX_PRIOR_Z * PRIOR_LOG_SD;
        parameters[c] = is_cold ? likelihood.prior_log_lengthscale : parameters[c];
    }
    low[feature_count] = log(MIN_NUGGET);
    high[feature_count] = data->is_exact ? log(INITIAL_NUGGET) : -1e-3;
    parameters[feature_count] = is_cold ? log(INITIAL_NUGGET) : parameters[feature_count];
    LocalProblem problem = {feature_count + 1,
                            low,
                            high,
                            compute_log_posterior,
                            &likelihood,
                            .max_evaluations =
                                is_cold ? MAX_COLD_EVALUATIONS : MAX_WARM_EVALUATIONS,
                            .tolerance = 0.01};
    TRY(local_optimizer_maximize(&problem, parameters, error));
    set_parameters(gp, data->vectors, parameters);
    return GASURR_OK;
}

static gasurr_status reserve_rows(VectorGp *gp, size_t count, gasurr_error *error) {
    size_t *capacity = gp->capacities;
    return RESERVE(gp->arena, gp->rows, capacity[0], count * gp->encoding->feature_count) &&
                   RESERVE(gp->arena, gp->cholesky, capacity[1], count * (count + 1) / 2) &&
                   RESERVE(gp->arena, gp->solved, capacity[2], count) &&
                   RESERVE(gp->arena, gp->derivatives, capacity[3], count) &&
                   RESERVE(gp->arena, gp->adjoint, capacity[4], count)
               ? GASURR_OK
               : error_no_memory(error);
}

gasurr_status vector_gp_fit(VectorGp **fitted, const VectorData *data, Arena *arena,
                            gasurr_error *error) {
    size_t count = data->row_count, width = data->component_count;
    VectorGp initial = {.encoding = data->encoding,
                        .arena = arena,
                        .training_count = count,
                        .component_count = width,
                        .row_count = count,
                        .precisions = NEW(arena, double, data->encoding->feature_count),
                        .center = NEW(arena, double, width),
                        .whitened = NEW(arena, double, (count * width)),
                        .mean = NEW(arena, double, width),
                        .projected = NEW(arena, double, count),
                        .component_scratch = NEW(arena, double, width)};
    VectorGp *gp = *fitted = COPY(arena, &initial, 1);
    TRY(arena_check(arena, error));
    TRY(reserve_rows(gp, count, error));
    memcpy(gp->rows, data->rows, count * data->encoding->feature_count * sizeof(double));
    for (size_t i = 0; i < count; i++) {
        add_scaled(width, 1 / (double)count, &data->vectors[i * width], gp->center);
    }
    TRY(optimize_parameters(gp, data, error));
    for (size_t i = 0; i < count * count; i++) {
        gp->squared_trace += square(
            vector_dot(width, &gp->whitened[i / count * width], &gp->whitened[i % count * width]) /
            (double)(count - 1));
    }
    return isfinite(gp->squared_trace) ? GASURR_OK
                                       : error_failed(error, "the curves' covariance is singular");
}

// `sum` is the sum of each whitened vector times its coefficient.
static void combine_whitened(const VectorGp *gp, const double *coefficients, double *sum) {
    memset(sum, 0, gp->component_count * sizeof *sum);
    for (size_t i = 0; i < gp->training_count; i++) {
        add_scaled(gp->component_count, coefficients[i], &gp->whitened[i * gp->component_count],
                   sum);
    }
}

static double project_whitened(const VectorGp *gp, size_t i, const double *vector) {
    return vector_dot(gp->component_count, &gp->whitened[i * gp->component_count], vector);
}

VectorPosterior vector_gp_predict(VectorGp *gp, const double *row) {
    gp->variance_factor = solve_covariances(gp, row, gp->row_count, gp->solved);
    combine_whitened(gp, gp->solved, gp->mean);
    add_scaled(gp->component_count, 1, gp->center, gp->mean);
    return (VectorPosterior){gp->mean, gp->variance_factor * gp->trace};
}

// The variance of the vector along its mean, times the mean's squared norm, for a factor of 1.
static double compute_radial_variance(const VectorGp *gp) {
    return vector_dot(gp->training_count, gp->projected, gp->projected) /
           (double)(gp->training_count - 1);
}

NormMoments vector_gp_predict_norm(VectorGp *gp, const double *row) {
    VectorPosterior posterior = vector_gp_predict(gp, row);
    for (size_t i = 0; i < gp->training_count; i++) {
        gp->projected[i] = project_whitened(gp, i, gp->mean);
    }
    double factor = gp->variance_factor;
    return (NormMoments){vector_dot(gp->component_count, gp->mean, gp->mean) + posterior.variance,
                         4 * factor * compute_radial_variance(gp) +
                             2 * square(factor) * gp->squared_trace};
}

void vector_gp_differentiate_norm(VectorGp *gp, const double *row, NormMoments weights,
                                  double *gradient) {
    const FeatureEncoding *encoding = gp->encoding;
    double factor = gp->variance_factor;
    double d_factor =
        weights.mean * gp->trace +
        4 * weights.variance * (compute_radial_variance(gp) + factor * gp->squared_trace);
    double d_radial = 8 * weights.variance * factor / (double)(gp->training_count - 1);
    combine_whitened(gp, gp->projected, gp->component_scratch);
    for (size_t i = 0; i < gp->row_count; i++) {
        gp->adjoint[i] = -2 * d_factor * gp->solved[i];
        if (i < gp->training_count) {
            gp->adjoint[i] += 2 * weights.mean * gp->projected[i] +
                              d_radial * project_whitened(gp, i, gp->component_scratch);
        }
    }
    solve_upper(gp, 1, gp->adjoint);
    for (size_t c = 0; c < encoding->numeric_feature_count; c++) {
        gradient[c] = 0;
        for (size_t i = 0; i < gp->row_count; i++) {
            gradient[c] += gp->adjoint[i] * gp->derivatives[i] * 2 * gp->precisions[c] *
                           (row[c] - gp->rows[i * encoding->feature_count + c]);
        }
    }
}

double vector_gp_get_noise_variance(const VectorGp *gp) {
    return gp->nugget * gp->trace;
}

size_t vector_gp_get_component_count(const VectorGp *gp) {
    return gp->component_count;
}

gasurr_status vector_gp_compute_correlations(VectorGp *gp, size_t count, const double *rows,
                                             double *correlations, gasurr_error *error) {
    SCRATCH(scratch);
    size_t stride = gp->encoding->feature_count, length = gp->row_count;
    double *solved = NEW(&scratch, double, (count * length)), *sds = NEW(&scratch, double, count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < count; i++) {
        sds[i] = sqrt(solve_covariances(gp, &rows[i * stride], length, &solved[i * length]) +
                      gp->nugget);
        correlations[i * count + i] = 1;
        for (size_t j = 0; j < i; j++) {
            double covariance =
                evaluate_kernel(gp, &rows[i * stride], &rows[j * stride], &(double){}) -
                vector_dot(length, &solved[i * length], &solved[j * length]);
            correlations[i * count + j] = correlations[j * count + i] =
                clamp(covariance / (sds[i] * sds[j]), -1, 1);
        }
    }
    return GASURR_OK;
}

gasurr_status vector_gp_condition_on_mean(VectorGp *gp, const double *row, gasurr_error *error) {
    size_t feature_count = gp->encoding->feature_count;
    TRY(reserve_rows(gp, gp->row_count + 1, error));
    memcpy(&gp->rows[gp->row_count * feature_count], row, feature_count * sizeof *row);
    extend_factor(gp, gp->row_count++);
    return GASURR_OK;
}
