// The Gaussian process on ordered rows.
#include "support/suite.h"
#include "support/surrogate_fixture.h"
#include "surrogate/gp/gp.h"

constexpr size_t ROW_COUNT = 4000;
constexpr size_t TEST_ROW_COUNT = 200;

static size_t levels[3];
static double rows[3 * (ROW_COUNT + TEST_ROW_COUNT)], y[ROW_COUNT + TEST_ROW_COUNT],
    mean[TEST_ROW_COUNT];

// Fits the first `count` rows, and returns the RMSE on the following ones.
static double compute_forecast_rmse(size_t feature_count, size_t count) {
    FeatureEncoding encoding = {.feature_count = feature_count,
                                .numeric_feature_count = feature_count,
                                .level_counts = levels};
    Surrogate model = {.type = &GP_TYPE};
    FitOptions options = {.encoding = &encoding, .data = {count, rows, .y = y}};
    ck_assert_int_eq(surrogate_fit(&model, &options, nullptr), GASURR_OK);
    surrogate_predict(&model, TEST_ROW_COUNT, &rows[count * feature_count], mean, nullptr);
    surrogate_free(&model);
    return compute_rmse(TEST_ROW_COUNT, mean, &y[count]);
}

// The row count exceeds the GP's limit, and a prefix of the rows would have constant targets.
START_TEST(test_gp_subsamples_sorted_rows_uniformly) {
    for (size_t i = 0; i < ROW_COUNT + TEST_ROW_COUNT; i++) {
        rows[i] = i < ROW_COUNT ? (double)i / ROW_COUNT : 0.9 + 0.0004 * (double)(i - ROW_COUNT);
        y[i] = rows[i] < 0.8 ? 0 : sin(30 * (rows[i] - 0.8));
    }
    ck_assert_double_lt(compute_forecast_rmse(1, ROW_COUNT), 0.01);
}

// Two irrelevant features vary slowly, so they identify a row's time and its AR(1) drift. The RMSE
// of a model that ignores them is the drift's standard deviation.
START_TEST(test_gp_does_not_overfit_drift) {
    constexpr size_t COUNT = 300;
    constexpr size_t SEED_COUNT = 8;
    constexpr double AUTOCORRELATION = 0.95;
    constexpr double INNOVATION_SD = 0.03;
    double rmse_sum = 0;
    for (size_t seed = 0; seed < SEED_COUNT; seed++) {
        Random random = random_create_stream(seed, 0);
        double drift = 0;
        for (size_t i = 0; i < COUNT + TEST_ROW_COUNT; i++) {
            double *row = &rows[3 * i];
            row[0] = random_uniform(&random);
            row[1] = 0.5 + 0.5 * sin(0.041 * (double)i);
            row[2] = 0.5 + 0.5 * sin(0.067 * (double)i);
            drift = AUTOCORRELATION * drift + INNOVATION_SD * random_normal(&random);
            y[i] = row[0] + drift;
        }
        rmse_sum += compute_forecast_rmse(3, COUNT);
    }
    ck_assert_double_lt(rmse_sum / SEED_COUNT,
                        1.3 * INNOVATION_SD / sqrt(1 - AUTOCORRELATION * AUTOCORRELATION));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, test_gp_subsamples_sorted_rows_uniformly);
    tcase_add_test(tests, test_gp_does_not_overfit_drift);
}
