// Equality constraints: sampling, searching, and points that are told.
#include "support/optimizer_fixture.h"
#include "support/space_fixture.h"

#include <string.h>

#define RANGE(name, bounds) "- {name: " name ", type: real, " bounds "}\n"
#define CUBE(bounds) RANGE("a", bounds) RANGE("b", bounds) RANGE("c", bounds) CONSTRAINTS
#define PRODUCT(text) CUBE("min: 0.1, max: 10") text
#define SPHERE CUBE("min: -2, max: 2") "- a^2 + b^2 + c^2 == 1\n"
#define BLEND(rest) THREE(rest) CONSTRAINTS "- mixture: {of: [a, b, c], total: 1}\n"
#define INTEGERS INTEGER("a", "40") INTEGER("b", "40") INTEGER("c", "40") CONSTRAINTS

// The mean and standard deviation of the first variable under the uniform distribution.
static const struct {
    const char *space;
    double mean, sd;
} DISTRIBUTIONS[] = {
    {SPHERE, 0, 0.57735},                                       // uniform, by Archimedes
    {THREE("") CONSTRAINTS "- a + b + c == 0.3", 0.1, 0.07071}, // 0.3 Beta(1, 2)
    {BLEND("") "- a + 2 * b + 3 * c == 2", 0.25, 0.14434},      // uniform on [0, 0.5]
    {INTEGERS "- a + b + c == 40\n- b == c", 20, 12.11},        // 0, 2, ..., 40
};

START_TEST(test_samples_are_uniform_on_the_manifold) {
    constexpr size_t SAMPLE_COUNT = 1000;
    CONFIG(config);
    load_space(&config, DISTRIBUTIONS[_i].space);
    Random random = {};
    double x[3], mean = 0, mean_square = 0, sd = DISTRIBUTIONS[_i].sd;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        space_sample(&config.space, &random, x);
        ck_assert(space_is_valid_point(&config.space, x));
        mean += x[0] / SAMPLE_COUNT;
        mean_square += square(x[0]) / SAMPLE_COUNT;
    }
    ck_assert_double_eq_tol(mean, DISTRIBUTIONS[_i].mean, 0.15 * sd);
    ck_assert_double_eq_tol(sqrt(mean_square - square(mean)), sd, 0.1 * sd);
}

static double compute_product_residual(const double *x) {
    return x[0] * x[1] * x[2] - 2;
}

static double compute_circle_residual(const double *x) {
    return hypot(square(x[0]) + square(x[1]) + square(x[2]) - 1, x[0] + x[1] + x[2]);
}

static double compute_blend_residual(const double *x) {
    return hypot(x[0] + x[1] + x[2] - 1, 1.1 * x[0] + 2.3 * x[1] - 1.01);
}

static double compute_integer_residual(const double *x) {
    return 3 * x[0] + 5 * x[1] + 7 * x[2] - 100;
}

static double compute_sum_residual(const double *x) {
    return x[0] + x[1] + zero_if_absent(x[2]) - 1.5;
}

static void compute_cost(const double *x, double *outputs) {
    outputs[0] = x[0] + 2 * x[1] + 4 * zero_if_absent(x[2]);
}

static const struct {
    const char *space;
    double (*compute_residual)(const double *x);
    double min_cost;
} PROBLEMS[] = {
    {PRODUCT("- a * b * c == 2"), compute_product_residual, 7.559526}, // 3 cbrt(16)
    {PRODUCT("- 2 <= a * b * c <= 2"), compute_product_residual, 7.559526},
    {PRODUCT("- a * b * c - 2 <= 0\n- 3 * a * b * c >= 6"), compute_product_residual, 7.559526},
    {SPHERE "- a + b + c == 0", compute_circle_residual, -2.160247}, // -sqrt(14 / 3)
    {BLEND("") "- 1.1 * a + 2.3 * b == 1.01\n- a + b + c == 1", compute_blend_residual, 1.245455},
    {BLEND(", step: 0.01") "- 1.1 * a + 2.3 * b == 1.01", compute_blend_residual, 1.63},
    {INTEGERS "- 3 * a + 5 * b + 7 * c == 100", compute_integer_residual, 34},
    {REAL("a", "") REAL("b", "") REAL(
         "c", ", when: {k: on}") "- {name: k, type: categorical, values: [on, off]}\n" CONSTRAINTS
                                 "- a + b + c == 1.5",
     compute_sum_residual, 2},
};

static double run_search(size_t problem, const char *strategy, size_t count) {
    CONFIG(config);
    load_space(&config, PROBLEMS[problem].space);
    gasurr_optimizer *optimizer = create_optimizer(
        &config.problem, (gasurr_settings){.seed = 3, .strategy = {.name = strategy}});
    for (size_t id = 0; id < count; id++) {
        run_evaluations(optimizer, compute_cost, 1);
        assert_near(PROBLEMS[problem].compute_residual(gasurr_trial_at(optimizer, id)->x), 0,
                    1e-10);
    }
    double cost = gasurr_best(optimizer)->outputs[0];
    gasurr_free(optimizer);
    return cost;
}

START_TEST(test_search_finds_the_optimum) {
    // The blend on a grid has only four points.
    assert_near(run_search(_i, "auto", _i == 5 ? 4 : 18), PROBLEMS[_i].min_cost, 0.01);
}

static const char *const STRATEGIES[] = {"random", "ga", "bayes", "individual", "generation"};

START_TEST(test_other_strategies_satisfy_equalities) {
    ck_assert_double_lt(run_search(4, STRATEGIES[_i], 25), 1.5);
}

START_TEST(test_told_point_may_have_dosing_error) {
    CONFIG(config);
    load_space(&config, PRODUCT("- a * b * c == 2\nstart: [{a: 1.26, b: 1.26, c: 1.26}]"));
    ck_assert(space_admits_observation(&config.space, (double[]){1.01, 1, 2.01}));
    ck_assert(space_admits_observation(&config.space, (double[]){0.99, 1, 1.99}));
    ck_assert(!space_admits_observation(&config.space, (double[]){1.05, 1, 2}));
    ck_assert(!space_admits_observation(&config.space, (double[]){0.95, 1, 2}));
    assert_near(config.space.start_points[0], cbrt(2), 1e-9);
}

START_TEST(test_isolated_solution_is_proposed_once) {
    CONFIG(config);
    load_space(&config, REAL("a", "") REAL("b", "") CONSTRAINTS "- a + b == 1\n- a == 3 * b");
    gasurr_optimizer *optimizer = create_optimizer(&config.problem, (gasurr_settings){});
    const gasurr_trial *trial;
    assert_ok(gasurr_ask(optimizer, &trial, nullptr));
    ck_assert(trial->x[0] == 0.75 && trial->x[1] == 0.25);
    ck_assert(gasurr_ask(optimizer, &trial, nullptr) != GASURR_OK);
    gasurr_free(optimizer);
}

START_TEST(test_output_equality_needs_a_tolerance) {
    gasurr_problem problem = SQUARE_PROBLEM;
    problem.output_count = 2;
    problem.outputs = (gasurr_output[]){
        COST, {.name = "peaks", .has_min = true, .has_max = true, .min = 3, .max = 3}};
    gasurr_error error;
    ck_assert(gasurr_create(&problem, nullptr, &(gasurr_optimizer *){}, &error) == GASURR_INVALID);
    const char *const expected[] = {"\"peaks\"", "min: 2.97, max: 3.03", "min: 2.5, max: 3.5",
                                    "goal: {match: 3}"};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        ck_assert_msg(strstr(error.message, expected[i]), "%s", error.message);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_samples_are_uniform_on_the_manifold, 0,
                        COUNT_OF(DISTRIBUTIONS));
    tcase_add_loop_test(tests, test_search_finds_the_optimum, 0, COUNT_OF(PROBLEMS));
    tcase_add_loop_test(tests, test_other_strategies_satisfy_equalities, 0, COUNT_OF(STRATEGIES));
    tcase_add_test(tests, test_told_point_may_have_dosing_error);
    tcase_add_test(tests, test_isolated_solution_is_proposed_once);
    tcase_add_test(tests, test_output_equality_needs_a_tolerance);
}
