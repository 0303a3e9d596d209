// Ill-conditioned objectives and output constraints, under each model-based strategy.
#include "support/optimizer_fixture.h"

// The budget in which each strategy comes within `tolerance` of the sphere function's optimum.
static const struct {
    gasurr_strategy strategy;
    size_t budget;
    double tolerance;
} CASES[] = {
    {{.name = "auto"}, 25, 0.02},
    {{.name = "bayes"}, 25, 0.02},
    {{.name = "individual", .population = 10}, 60, 0.05},
    {{.name = "generation", .population = 10}, 60, 0.05},
};

// Check runs each test in a process of its own.
static gasurr_optimizer *optimizer;
static double factor, offset;

static void run_case(size_t index, const gasurr_problem *problem, TestFunction *objective,
                     size_t budget) {
    gasurr_free(optimizer);
    optimizer =
        create_optimizer(problem, (gasurr_settings){.strategy = CASES[index].strategy, .seed = 1});
    run_evaluations(optimizer, objective, budget);
}

static void assert_optimum_found(size_t index) {
    ck_assert_ptr_nonnull(gasurr_best(optimizer));
    ck_assert_double_lt(distance_to_optimum(gasurr_best(optimizer)->x), CASES[index].tolerance);
}

static void scaled_sphere(const double *x, double *outputs) {
    sphere(x, outputs);
    outputs[0] = outputs[0] * factor + offset;
}

START_TEST(test_search_fills_space_on_constant_objective) {
    offset = 2;
    run_case(_i, &SQUARE_PROBLEM, scaled_sphere, 25);
    ck_assert_double_gt(compute_min_pair_distance(optimizer), 0.03);
}

START_TEST(test_search_is_invariant_to_scale_and_offset) {
    const double transforms[][2] = {{1e-12, 0}, {1e12, 0}, {1, 1e9}};
    for (size_t k = 0; k < COUNT_OF(transforms); k++) {
        factor = transforms[k][0];
        offset = transforms[k][1];
        run_case(_i, &SQUARE_PROBLEM, scaled_sphere, CASES[_i].budget);
        assert_optimum_found(_i);
    }
}

static void sphere_with_outlier(const double *x, double *outputs) {
    sphere(x, outputs);
    outputs[0] = gasurr_trial_count(optimizer) == 3 ? 1e30 : outputs[0];
}

START_TEST(test_search_tolerates_extreme_outlier) {
    run_case(_i, &SQUARE_PROBLEM, sphere_with_outlier, CASES[_i].budget * 3 / 2);
    assert_optimum_found(_i);
}

// Evaluations fail on half of the square.
static void sphere_with_failures(const double *x, double *outputs) {
    sphere(x, outputs);
    if (x[0] > 0.7 || x[1] < 0.3) {
        outputs[0] = x[0] > 0.7 ? NAN : -INFINITY;
    }
}

START_TEST(test_search_avoids_failure_regions) {
    run_case(_i, &SQUARE_PROBLEM, sphere_with_failures, CASES[_i].budget);
    run_evaluations(optimizer, sphere_with_failures, 20);
    size_t failure_count = 0;
    for (size_t i = 0; i < 20; i++) {
        failure_count +=
            gasurr_trial_at(optimizer, CASES[_i].budget + i)->state == GASURR_TRIAL_FAILED;
    }
    ck_assert_uint_le(failure_count, 5);
    assert_optimum_found(_i);
}

static void plane_and_sphere(const double *x, double *outputs) {
    outputs[0] = x[0] + x[1];
    sphere(x, &outputs[1]);
}

static void run_constrained(size_t index, double max_load, size_t budget) {
    const gasurr_output outputs[] = {COST, {.name = "load", .has_max = true, .max = max_load}};
    gasurr_problem problem = SQUARE_PROBLEM;
    problem.output_count = 2;
    problem.outputs = outputs;
    run_case(index, &problem, plane_and_sphere, budget);
}

// The feasible disc covers 0.5% of the square, and the objective improves away from it.
START_TEST(test_search_finds_small_feasible_region) {
    run_constrained(_i, square(0.04), CASES[_i].budget);
    const gasurr_trial *best = gasurr_best(optimizer);
    ck_assert_ptr_nonnull(best);
    ck_assert_double_le(distance_to_optimum(best->x), 0.04);
    ck_assert_ptr_null(gasurr_nearest_miss(optimizer));
}

START_TEST(test_search_reports_least_infeasible_trial) {
    run_constrained(_i, -1, 15);
    ck_assert_ptr_null(gasurr_best(optimizer));
    const gasurr_trial *least_infeasible = gasurr_nearest_miss(optimizer);
    for (size_t i = 0; i < 15; i++) {
        ck_assert_double_le(least_infeasible->outputs[1],
                            gasurr_trial_at(optimizer, i)->outputs[1]);
    }
}

static void free_optimizer() {
    gasurr_free(optimizer);
}

void add_tests(TCase *tests) {
    const TTest *const test_cases[] = {
        test_search_fills_space_on_constant_objective, test_search_is_invariant_to_scale_and_offset,
        test_search_tolerates_extreme_outlier,         test_search_avoids_failure_regions,
        test_search_finds_small_feasible_region,       test_search_reports_least_infeasible_trial,
    };
    tcase_add_checked_fixture(tests, nullptr, free_optimizer);
    for (size_t t = 0; t < COUNT_OF(test_cases); t++) {
        tcase_add_loop_test(tests, test_cases[t], 0, COUNT_OF(CASES));
    }
}
