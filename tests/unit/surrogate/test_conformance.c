// The SurrogateType contract. Each test runs once for each entry of SURROGATE_TYPES.
#include "conformance/checks.h"
#include "support/suite.h"
#include "support/surrogate_fixture.h"

#include <cblas.h>
#include <gsl/gsl_statistics_double.h>
#include <string.h>

constexpr FeatureCounts MIXED = {.numeric = 2, .categorical = 1};

// Check runs each test in a process of its own.
static SyntheticData train, holdout;
static Surrogate model;
static double mean[MAX_ROWS], sd[MAX_ROWS];

static void sample_datasets(FeatureCounts counts, size_t count, double noise) {
    synthetic_data_sample(&train, counts, count, noise, 1);
    synthetic_data_sample(&holdout, counts, 300, noise, 2);
}

// Fits `model`, and predicts the holdout rows.
static void fit_with_options(int type, FitOptions options) {
    gasurr_error error = {};
    model.type = SURROGATE_TYPES[type];
    ck_assert_msg(surrogate_fit(&model, &options, &error) == GASURR_OK, "%s", error.message);
    surrogate_predict(&model, holdout.row_count, holdout.rows, mean, sd);
    bool finite = isfinite(surrogate_get_noise_sd(&model));
    for (size_t i = 0; i < holdout.row_count; i++) {
        finite = finite && isfinite(mean[i]) && isfinite(sd[i]) && sd[i] >= 0;
    }
    ck_assert_msg(finite, "%s predicts a non-finite value", model.type->name);
}

static void fit_model(int type) {
    fit_with_options(type, synthetic_data_get_fit_options(&train));
}

// The holdout RMSE, relative to that of predicting the mean.
static double compute_relative_rmse() {
    return compute_rmse(holdout.row_count, mean, holdout.y_true) /
           gsl_stats_sd(holdout.y_true, 1, holdout.row_count);
}

// The fraction of `values` within the 95% interval, with `noise` added in quadrature.
static double compute_coverage(const double *values, double noise) {
    double covered_count = 0;
    for (size_t i = 0; i < holdout.row_count; i++) {
        covered_count += fabs(values[i] - mean[i]) <= 1.96 * hypot(sd[i], noise);
    }
    return covered_count / holdout.row_count;
}

static void set_feature(SyntheticData *data, size_t column, double value) {
    for (size_t i = 0; i < data->row_count; i++) {
        double *row = data->rows + i * data->encoding.feature_count;
        row[column] = value;
        data->y[i] = data->y_true[i] = synthetic_data_evaluate(&data->encoding, row);
    }
}

START_TEST(test_surrogate_is_found_by_name) {
    const SurrogateType *type;
    ck_assert_int_eq(surrogate_find_type(SURROGATE_TYPES[_i]->name, &type, nullptr), GASURR_OK);
    ck_assert_ptr_eq(type, SURROGATE_TYPES[_i]);
}

START_TEST(test_fit_handles_all_feature_types) {
    const FeatureCounts spaces[] = {
        MIXED,
        {.numeric = 1},
        {.numeric = 3},
        {.numeric = 3, .numeric_levels = 3},
        {.numeric = 2, .numeric_levels = 50},
        {.categorical = 1},
        {.categorical = 3},
    };
    for (size_t s = 0; s < 2 * sizeof spaces / sizeof *spaces; s++) {
        sample_datasets(spaces[s / 2], 120, 0);
        FitOptions options = synthetic_data_get_fit_options(&train);
        options.fast_fit = s % 2;
        fit_with_options(_i, options);
        ck_assert_msg(compute_relative_rmse() < 0.35, "%s, space %zu: error %g", model.type->name,
                      s / 2, compute_relative_rmse());
    }
}

START_TEST(test_fit_handles_100_features) {
    const FeatureCounts spaces[] = {{.numeric = 100}, {.numeric = 50, .categorical = 50}};
    for (size_t s = 0; s < 2; s++) {
        sample_datasets(spaces[s], 150, 0);
        FitOptions options = synthetic_data_get_fit_options(&train);
        options.fast_fit = true;
        fit_with_options(_i, options);
        ck_assert_double_gt(gsl_stats_correlation(mean, 1, holdout.y_true, 1, holdout.row_count),
                            0.4);
    }
}

START_TEST(test_interval_covers_noisy_observations) {
    sample_datasets(MIXED, 200, 0.2);
    fit_model(_i);
    ck_assert_double_eq_tol(surrogate_get_noise_sd(&model), 0.2, 0.1);
    ck_assert_double_eq_tol(compute_coverage(holdout.y, surrogate_get_noise_sd(&model)), 0.95,
                            0.049);
    ck_assert_double_gt(compute_coverage(holdout.y_true, 0), 0.8);
}

START_TEST(test_interval_covers_noiseless_values) {
    sample_datasets(MIXED, 80, 0);
    FitOptions options = synthetic_data_get_fit_options(&train);
    options.noise = GASURR_NOISE_NONE;
    fit_with_options(_i, options);
    ck_assert_double_gt(compute_coverage(holdout.y_true, 0), 0.85);
    ck_assert_double_lt(surrogate_get_noise_sd(&model), 0.01);
    ck_assert_double_lt(gsl_stats_mean(sd, 1, holdout.row_count), 0.4);
}

START_TEST(test_fit_uses_known_noise_sd) {
    sample_datasets(MIXED, 60, 0.2);
    FitOptions options = synthetic_data_get_fit_options(&train);
    options.noise = GASURR_NOISE_KNOWN;
    options.noise_sd = 0.25;
    fit_with_options(_i, options);
    ck_assert_double_eq_tol(surrogate_get_noise_sd(&model), 0.25, 1e-3);
}

START_TEST(test_sd_increases_with_distance) {
    sample_datasets((FeatureCounts){.numeric = 2}, 60, 0);
    for (size_t i = 0; i < 2 * train.row_count; i++) {
        train.rows[i] *= 0.3;
    }
    fit_model(_i);
    surrogate_predict(&model, 2, (double[]){0.15, 0.15, 1, 1}, mean, sd);
    ck_assert_double_gt(sd[1], 3 * sd[0]);
}

START_TEST(test_surrogate_passes_plugin_checks) {
    // A build of OpenBLAS without threads also lacks the locks around its buffers.
    ck_assert_int_ne(openblas_get_parallel(), OPENBLAS_SEQUENTIAL);
    for (size_t i = 0; i < SURROGATE_CHECK_COUNT; i++) {
        gasurr_error error;
        ck_assert_msg(SURROGATE_CHECKS[i].run(SURROGATE_TYPES[_i], nullptr, &error) == GASURR_OK,
                      "%s: %s", SURROGATE_CHECKS[i].name, error.message);
    }
}

START_TEST(test_fit_is_affine_equivariant) {
    const double factors[] = {1e-12, 1e12, 1}, offsets[] = {0, 0, 1e9};
    double unscaled_mean[MAX_ROWS];
    sample_datasets(MIXED, 60, 0.1);
    fit_model(_i);
    memcpy(unscaled_mean, mean, sizeof mean);
    for (size_t k = 0; k < 3; k++) {
        sample_datasets(MIXED, 60, 0.1);
        for (size_t i = 0; i < train.row_count; i++) {
            train.y[i] = train.y[i] * factors[k] + offsets[k];
        }
        fit_model(_i);
        for (size_t i = 0; i < holdout.row_count; i++) {
            mean[i] = (mean[i] - offsets[k]) / factors[k];
        }
        ck_assert_double_lt(compute_rmse(holdout.row_count, mean, unscaled_mean), 0.02);
    }
}

START_TEST(test_gradient_matches_finite_differences) {
    constexpr double STEP = 1e-5;
    sample_datasets(MIXED, 40, 0.1);
    fit_model(_i);
    for (size_t i = 0; i < 10; i++) {
        double *row = holdout.rows + i * 3;
        double value, value_sd, gradient[2], sd_gradient[2], pair_means[2], pair_sds[2];
        model.type->predict_with_gradient(model.model, row, &value, &value_sd, gradient,
                                          sd_gradient);
        ck_assert_double_eq_tol(model.offset + model.scale * value, mean[i], 1e-8);
        for (size_t c = 0; c < 2; c++) {
            double pair[] = {row[0], row[1], row[2], row[0], row[1], row[2]};
            pair[c] -= STEP;
            pair[3 + c] += STEP;
            model.type->predict(model.model, 2, pair, pair_means, pair_sds);
            ck_assert_double_eq_tol(gradient[c], (pair_means[1] - pair_means[0]) / (2 * STEP),
                                    1e-4);
            ck_assert_double_eq_tol(sd_gradient[c], (pair_sds[1] - pair_sds[0]) / (2 * STEP), 1e-4);
        }
    }
}

START_TEST(test_interval_is_wide_with_few_rows) {
    for (size_t count = 1; count <= 6; count++) {
        sample_datasets(MIXED, count, 0);
        fit_model(_i);
        double coverage = compute_coverage(holdout.y_true, surrogate_get_noise_sd(&model));
        ck_assert_msg(coverage > 0.5, "%s on %zu rows has coverage %g", model.type->name, count,
                      coverage);
    }
}

START_TEST(test_sd_increases_along_constant_feature) {
    sample_datasets(MIXED, 60, 0);
    set_feature(&train, 0, 0.3);
    fit_model(_i);
    surrogate_predict(&model, 2, (double[]){0.3, 0.5, 0, 1, 0.5, 0}, mean, sd);
    ck_assert_double_eq_tol(mean[0], 0.46, 0.15);
    ck_assert_double_gt(sd[1], 2 * sd[0]);
}

START_TEST(test_fit_handles_constant_targets) {
    sample_datasets(MIXED, 20, 0);
    for (size_t i = 0; i < train.row_count; i++) {
        train.y[i] = 2;
    }
    fit_model(_i);
    ck_assert_double_eq(mean[0], 2);
    ck_assert_double_gt(sd[0], 0);
}

START_TEST(test_noise_is_estimated_from_replicates) {
    sample_datasets(MIXED, 80, 0);
    memcpy(train.rows + 40 * train.encoding.feature_count, train.rows, sizeof(double[40][3]));
    for (size_t i = 0; i < train.row_count; i++) {
        train.y[i] = train.y_true[i % 40] + (i < 40 ? 0.3 : -0.3);
    }
    fit_model(_i);
    ck_assert_double_gt(surrogate_get_noise_sd(&model), 0.2);
    surrogate_predict(&model, 40, train.rows, mean, sd);
    ck_assert_double_lt(compute_rmse(40, mean, train.y_true), 0.2);
}

START_TEST(test_replicates_do_not_reduce_coverage) {
    sample_datasets(MIXED, 120, 0);
    for (size_t i = 30; i < train.row_count; i++) {
        memcpy(train.rows + i * 3, train.rows + i % 30 * 3, sizeof(double[3]));
        train.y[i] = train.y[i % 30];
    }
    fit_model(_i);
    ck_assert_double_gt(compute_coverage(holdout.y_true, 0), 0.8);
}

START_TEST(test_single_replicated_point_predicts_mean) {
    sample_datasets(MIXED, 12, 0);
    for (size_t i = 0; i < train.row_count; i++) {
        memmove(train.rows + i * 3, train.rows, sizeof(double[3]));
        train.y[i] = i % 2 ? 4 : 6;
    }
    fit_model(_i);
    surrogate_predict(&model, 1, train.rows, mean, sd);
    ck_assert_double_eq_tol(mean[0], 5, 0.2);
    ck_assert_double_eq_tol(surrogate_get_noise_sd(&model), 1, 0.4);
}

START_TEST(test_unseen_category_has_larger_sd) {
    sample_datasets(MIXED, 100, 0);
    for (size_t i = 0; i < train.row_count; i++) {
        double *row = train.rows + i * 3;
        row[2] = (double)(i % 3);
        train.y[i] = synthetic_data_evaluate(&train.encoding, row);
    }
    fit_model(_i);
    double observed_sd = gsl_stats_min(sd, 1, holdout.row_count);
    set_feature(&holdout, 2, 3);
    fit_model(_i);
    ck_assert_double_gt(gsl_stats_min(sd, 1, holdout.row_count), 2 * observed_sd);
    ck_assert_double_gt(compute_coverage(holdout.y_true, 0), 0.9);
}

START_TEST(test_prediction_is_finite_outside_bounds) {
    sample_datasets((FeatureCounts){.numeric = 2, .numeric_levels = 4, .categorical = 1}, 40, 0);
    train.rows[0] = -3;
    train.rows[4] = 7;
    holdout.rows[0] = 1e6;
    holdout.rows[4] = -1e6;
    fit_model(_i);
    ck_assert_double_gt(sd[0], sd[2]);
}

static void free_model() {
    surrogate_free(&model);
}

void add_tests(TCase *tests) {
    const TTest *const common_tests[] = {
        test_surrogate_is_found_by_name,
        test_fit_handles_all_feature_types,
        test_fit_handles_100_features,
        test_interval_covers_noisy_observations,
        test_interval_covers_noiseless_values,
        test_fit_uses_known_noise_sd,
        test_sd_increases_with_distance,
        test_surrogate_passes_plugin_checks,
        test_fit_is_affine_equivariant,
        test_interval_is_wide_with_few_rows,
        test_sd_increases_along_constant_feature,
        test_fit_handles_constant_targets,
        test_noise_is_estimated_from_replicates,
        test_replicates_do_not_reduce_coverage,
        test_single_replicated_point_predicts_mean,
        test_unseen_category_has_larger_sd,
        test_prediction_is_finite_outside_bounds,
    };
    tcase_add_checked_fixture(tests, nullptr, free_model);
    for (int type = 0; type < (int)SURROGATE_TYPE_COUNT; type++) {
        // Model selection predicts transformed targets, so unit/model tests it.
        for (size_t t = 0; SURROGATE_TYPES[type]->fit && t < COUNT_OF(common_tests); t++) {
            tcase_add_loop_test(tests, common_tests[t], type, type + 1);
        }
        if (SURROGATE_TYPES[type]->predict_with_gradient) {
            tcase_add_loop_test(tests, test_gradient_matches_finite_differences, type, type + 1);
        }
    }
}
