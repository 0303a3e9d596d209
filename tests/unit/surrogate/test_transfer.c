// The GP with other tasks' models as basis functions.
#include "support/assertions.h"
#include "surrogate/gp/transfer.h"

constexpr size_t SOURCE_ROW_COUNT = 40;
constexpr size_t TARGET_ROW_COUNT = 9;

static const FeatureEncoding PLANE = {
    .feature_count = 2, .numeric_feature_count = 2, .level_counts = (size_t[]){0, 0}};

// Check runs each test in a process of its own.
static Surrogate related = {.type = &GP_TYPE}, unrelated = {.type = &GP_TYPE},
                 target = {.type = &GP_TYPE};
static const Surrogate *const SOURCES[] = {&related, &unrelated};
static double target_offset, target_scale = 1;

static double evaluate_related(const double *x) {
    return sin(6 * x[0]) * cos(4 * x[1]) + x[0];
}

static double evaluate_unrelated(const double *x) {
    return cos(9 * (x[0] - x[1]));
}

static double evaluate_target(const double *x) {
    return target_offset + target_scale * (evaluate_related(x) + 0.1 * x[1]);
}

static void fit_function(Surrogate *surrogate, double (*function)(const double *), size_t count,
                         size_t source_count) {
    double rows[2 * SOURCE_ROW_COUNT], y[SOURCE_ROW_COUNT];
    Random random = random_create_stream(count, 0);
    for (size_t i = 0; i < count; i++) {
        rows[2 * i] = random_uniform(&random);
        rows[2 * i + 1] = random_uniform(&random);
        y[i] = function(&rows[2 * i]);
    }
    FitOptions options = {&PLANE,
                          {count, rows, .y = y},
                          .fast_fit = true,
                          .sources = {source_count, SOURCES, .scale = 1}};
    assert_ok(surrogate_fit(surrogate, &options, nullptr));
}

static void fit_models() {
    fit_function(&related, evaluate_related, SOURCE_ROW_COUNT, 0);
    fit_function(&unrelated, evaluate_unrelated, SOURCE_ROW_COUNT, 0);
    fit_function(&target, evaluate_target, TARGET_ROW_COUNT, 2);
}

static void free_models() {
    surrogate_free(&target);
    surrogate_free(&related);
    surrogate_free(&unrelated);
}

static double predict_mean(const double *x) {
    double mean;
    surrogate_predict(&target, 1, x, &mean, nullptr);
    return mean;
}

static double predict_sd(const double *x) {
    double sd;
    surrogate_predict(&target, 1, x, &(double){}, &sd);
    return sd;
}

START_TEST(test_prediction_follows_related_source_at_any_offset_and_scale) {
    target_offset = (double[]){0, 1e6, -3}[_i];
    target_scale = (double[]){1, 1e-3, -500}[_i];
    fit_function(&target, evaluate_target, TARGET_ROW_COUNT, 2);
    for (size_t i = 0; i < 16; i++) {
        double x[] = {0.2 + 0.2 * (double)(i % 4), 0.2 + 0.04 * (double)i};
        ck_assert_double_eq_tol(predict_mean(x), evaluate_target(x), 0.1 * fabs(target_scale));
    }
    const Similarity *similarities = transfer_gp_get_similarities(&target);
    ck_assert_double_gt(similarities[0].correlation * copysign(1, target_scale), 0.9);
    ck_assert_double_lt(similarities[1].probability, 0.5);
}

START_TEST(test_gradient_matches_finite_differences) {
    fit_function(&target, evaluate_target, (size_t[]){0, 1, 3, TARGET_ROW_COUNT}[_i], 2);
    double x[] = {0.37, 0.81}, mean_gradient[2], sd_gradient[2];
    Prediction prediction = {.mean_gradient = mean_gradient, .sd_gradient = sd_gradient};
    surrogate_predict_with_gradient(&target, x, &prediction);
    assert_near(prediction.mean, predict_mean(x), 1e-8);
    assert_near(prediction.sd, predict_sd(x), 1e-6);
    assert_gradient(predict_mean, 2, x, mean_gradient);
    assert_gradient(predict_sd, 2, x, sd_gradient);
}

START_TEST(test_conditioning_on_mean_keeps_mean_and_removes_sd) {
    fit_function(&target, evaluate_target, (size_t)_i, 2);
    const double other[] = {0.9, 0.1};
    double mean = predict_mean(other);
    for (size_t i = 0; i < 12; i++) {
        double x[] = {0.08 * (double)i, fmod(0.37 * (double)i, 1)}, sd = predict_sd(x);
        assert_ok(surrogate_condition_on_mean(&target, x, nullptr));
        ck_assert_double_lt(predict_sd(x), 0.2 * sd);
    }
    assert_near(predict_mean(other), mean, 1e-6);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, fit_models, free_models);
    tcase_add_loop_test(tests, test_prediction_follows_related_source_at_any_offset_and_scale, 0,
                        3);
    tcase_add_loop_test(tests, test_gradient_matches_finite_differences, 0, 4);
    tcase_add_loop_test(tests, test_conditioning_on_mean_keeps_mean_and_removes_sd, 0, 3);
}
