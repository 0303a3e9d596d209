// The default strategy: constrained local search and restarts.
#include "base/random.h"
#include "support/optimizer_fixture.h"

// The half perimeter and the area of a rectangle with sides x[0] and x[1].
static void rectangle_perimeter(const double *x, double *outputs) {
    outputs[0] = x[0] + x[1];
    outputs[1] = x[0] * x[1];
}

// The area is at least 50. Sides near 6 and 8 are local optima within 1.4% of the global one.
START_TEST(test_auto_finds_integer_optimum_on_output_constraint) {
    const gasurr_variable sides[] = {{.name = "a", .type = GASURR_INTEGER, .min = 1, .max = 40},
                                     {.name = "b", .min = 1, .max = 40}};
    const gasurr_output outputs[] = {COST, {.name = "area", .has_min = true, .min = 50}};
    gasurr_problem problem = {
        .variable_count = 2, .variables = sides, .output_count = 2, .outputs = outputs};
    gasurr_optimizer *optimizer = create_optimizer(&problem, (gasurr_settings){.seed = _i});
    run_evaluations(optimizer, rectangle_perimeter, 30);
    ck_assert_double_eq_tol(gasurr_best(optimizer)->outputs[0], 7 + 50.0 / 7, 1e-3);
    gasurr_free(optimizer);
}

// The price and the strength of a blend.
static void linear_blend(const double *x, double *outputs) {
    outputs[0] = 3 * x[0] + 2 * x[1] + x[2];
    outputs[1] = 10 * x[0] + 6 * x[1] + x[2];
}

// A linear programme, whose optimal vertex is (0, 0.8, 0.2).
START_TEST(test_auto_finds_mixture_optimum_on_output_constraint) {
    const gasurr_variable components[] = {UNIT_SQUARE[0], UNIT_SQUARE[1], {.name = "c", .max = 1}};
    const gasurr_output outputs[] = {COST, {.name = "strength", .has_min = true, .min = 5}};
    gasurr_mixture mixture = {.count = 3, .of = (const char *[]){"a", "b", "c"}, .total = 1};
    gasurr_problem problem = {.variable_count = 3,
                              .variables = components,
                              .output_count = 2,
                              .outputs = outputs,
                              .mixture_count = 1,
                              .mixtures = &mixture};
    gasurr_optimizer *optimizer = create_optimizer(&problem, (gasurr_settings){.seed = _i});
    run_evaluations(optimizer, linear_blend, 20);
    ck_assert_double_eq_tol(gasurr_best(optimizer)->outputs[0], 1.8, 2e-3);
    gasurr_free(optimizer);
}

// Where the sides sum to 1.2, the constraint admits only sides between 0.5 and 0.7.
START_TEST(test_auto_matches_value_under_output_constraint) {
    const gasurr_output outputs[] = {{.name = "sum", .goal = GASURR_MATCH, .match = 1.2},
                                     {.name = "area", .has_min = true, .min = 0.35}};
    gasurr_problem problem = {
        .variable_count = 2, .variables = UNIT_SQUARE, .output_count = 2, .outputs = outputs};
    gasurr_optimizer *optimizer = create_optimizer(&problem, (gasurr_settings){.seed = _i});
    run_evaluations(optimizer, rectangle_perimeter, 20);
    ck_assert_double_eq_tol(gasurr_best(optimizer)->outputs[0], 1.2, 1e-3);
    gasurr_free(optimizer);
}

// A wide basin of depth 1, and far from it a narrow one of depth 1.5.
static void bimodal(const double *x, double *outputs) {
    outputs[0] = -exp(-12 * square(distance_to_optimum(x))) -
                 1.5 * exp(-120 * (square(x[0] - 0.85) + square(x[1] - 0.15)));
}

START_TEST(test_auto_restarts_after_stagnation) {
    gasurr_optimizer *optimizer = create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){.seed = _i});
    run_evaluations(optimizer, bimodal, 80);
    ck_assert_double_lt(gasurr_best(optimizer)->outputs[0], -1.4);
    gasurr_free(optimizer);
}

// The points after the fully optimised ones still follow the model, and are distinct.
START_TEST(test_large_batch_is_better_than_random_to_its_end) {
    constexpr size_t COUNT = 400;
    gasurr_optimizer *optimizer = create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){.seed = 1});
    run_evaluations(optimizer, sphere, 10);
    const gasurr_trial *trials[COUNT];
    size_t opened_count, near_count = 0;
    assert_ok(gasurr_ask_batch(optimizer, COUNT, trials, &opened_count, nullptr));
    ck_assert_uint_eq(opened_count, COUNT);
    for (size_t i = COUNT - 100; i < COUNT; i++) {
        near_count += distance_to_optimum(trials[i]->x) < 0.1; // 3% of the square
    }
    ck_assert_uint_gt(near_count, 15);
    ck_assert_double_gt(compute_min_pair_distance(optimizer), 0);
    gasurr_free(optimizer);
}

static const char *const LABELS[] = {"a", "b", "c", "d", "e", "f", "g", "h"};

// A product of effects, which is best at the labels 5, 2, 7 and 0.
static void multiplicative_screen(const double *x, double *outputs) {
    static const double EFFECTS[] = {1, 0.3, 0.8, 0.05, 0.6, 0.9, 0.2, 0.5};
    static const size_t BEST[] = {5, 2, 7, 0};
    outputs[0] = -1;
    for (size_t v = 0; v < COUNT_OF(BEST); v++) {
        outputs[0] *= EFFECTS[((size_t)x[v] + 8 - BEST[v]) % 8];
    }
}

// Random search finds one point of 4096 within 60 evaluations in 1.5% of runs.
START_TEST(test_auto_finds_best_combination_of_labels) {
    double descriptors[8 * 40];
    Random random = random_create_stream(_i, 0);
    for (size_t i = 0; i < COUNT_OF(descriptors); i++) {
        descriptors[i] = random_uniform(&random);
    }
    gasurr_variable variables[4];
    for (size_t v = 0; v < COUNT_OF(variables); v++) {
        variables[v] =
            (gasurr_variable){LABELS[v], GASURR_CATEGORICAL, .count = 8, .labels = LABELS};
    }
    if (_i % 2) { // irrelevant descriptors
        variables[0].descriptor_count = 40;
        variables[0].descriptors = descriptors;
    }
    gasurr_problem problem = {4, variables, .output_count = 1, .outputs = &COST};
    gasurr_optimizer *optimizer = create_optimizer(&problem, (gasurr_settings){.seed = _i});
    run_evaluations(optimizer, multiplicative_screen, 60);
    ck_assert_double_eq(gasurr_best(optimizer)->outputs[0], -1);
    gasurr_free(optimizer);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_auto_finds_best_combination_of_labels, 0, 4);
    tcase_add_test(tests, test_large_batch_is_better_than_random_to_its_end);
    tcase_add_loop_test(tests, test_auto_finds_integer_optimum_on_output_constraint, 0, 3);
    tcase_add_loop_test(tests, test_auto_finds_mixture_optimum_on_output_constraint, 0, 3);
    tcase_add_loop_test(tests, test_auto_matches_value_under_output_constraint, 0, 3);
    tcase_add_loop_test(tests, test_auto_restarts_after_stagnation, 0, 3);
}
