#include "model/gp_classifier.h"

#include "numeric/normal.h"

#include <string.h>

constexpr double LINEAR_VARIANCE = 6;       // of the derivative along each numeric feature
constexpr double NONLINEAR_VARIANCE = 3;    // of the squared exponential term
constexpr double MIN_PIVOT = 1e-6;          // a smaller residual variance adds no basis function
constexpr double STRAY_SUCCESS_RATE = 1e-3; // where the latent function is negative
constexpr size_t SWEEP_COUNT = 4;

// One observation, and the Gaussian that approximates its likelihood.
typedef struct {
    double basis[MAX_CLASSIFIER_RANK];
    double residual_variance; // of the prior, beyond the basis functions
    double precision, shift, log_scale;
} Site;

static double compute_dot(size_t count, const double *a, const double *b) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

// Adds `weight` times the gradient with respect to `a` to `gradient`, which may be nullptr.
static double evaluate_kernel(const GpClassifier *self, const double *a, const double *b,
                              double weight, double *gradient) {
    const ClassifierSpec *spec = &self->spec;
    size_t numeric_count = self->encoding->numeric_feature_count;
    double linear = 1, distance2 = 0;
    for (size_t i = 0; i < spec->column_count; i++) {
        size_t c = spec->columns[i];
        linear += c < numeric_count ? LINEAR_VARIANCE * (a[c] - 0.5) * (b[c] - 0.5) : a[c] == b[c];
        distance2 += c < numeric_count ? square(a[c] - b[c]) : a[c] != b[c];
    }
    double nonlinear = spec->inverse_length2 > 0
                           ? NONLINEAR_VARIANCE * exp(-distance2 * spec->inverse_length2 / 2)
                           : 0;
    for (size_t i = 0; gradient && i < spec->column_count; i++) {
        size_t c = spec->columns[i];
        if (c < numeric_count) {
            gradient[c] += weight * (LINEAR_VARIANCE * (b[c] - 0.5) -
                                     nonlinear * spec->inverse_length2 * (a[c] - b[c]));
        }
    }
    return linear + nonlinear;
}

// Basis function `k` at `row`, given those before it.
static double evaluate_basis(const GpClassifier *self, size_t k, const double *row,
                             const double *basis) {
    return (evaluate_kernel(self, row, self->pivots[k], 0, nullptr) -
            compute_dot(k, self->factor[k], basis)) /
           self->factor[k][k];
}

static void factorize_kernel(GpClassifier *self, const Dataset *data, Site *sites) {
    size_t stride = self->encoding->feature_count;
    for (size_t i = 0; i < data->row_count; i++) {
        const double *row = &data->rows[i * stride];
        sites[i].residual_variance = evaluate_kernel(self, row, row, 0, nullptr);
    }
    for (self->rank = 0; self->rank < MAX_CLASSIFIER_RANK; self->rank++) {
        size_t k = self->rank, pivot = 0;
        for (size_t i = 1; i < data->row_count; i++) {
            pivot = sites[i].residual_variance > sites[pivot].residual_variance ? i : pivot;
        }
        if (sites[pivot].residual_variance < MIN_PIVOT) {
            return;
        }
        self->pivots[k] = &data->rows[pivot * stride];
        memcpy(self->factor[k], sites[pivot].basis, k * sizeof(double));
        self->factor[k][k] = sqrt(sites[pivot].residual_variance);
        for (size_t i = 0; i < data->row_count; i++) {
            sites[i].basis[k] = evaluate_basis(self, k, &data->rows[i * stride], sites[i].basis);
            sites[i].residual_variance -= square(sites[i].basis[k]);
        }
    }
}

// Writes the covariance matrix times `basis`, and returns the variance along `basis`.
static double project_covariance(const GpClassifier *self, const double *basis, double *product) {
    for (size_t k = 0; k < self->rank; k++) {
        product[k] = compute_dot(self->rank, self->covariance[k], basis);
    }
    return compute_dot(self->rank, basis, product);
}

// Matches the moments of the cavity distribution times the likelihood. The likelihood is not
// log-concave, so a negative precision is raised to 0, which keeps the posterior proper.
static void match_moments(const ClassifierSpec *spec, Site *site, bool is_success, double mean,
                          double variance) {
    double sd = sqrt(variance + fmax(site->residual_variance, 0) + square(spec->noise_sd));
    double z = mean / sd, span = 1 - spec->random_failure_rate - STRAY_SUCCESS_RATE;
    double likelihood = is_success ? STRAY_SUCCESS_RATE + span * normal_cdf(z)
                                   : spec->random_failure_rate + span * normal_cdf(-z);
    double derivative = (is_success ? span : -span) * normal_pdf(z) / (likelihood * sd);
    double shrinkage = clamp(1 - variance * derivative * (derivative + z / sd), 1e-3, 1);
    double new_mean = mean + variance * derivative, new_variance = variance * shrinkage;
    site->precision = 1 / new_variance - 1 / variance;
    site->shift = new_mean / new_variance - mean / variance;
    site->log_scale = log(likelihood) - log(shrinkage) / 2 -
                      (square(new_mean) / new_variance - square(mean) / variance) / 2;
}

// Returns the factor by which the determinant of the precision matrix grew.
static double update_site(GpClassifier *self, Site *site, bool is_success) {
    double product[MAX_CLASSIFIER_RANK];
    double variance = project_covariance(self, site->basis, product);
    double mean = compute_dot(self->rank, site->basis, self->mean);
    double old_precision = site->precision, old_shift = site->shift;
    double cavity_precision = 1 / variance - old_precision;
    if (!(variance > 0 && cavity_precision > 0)) {
        return 1; // by rounding error alone
    }
    match_moments(&self->spec, site, is_success, (mean / variance - old_shift) / cavity_precision,
                  1 / cavity_precision);
    double precision_step = site->precision - old_precision;
    double growth = 1 + precision_step * variance;
    double mean_step = (site->shift - old_shift - precision_step * mean) / growth;
    for (size_t k = 0; k < self->rank; k++) {
        self->mean[k] += mean_step * product[k];
        double multiplier = precision_step / growth * product[k];
#pragma omp simd
        for (size_t j = 0; j < self->rank; j++) {
            self->covariance[k][j] -= multiplier * product[j];
        }
    }
    return growth;
}

gasurr_status gp_classifier_fit(GpClassifier *classifier, const Dataset *data,
                                gasurr_error *error) {
    SCRATCH(scratch);
    Site *sites = NEW(&scratch, Site, data->row_count);
    TRY(arena_check(&scratch, error));
    factorize_kernel(classifier, data, sites);
    for (size_t k = 0; k < classifier->rank; k++) {
        classifier->mean[k] = 0;
        memset(classifier->covariance[k], 0, sizeof classifier->covariance[k]);
        classifier->covariance[k][k] = 1;
    }
    classifier->log_evidence = 0;
    for (size_t sweep = 0; sweep < SWEEP_COUNT; sweep++) {
        for (size_t i = 0; i < data->row_count; i++) {
            classifier->log_evidence -= log(update_site(classifier, &sites[i], data->y[i] > 0)) / 2;
        }
    }
    for (size_t i = 0; i < data->row_count; i++) {
        double mean = compute_dot(classifier->rank, sites[i].basis, classifier->mean);
        classifier->log_evidence += sites[i].log_scale + sites[i].shift * mean / 2;
    }
    return GASURR_OK;
}

double gp_classifier_predict(const GpClassifier *classifier, const double *row, double weight,
                             double *gradient) {
    size_t rank = classifier->rank;
    double basis[MAX_CLASSIFIER_RANK] = {}, product[MAX_CLASSIFIER_RANK];
    for (size_t k = 0; k < rank; k++) {
        basis[k] = evaluate_basis(classifier, k, row, basis);
    }
    double residual_variance =
        evaluate_kernel(classifier, row, row, 0, nullptr) - compute_dot(rank, basis, basis);
    double sd = sqrt(fmax(project_covariance(classifier, basis, product) + residual_variance, 0) +
                     square(classifier->spec.noise_sd));
    double z = compute_dot(rank, basis, classifier->mean) / sd;
    if (gradient) {
        // Back substitution turns derivatives by the basis functions into those by the kernel.
        double d_mean = weight * normal_pdf(z) / sd, d_half_variance = -d_mean * z / sd;
        double d_kernel[MAX_CLASSIFIER_RANK];
        evaluate_kernel(classifier, row, row, d_half_variance, gradient);
        for (size_t k = rank; k-- > 0;) {
            double sum = d_mean * classifier->mean[k] + d_half_variance * (product[k] - basis[k]);
            for (size_t j = k + 1; j < rank; j++) {
                sum -= classifier->factor[j][k] * d_kernel[j];
            }
            d_kernel[k] = sum / classifier->factor[k][k];
            evaluate_kernel(classifier, row, classifier->pivots[k], d_kernel[k], gradient);
        }
    }
    return normal_cdf(z);
}
