// The Gaussian process of vectors.
#include "support/assertions.h"
#include "support/space_fixture.h"
#include "surrogate/gp/vector_gp.h"

constexpr size_t ROW_COUNT = 12;
constexpr size_t WIDTH = 3;

// Check runs each test in a process of its own.
static Config config;
static FeatureEncoding encoding;
static VectorGp *gp;
static NormMoments weights;

static void compute_vector(const double *row, double *vector) {
    vector[0] = sin(3 * row[0]) * row[1];
    vector[1] = row[0] - row[1];
    vector[2] = cos(6 * row[1]);
}

static void fit_process() {
    load_space(&config, REAL("a", "") REAL("b", ""));
    assert_ok(encoding_init(&encoding, &config.space, &config.arena, nullptr));
    double rows[2 * ROW_COUNT], vectors[WIDTH * ROW_COUNT];
    for (size_t i = 0; i < ROW_COUNT; i++) {
        rows[2 * i] = (double)i / (ROW_COUNT - 1);
        rows[2 * i + 1] = (double)(5 * i % ROW_COUNT) / (ROW_COUNT - 1);
        compute_vector(&rows[2 * i], &vectors[WIDTH * i]);
    }
    VectorData data = {&encoding, ROW_COUNT, WIDTH, rows, vectors, .is_exact = true};
    assert_ok(vector_gp_fit(&gp, &data, &config.arena, nullptr));
}

static void free_process() {
    config_free(&config);
}

START_TEST(test_posterior_covers_the_true_vector) {
    Random random = random_create_stream(1, 0);
    for (size_t i = 0; i < 20; i++) {
        double row[] = {random_uniform(&random), random_uniform(&random)}, expected[WIDTH];
        compute_vector(row, expected);
        VectorPosterior posterior = vector_gp_predict(gp, row);
        double error2 = 0;
        for (size_t k = 0; k < WIDTH; k++) {
            error2 += square(posterior.mean[k] - expected[k]);
        }
        ck_assert_double_lt(error2, 9 * posterior.variance);
        ck_assert_double_lt(error2, 0.2);
    }
}

START_TEST(test_fantasy_removes_variance_and_keeps_the_mean) {
    double row[] = {0.95, 0.1};
    VectorPosterior before = vector_gp_predict(gp, row);
    double mean = before.mean[0];
    assert_ok(vector_gp_condition_on_mean(gp, row, nullptr));
    VectorPosterior after = vector_gp_predict(gp, row);
    assert_near(after.mean[0], mean, 1e-9);
    ck_assert_double_lt(after.variance, 1e-3 * before.variance);
}

static double compute_weighted_moments(const double *row) {
    NormMoments moments = vector_gp_predict_norm(gp, row);
    return weights.mean * moments.mean + weights.variance * moments.variance;
}

START_TEST(test_gradient_matches_differences) {
    assert_ok(vector_gp_condition_on_mean(gp, (double[]){0.2, 0.6}, nullptr));
    weights = _i ? (NormMoments){0, 100} : (NormMoments){1, 0};
    double row[] = {0.95, 0.1}, gradient[2];
    compute_weighted_moments(row);
    vector_gp_differentiate_norm(gp, row, weights, gradient);
    assert_gradient(compute_weighted_moments, 2, row, gradient);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, fit_process, free_process);
    tcase_add_test(tests, test_posterior_covers_the_true_vector);
    tcase_add_test(tests, test_fantasy_removes_variance_and_keeps_the_mean);
    tcase_add_loop_test(tests, test_gradient_matches_differences, 0, 2);
}
