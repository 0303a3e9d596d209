// Sampling is uniform, against moments and counts that are known in closed form.
#include "space/encoding.h"
#include "space/point_set.h"
#include "support/space_fixture.h"

constexpr size_t SAMPLE_COUNT = 2000;

static const struct {
    const char *space;
    size_t variable;
    double mean, square;      // of its value
    double feasible_fraction; // of the box; 0 if it is not checked
} MOMENTS[] = {
    // One point in 10! of the cube, twice: a corner, and an order. Both give Beta distributions.
    {TEN CONSTRAINTS "- a+b+c+d+e+f+g+h+i+j <= 1", 3, 1.0 / 11, 2.0 / 132, 1 / 3628800.0},
    {TEN CONSTRAINTS "- a<b<c\n- c<d<e\n- e<f<g\n- g<h<i\n- i<j", 2, 3.0 / 11, 12.0 / 132,
     1 / 3628800.0},
    {THREE("") CONSTRAINTS "- 0.9999995 <= a + b <= 1.0000005", 0, 0.5, 1.0 / 3, 1e-6},
    {THREE("") CONSTRAINTS "- a^2 + b^2 <= 1", 0, 4 / (3 * M_PI), 0.25, M_PI / 4},
    {THREE("") CONSTRAINTS "- mixture: {of: [a, b, c], total: 1}", 1, 1.0 / 3, 1.0 / 6, 0},
    {THREE("") CONSTRAINTS "- mixture: {of: [a, b, c], total: 1}\n- a + b <= 0.001", 0, 1e-3 / 3,
     1e-6 / 6, 1e-6},
    {SIX("") CONSTRAINTS "- mixture: {of: [a, b, c, d, e, f], total: 1, at_most: 2}", 5, 1.0 / 6,
     1.0 / 9, 0},
};

START_TEST(test_sampling_matches_known_moments) {
    CONFIG(config);
    load_space(&config, MOMENTS[_i].space);
    Random random = {1};
    double x[10], mean = 0, squares = 0;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        space_sample(&config.space, &random, x);
        ck_assert(space_is_valid_point(&config.space, x));
        mean += x[MOMENTS[_i].variable] / SAMPLE_COUNT;
        squares += square(x[MOMENTS[_i].variable]) / SAMPLE_COUNT;
    }
    ck_assert_double_eq_tol(mean / MOMENTS[_i].mean, 1, 0.12);
    ck_assert_double_eq_tol(squares / MOMENTS[_i].square, 1, 0.2);
    if (MOMENTS[_i].feasible_fraction > 0) {
        ck_assert_double_eq_tol(
            log(config.space.chains.feasible_fraction / MOMENTS[_i].feasible_fraction), 0, 1.5);
    }
}

static const struct {
    const char *space;
    size_t point_count;
} COUNTS[] = {
    {"- {name: n, type: integer, min: 16, max: 512, step: 64}", 8},
    {INTEGER("a", "1000") INTEGER("b", "1000") INTEGER("c", "1000") CONSTRAINTS "- a + b + c <= 3",
     20},
    {THREE(", step: 0.1") CONSTRAINTS "- a + b + c <= 0.3", 20},
    {THREE(", step: 0.1") CONSTRAINTS "- a + b + c < 0.3", 10},
    {THREE(", step: 0.25") CONSTRAINTS "- mixture: {of: [a, b, c], total: 1}", 15},
    {THREE(", step: 0.1") CONSTRAINTS
     "- mixture: {of: [a, b, c], total: 1, at_most: 2, min_if_used: 0.3}",
     18},
    {THREE(", step: 0.2") CONSTRAINTS "- mixture: {of: [a, b, c], total: 1, at_least: 3}", 6},
    {REAL("a", ", step: 0.5") REAL("b", ", step: 0.2") REAL("c", ", step: 0.1") CONSTRAINTS
     "- mixture: {of: [a, b, c], total: 1}",
     10},
    {THREE("") CONSTRAINTS "- mixture: {of: [a, b, c], total: 1, at_most: 1}", 3},
    {INTEGER("a", "2") INTEGER("b", "2") CONSTRAINTS "- forbid: {a: [0, 1], b: {min: 2}}", 7},
};

START_TEST(test_sampling_is_uniform_on_finite_spaces) {
    CONFIG(config);
    load_space(&config, COUNTS[_i].space);
    SpaceSize size;
    ck_assert(space_compute_size(&config.space, &size, nullptr) == GASURR_OK && size.is_exact);
    ck_assert_double_eq(size.point_count, COUNTS[_i].point_count);
    PointSet seen = {.arena = &config.arena, .dimension = config.space.variable_count};
    Random random = {2};
    double x[3], frequencies[20] = {};
    for (size_t i = 0; i < 200 * COUNTS[_i].point_count; i++) {
        space_sample(&config.space, &random, x);
        ck_assert(point_set_add(&seen, x) && seen.count <= COUNTS[_i].point_count);
        frequencies[point_set_find(&seen, x)]++;
    }
    for (size_t i = 0; i < COUNTS[_i].point_count; i++) {
        ck_assert_double_eq_tol(frequencies[i], 200, 70);
    }
}

static const struct {
    const char *space;
    double point_count;
} ESTIMATES[] = {
    // The sum over k of C(6, k) * C(99 - 2k, k - 1).
    {SIX(", step: 0.01") CONSTRAINTS
     "- mixture: {of: [a, b, c, d, e, f], total: 1, at_most: 5, min_if_used: 0.03}",
     6 + 15 * 95 + 20 * 4278 + 15 * 121485 + 6 * 2441626},
    {SIX(", step: 0.01") CONSTRAINTS "- a + b + c + d + e + f <= 1", 1705904746}, // C(106, 6)
};

START_TEST(test_size_is_estimated_for_large_spaces) {
    CONFIG(config);
    load_space(&config, ESTIMATES[_i].space);
    SpaceSize size;
    ck_assert(space_compute_size(&config.space, &size, nullptr) == GASURR_OK && !size.is_exact);
    ck_assert_double_eq_tol(log(size.point_count / ESTIMATES[_i].point_count), 0, _i ? 1 : 1e-9);
}

START_TEST(test_grid_accepts_values_far_from_min) {
    CONFIG(config);
    load_space(&config, "- {name: a, type: real, min: 0, max: 5000, step: 0.1}");
    ck_assert(space_is_valid_point(&config.space, &(double){1024.1}));
    ck_assert(space_is_valid_point(&config.space, &(double){4095.1}));
    ck_assert(!space_is_valid_point(&config.space, &(double){4095.15}));
}

START_TEST(test_repair_projects_onto_linear_constraint) {
    CONFIG(config);
    load_space(&config, THREE("") CONSTRAINTS "- a + b <= 1");
    double x[] = {0.9, 0.5, 0.3};
    ck_assert(space_repair(&config.space, x) && x[0] + x[1] <= 1 && x[2] == 0.3);
    ck_assert_double_eq_tol(x[0], 0.7, 1e-9);
    ck_assert_double_eq_tol(x[1], 0.3, 1e-9);
}

START_TEST(test_inactive_variable_does_not_affect_point_identity) {
    CONFIG(config);
    load_space(&config, REAL("c", ", when: {b: {min: 0.5}}") REAL("b", ", when: {a: 1}")
                            INTEGER("a", "1") CONSTRAINTS "- c >= 0.2 + a / 2\n- a + b + c <= 2.5");
    const Space *space = &config.space;
    double x[] = {0.9, 0.8, 0}, other[] = {0.1, 0.6, 0}, rows[6];
    ck_assert(space_repair(space, x) && space_repair(space, other) && isnan(x[0]) && isnan(x[1]));
    PointSet set = {.arena = &config.arena, .dimension = 3};
    ck_assert(point_set_add(&set, x) && point_set_find(&set, other) == 0);
    FeatureEncoding encoding;
    ck_assert(encoding_init(&encoding, space, &config.arena, nullptr) == GASURR_OK);
    encoding_encode_points(&encoding, space, 1, x, rows);
    encoding_encode_points(&encoding, space, 1, other, rows + 3);
    ck_assert(encoding_compute_distance2(&encoding, rows, rows + 3) == 0);
    ck_assert(space_is_valid_point(space, (double[]){NAN, 0.4, 1}));
    ck_assert(!space_is_valid_point(space, (double[]){0.6, 0.6, 1}));
    ck_assert(!space_is_valid_point(space, (double[]){NAN, 0.6, 1}));
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_sampling_matches_known_moments, 0, COUNT_OF(MOMENTS));
    tcase_add_loop_test(tests, test_sampling_is_uniform_on_finite_spaces, 0, COUNT_OF(COUNTS));
    tcase_add_loop_test(tests, test_size_is_estimated_for_large_spaces, 0, COUNT_OF(ESTIMATES));
    tcase_add_test(tests, test_grid_accepts_values_far_from_min);
    tcase_add_test(tests, test_repair_projects_onto_linear_constraint);
    tcase_add_test(tests, test_inactive_variable_does_not_affect_point_identity);
}
