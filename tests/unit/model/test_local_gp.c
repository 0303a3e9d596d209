// The local GP's gradients, and the metric that it learns.
#include "base/random.h"
#include "model/metric_update.h"
#include "support/assertions.h"

constexpr size_t COUNT = 24;
constexpr size_t DIMENSION = 2;

// Check runs each test in a process of its own.
static Arena arena;
static LocalGp gp;
static double offsets[COUNT * DIMENSION], y[COUNT], coefficients[COUNT];
static LocalOutput output = {.coefficients = coefficients};

static void free_arena() {
    arena_free(&arena);
}

// A valley along (1, 1), whose Hessian has eigenvalues in the ratio of 100.
static double evaluate_valley(const double *x) {
    double along = x[0] + x[1], across = 10 * (x[0] - x[1]);
    return -log1p(along * along + across * across);
}

static void init_gp(uint64_t seed) {
    Random random = random_create_stream(seed, 0);
    for (size_t i = 0; i < COUNT; i++) {
        double along = 0.5 * random_normal(&random), across = 0.05 * random_normal(&random);
        offsets[2 * i] = along + across;
        offsets[2 * i + 1] = along - across;
        y[i] = evaluate_valley(&offsets[2 * i]);
    }
    auto theta =
        (LocalHyperparameters *)NEW(&arena, double, LOCAL_WEIGHT_COUNT + DIMENSION * DIMENSION);
    metric_reset(theta, DIMENSION);
    theta->log_weights[LOCAL_NUGGET] = -4;
    assert_ok(local_gp_init(&gp, COUNT, DIMENSION, offsets, theta, &arena, nullptr));
}

static double compute_likelihood(const double *) {
    ck_assert(local_gp_factorize(&gp));
    return local_gp_fit_output(&gp, y, &output);
}

static double compute_bound(const double *u) {
    return local_gp_compute_bound(&gp, &output, 2, u, (double[DIMENSION]){});
}

START_TEST(test_likelihood_gradient_matches_finite_differences) {
    init_gp(_i);
    double d_weights[LOCAL_WEIGHT_COUNT] = {}, d_points[COUNT * DIMENSION];
    compute_likelihood(nullptr);
    local_gp_differentiate_likelihood(&gp, &output, d_weights, d_points);
    for (size_t i = 0; i < COUNT * DIMENSION; i++) {
        d_points[i] *= gp.theta->metric[0];
    }
    assert_gradient(compute_likelihood, LOCAL_WEIGHT_COUNT, gp.theta->log_weights, d_weights);
    assert_gradient(compute_likelihood, COUNT * DIMENSION, offsets, d_points);
}

START_TEST(test_bound_gradient_matches_finite_differences) {
    init_gp(_i);
    compute_likelihood(nullptr);
    double u[] = {0.3, -0.4}, gradient[DIMENSION];
    local_gp_compute_bound(&gp, &output, 2, u, gradient);
    assert_gradient(compute_bound, DIMENSION, u, gradient);
}

START_TEST(test_metric_learns_the_ratio_of_the_axes) {
    init_gp(_i);
    for (size_t i = 0; i < 30; i++) {
        compute_likelihood(nullptr);
        assert_ok(metric_follow_hessian(&gp, &output, nullptr));
        assert_ok(metric_follow_likelihood(&gp, y, nullptr));
    }
    const double *metric = gp.theta->metric;
    double along = hypot(metric[0] + metric[2], metric[1] + metric[3]);
    double across = hypot(metric[0] - metric[2], metric[1] - metric[3]);
    ck_assert_double_eq_tol(log(across / along), log(10), log(2));
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, nullptr, free_arena);
    tcase_add_loop_test(tests, test_likelihood_gradient_matches_finite_differences, 0, 2);
    tcase_add_loop_test(tests, test_bound_gradient_matches_finite_differences, 0, 2);
    tcase_add_loop_test(tests, test_metric_learns_the_ratio_of_the_axes, 0, 3);
}
