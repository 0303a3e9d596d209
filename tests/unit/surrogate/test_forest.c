// Behaviour that is specific to the forest.
#include "support/suite.h"
#include "support/surrogate_fixture.h"

static SyntheticData data;

static void fit_and_predict(size_t tree_count, size_t count, const double *rows, double *mean,
                            double *sd) {
    Surrogate model = {.type = &FOREST_TYPE};
    FitOptions options = synthetic_data_get_fit_options(&data);
    NumberText text = number_format((double)tree_count);
    options.surrogate_options =
        &(Options){tree_count > 0, .items = &(gasurr_option){"trees", text.text}};
    ck_assert_int_eq(surrogate_fit(&model, &options, nullptr), GASURR_OK);
    surrogate_predict(&model, count, rows, mean, sd);
    surrogate_free(&model);
}

// Each category has fewer rows than the leaf size, so threshold splits on its index would fail.
START_TEST(test_forest_splits_on_category_sets) {
    double mean[MAX_ROWS];
    synthetic_data_sample(&data, (FeatureCounts){.categorical = 1}, 400, 0, 1);
    data.levels[0] = 200;
    for (size_t i = 0; i < data.row_count; i++) {
        data.rows[i] = (double)(i % 200);
        data.y[i] = (double)(mix_bits(i % 200) % 2);
    }
    fit_and_predict(0, data.row_count, data.rows, mean, nullptr);
    ck_assert_double_lt(compute_rmse(data.row_count, mean, data.y), 0.05);
}

START_TEST(test_forest_sd_peaks_at_discontinuity) {
    double mean[3], sd[3];
    synthetic_data_sample(&data, (FeatureCounts){.numeric = 1}, 40, 0, 1);
    for (size_t i = 0; i < data.row_count; i++) {
        data.rows[i] = i / 39.0;
        data.y[i] = i >= 20;
    }
    fit_and_predict(0, 3, (double[]){0.1, 0.5, 0.9}, mean, sd);
    ck_assert_double_eq_tol(mean[0], 0, 1e-12);
    ck_assert_double_eq_tol(mean[1], 0.5, 0.15);
    ck_assert_double_eq_tol(mean[2], 1, 1e-12);
    ck_assert_double_gt(sd[1], 4 * fmax(sd[0], sd[2]));
}

START_TEST(test_forest_error_decreases_with_tree_count) {
    static SyntheticData holdout;
    double mean[200], sd[200];
    synthetic_data_sample(&data, (FeatureCounts){.numeric = 3}, 100, 0.1, 1);
    synthetic_data_sample(&holdout, (FeatureCounts){.numeric = 3}, 200, 0, 2);
    fit_and_predict(1, holdout.row_count, holdout.rows, mean, sd);
    double single_tree_rmse = compute_rmse(holdout.row_count, mean, holdout.y_true);
    ck_assert_double_gt(sd[0], 0);
    fit_and_predict(50, holdout.row_count, holdout.rows, mean, sd);
    ck_assert_double_lt(compute_rmse(holdout.row_count, mean, holdout.y_true),
                        0.7 * single_tree_rmse);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, test_forest_splits_on_category_sets);
    tcase_add_test(tests, test_forest_sd_peaks_at_discontinuity);
    tcase_add_test(tests, test_forest_error_decreases_with_tree_count);
}
