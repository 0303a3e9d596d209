#include "surrogate/gp/hyperparameters.h"

#include "surrogate/gp/noise_model.h"
#include "surrogate/gp/permutation_kernel.h"

#include <math.h>
#include <string.h>

// The linear input map has a quadratic parameter count, so it is disabled above this dimension.
constexpr size_t MAX_MAPPED_FEATURES = 16;

// Relative to the variance of the targets. It limits the precision to which an optimum is located.
constexpr double MIN_NUGGET = 1e-12;

// The prior scale of the norm of one row's off-diagonal entries.
constexpr double LINEAR_MAP_PRIOR_SCALE = 0.4;

// Of the log length scale of a distance between permutations. Usually most of them are irrelevant.
constexpr double PERMUTATION_PRIOR_SCALE = 1.5;

// With TARGET_FACTORIAL the results barely identify the weights and the shared length scale, so
// their prior scales are multiplied by this.
constexpr double FACTORIAL_PRIOR_FACTOR = 0.25;

const OptionSpec GP_OPTIONS[] = {
    {"kernel", .words = {"general", "mahalanobis", "input-warped", "additive", "heteroscedastic"}},
    {"trend", .words = {"constant", "linear", "quadratic"}},
    {},
};

static KernelKind get_kernel_kind(const Options *options) {
    KernelKind kind = KERNEL_HETEROSCEDASTIC;
    while (kind != KERNEL_GENERAL &&
           !options_has_value(options, "kernel", GP_OPTIONS[0].words[kind])) {
        kind--;
    }
    return kind;
}

static size_t count_mapped_features(const FeatureEncoding *encoding) {
    size_t count = encoding->numeric_feature_count;
    return count <= MAX_MAPPED_FEATURES ? count : 0;
}

static size_t count_off_diagonal(const FeatureEncoding *encoding) {
    size_t mapped = count_mapped_features(encoding);
    return mapped * (mapped - 1) / 2;
}

static size_t count_hyperparameters(const FeatureEncoding *encoding, KernelKind kind) {
    return TERM_COUNT + 1 + encoding->feature_count + encoding->numeric_feature_count +
           (kind == KERNEL_HETEROSCEDASTIC ? noise_model_count_parameters(encoding)
                                           : count_off_diagonal(encoding));
}

static HyperparameterView make_view(const FeatureEncoding *encoding, double *vector) {
    HyperparameterView view = {.log_weights = vector};
    view.shared_log_lengthscale = view.log_weights + TERM_COUNT;
    view.log_lengthscales = view.shared_log_lengthscale + 1;
    view.input_warps = view.log_lengthscales + encoding->feature_count;
    view.off_diagonal = view.noise_parameters = view.input_warps + encoding->numeric_feature_count;
    return view;
}

// The prior median of each weight, by KernelKind. An omitted term is disabled.
#define SHARED_MEDIANS [TERM_ADDITIVE_PRECISION] = 4, [TERM_CONSTANT] = 1
#define JOINT_MEDIANS                                                                              \
    [TERM_MATERN] = 0.2, [TERM_RATIONAL_QUADRATIC] = 0.7, [TERM_LINEAR] = 0.1,                     \
    [TERM_QUADRATIC] = 0.1, [TERM_NOISE] = 1e-5
static const double PRIOR_MEDIANS[][TERM_COUNT] = {
    [KERNEL_GENERAL] = {SHARED_MEDIANS, JOINT_MEDIANS, [TERM_ADDITIVE] = 0.6,
                        [TERM_ADDITIVE_ORDER2] = 0.2},
    [KERNEL_INPUT_WARPED] = {SHARED_MEDIANS, JOINT_MEDIANS, [TERM_ADDITIVE] = 0.6,
                             [TERM_ADDITIVE_ORDER2] = 0.2},
    [KERNEL_HETEROSCEDASTIC] = {SHARED_MEDIANS, JOINT_MEDIANS, [TERM_ADDITIVE] = 0.6,
                                [TERM_ADDITIVE_ORDER2] = 0.2},
    [KERNEL_MAHALANOBIS] = {SHARED_MEDIANS, JOINT_MEDIANS},
    [KERNEL_ADDITIVE] = {SHARED_MEDIANS, [TERM_MATERN] = 0.01, [TERM_ADDITIVE] = 3,
                         [TERM_LINEAR] = 0.1, [TERM_NOISE] = 0.01},
};

// The prior scale of each log weight.
static const double PRIOR_SCALES[TERM_COUNT] = {
    [TERM_MATERN] = 2,          [TERM_RATIONAL_QUADRATIC] = 2, [TERM_ADDITIVE] = 2,
    [TERM_ADDITIVE_ORDER2] = 2, [TERM_ADDITIVE_PRECISION] = 1, [TERM_CONSTANT] = 1,
    [TERM_LINEAR] = 3,          [TERM_QUADRATIC] = 3,          [TERM_NOISE] = 5,
};

static void set_prior_medians(GpHyperparameters *theta, const FitOptions *options) {
    memcpy(theta->prior_median, PRIOR_MEDIANS[theta->kind], sizeof theta->prior_median);
    if (theta->kind == KERNEL_HETEROSCEDASTIC) {
        theta->prior_median[TERM_NOISE] = options->target_kind == TARGET_MEASURED ? 0.01 : 1e-3;
    }
    const char *trend = options_get_text(options->surrogate_options, "trend");
    if (trend && strcmp(trend, "quadratic") != 0) {
        theta->prior_median[TERM_QUADRATIC] = 0;
        theta->prior_median[TERM_LINEAR] *= strcmp(trend, "linear") == 0;
    }
    if (options->prior_mean_offset != 0) {
        theta->prior_median[TERM_CONSTANT] = 0; // it would absorb the offset
    }
    if (options->noise != GASURR_NOISE_AUTO) {
        theta->prior_median[TERM_NOISE] = 0;
        theta->nugget += options->noise == GASURR_NOISE_KNOWN ? square(options->noise_sd) : 0;
    }
}

static void set_prior_scales(GpHyperparameters *theta, KernelKind kind) {
    const FeatureEncoding *encoding = theta->encoding;
    HyperparameterView scales = make_view(encoding, theta->prior_scale);
    memcpy(scales.log_weights, PRIOR_SCALES, sizeof PRIOR_SCALES);
    scales.log_weights[TERM_NOISE] -= kind == KERNEL_ADDITIVE          ? 3
                                      : kind == KERNEL_HETEROSCEDASTIC ? 2
                                                                       : 0;
    double factor = theta->is_factorial ? FACTORIAL_PRIOR_FACTOR : 1;
    for (size_t term = 0; term < TERM_NOISE; term++) {
        scales.log_weights[term] *= factor;
    }
    *scales.shared_log_lengthscale = 0.8 * factor;
    for (size_t c = 0; c < encoding->feature_count; c++) {
        // Few categories or levels barely identify a length scale, so the prior is tighter.
        bool is_dense = !theta->is_factorial && c < encoding->numeric_feature_count &&
                        encoding_is_quasi_continuous(encoding, c);
        scales.log_lengthscales[c] = is_dense ? 0.7 : 0.35;
    }
    for (size_t c = encoding_get_first_permutation_column(encoding); c < encoding->feature_count;
         c++) {
        scales.log_lengthscales[c] = PERMUTATION_PRIOR_SCALE;
    }
    double off_diagonal_scale =
        LINEAR_MAP_PRIOR_SCALE / sqrt((double)encoding->numeric_feature_count);
    const double *end = theta->prior_scale + theta->count;
    for (double *scale = scales.input_warps; scale < end; scale++) {
        *scale =
            scale < scales.off_diagonal || kind == KERNEL_HETEROSCEDASTIC ? 1 : off_diagonal_scale;
    }
}

gasurr_status gp_init_hyperparameters(GpHyperparameters *theta, const FitOptions *options,
                                      Arena *arena, gasurr_error *error) {
    const FeatureEncoding *encoding = options->encoding;
    KernelKind kind = get_kernel_kind(options->surrogate_options);
    *theta = (GpHyperparameters){
        .encoding = encoding,
        .count = count_hyperparameters(encoding, kind),
        .nugget = MIN_NUGGET,
        .mapped_count = kind == KERNEL_MAHALANOBIS ? count_mapped_features(encoding) : 0,
        .kind = kind,
        .is_factorial = options->target_kind == TARGET_FACTORIAL,
    };
    theta->values = NEW(arena, double, theta->count);
    theta->prior_scale = NEW(arena, double, theta->count);
    theta->transforms = NEW(arena, FeatureTransform, encoding->feature_count);
    TRY(arena_check(arena, error));
    theta->view = make_view(encoding, theta->values);
    set_prior_medians(theta, options);
    set_prior_scales(theta, kind);
    return GASURR_OK;
}

// Distances grow with the square root of the dimension, so the prior length scales do too. They
// are longer for a categorical feature whose descriptors explain much of its effect. In a factorial
// space, all descriptor features of a variable together span the distance of one label mismatch.
static double get_prior_lengthscale(const GpHyperparameters *theta, size_t c, size_t dimension) {
    const FeatureEncoding *encoding = theta->encoding;
    double lengthscale = c < encoding->numeric_feature_count ? 0.3 : 0.7;
    if (theta->is_factorial && encoding->descriptor_features[c]) {
        lengthscale = 0.7 * encoding->descriptor_spreads[c];
    } else if (encoding_has_descriptors(encoding, c)) {
        lengthscale *= theta->is_factorial ? 1.5 : 2;
    }
    return lengthscale * sqrt((double)dimension);
}

void gp_apply_hyperparameters(GpHyperparameters *theta, Kernel *kernel) {
    const FeatureEncoding *encoding = theta->encoding;
    HyperparameterView view = theta->view;
    kernel->uncounted_feature_count = theta->is_factorial ? encoding->descriptor_feature_count : 0;
    kernel->feature_count =
        permutation_kernel_count_features(encoding) - kernel->uncounted_feature_count;
    for (size_t term = 0; term < TERM_COUNT; term++) {
        kernel->weight[term] = theta->prior_median[term] * exp(view.log_weights[term]);
    }
    for (size_t c = 0; c < encoding->feature_count; c++) {
        double log_ratio = *view.shared_log_lengthscale + view.log_lengthscales[c];
        bool is_warped = theta->kind == KERNEL_INPUT_WARPED && c < encoding->numeric_feature_count;
        double warp = is_warped ? view.input_warps[c] : 0;
        theta->transforms[c] = (FeatureTransform){
            .inverse_lengthscale =
                exp(-log_ratio) / get_prior_lengthscale(theta, c, kernel->feature_count),
            .warp = fabs(warp) < 1e-6 ? 0 : warp,
            .expm1_warp = expm1(warp),
        };
    }
}

// Logarithmic input warp of [0, 1] onto itself; the argument grows by the factor exp(warp). It is
// the identity for historical data outside the bounds.
static double warp_input(const FeatureTransform *transform, double x) {
    if (transform->warp == 0 || x < 0 || x > 1) {
        return x;
    }
    return log(1 + transform->expm1_warp * x) / transform->warp;
}

static double compute_warp_d_input(const FeatureTransform *transform, double x) {
    if (transform->warp == 0 || x < 0 || x > 1) {
        return 1;
    }
    return transform->expm1_warp / (1 + transform->expm1_warp * x) / transform->warp;
}

static double compute_warp_d_parameter(const FeatureTransform *transform, double x) {
    if (x < 0 || x > 1) {
        return 0;
    }
    if (transform->warp == 0) {
        return x * (1 - x) / 2;
    }
    return ((transform->expm1_warp + 1) * x / (1 + transform->expm1_warp * x) -
            warp_input(transform, x)) /
           transform->warp;
}

// Multiplies by a symmetric matrix with unit diagonal, which gives a Mahalanobis metric.
static void apply_linear_map(const GpHyperparameters *theta, double *vector) {
    const double *off_diagonal = theta->view.off_diagonal;
    double input[MAX_MAPPED_FEATURES];
    for (size_t a = 0; a < theta->mapped_count; a++) {
        input[a] = vector[a];
        for (size_t b = 0; b < a; b++, off_diagonal++) {
            vector[a] += *off_diagonal * input[b];
            vector[b] += *off_diagonal * input[a];
        }
    }
}

static double scale_feature(const GpHyperparameters *theta, const double *row, size_t c) {
    const FeatureTransform *transform = &theta->transforms[c];
    return c < theta->encoding->numeric_feature_count
               ? transform->inverse_lengthscale * (warp_input(transform, row[c]) - 0.5)
               : square(transform->inverse_lengthscale) / 2;
}

void gp_transform_input(const GpHyperparameters *theta, const double *row, double *scaled) {
    for (size_t c = 0; c < theta->encoding->feature_count; c++) {
        scaled[c] = scale_feature(theta, row, c);
    }
    apply_linear_map(theta, scaled);
}

void gp_add_hyperparameter_gradient(const GpHyperparameters *theta, const double *row,
                                    double *d_scaled, double *gradient) {
    const FeatureEncoding *encoding = theta->encoding;
    HyperparameterView derivatives = make_view(encoding, gradient);
    double input[MAX_MAPPED_FEATURES];
    for (size_t a = 0; a < theta->mapped_count; a++) {
        input[a] = scale_feature(theta, row, a);
        for (size_t b = 0; b < a; b++) {
            *derivatives.off_diagonal++ += d_scaled[a] * input[b] + d_scaled[b] * input[a];
        }
    }
    apply_linear_map(theta, d_scaled);
    for (size_t c = 0; c < encoding->feature_count; c++) {
        double derivative = d_scaled[c] * scale_feature(theta, row, c) *
                            (c < encoding->numeric_feature_count ? -1 : -2);
        *derivatives.shared_log_lengthscale += derivative;
        derivatives.log_lengthscales[c] += derivative;
    }
    for (size_t c = 0; theta->kind == KERNEL_INPUT_WARPED && c < encoding->numeric_feature_count;
         c++) {
        const FeatureTransform *transform = &theta->transforms[c];
        derivatives.input_warps[c] += d_scaled[c] * transform->inverse_lengthscale *
                                      compute_warp_d_parameter(transform, row[c]);
    }
}

void gp_add_input_gradient(const GpHyperparameters *theta, const double *row, double *d_scaled,
                           double *gradient) {
    apply_linear_map(theta, d_scaled);
    for (size_t c = 0; c < theta->encoding->numeric_feature_count; c++) {
        const FeatureTransform *transform = &theta->transforms[c];
        gradient[c] +=
            d_scaled[c] * transform->inverse_lengthscale * compute_warp_d_input(transform, row[c]);
    }
}

// A hyperbolic (pseudo-Huber) prior: normal near its median, with exponential tails that let strong
// evidence override it.
double gp_compute_log_prior(const GpHyperparameters *theta, double *gradient) {
    double sum = 0;
    for (size_t i = 0; i < theta->count; i++) {
        double z = theta->values[i] / theta->prior_scale[i];
        double root = sqrt(1 + z * z / 2);
        sum -= 2 * (root - 1);
        if (gradient) {
            gradient[i] -= z / root / theta->prior_scale[i];
        }
    }
    return sum;
}
