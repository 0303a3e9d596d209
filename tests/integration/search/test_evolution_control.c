// Evolution control with the published surrogates, through the public optimiser.
#include "optimizer/handle.h"
#include "problems/problems.h"
#include "support/optimizer_fixture.h"

#include <gasurr/optimizer.h>
#include <math.h>
#include <string.h>

static const gasurr_strategy STRATEGIES[] = {
    {.name = "individual", .surrogate = "rbf-glm"},
    {.name = "individual", .surrogate = "rbf-dscl"},
    {.name = "generation", .surrogate = "rbf-glm"},
    {.name = "generation", .surrogate = "rbf-dscl"},
    {.name = "generation", .surrogate = "rbf-dscl", .schedule = "fixed"},
    {.name = "individual",
     .evaluated = 8,
     .option_count = 1,
     .options = &(const gasurr_option){"local_search", "none"}},
};

// Whether a maximised output reaches `target` within the budget.
static bool reaches_target(const Builtin *builtin, gasurr_settings settings, double target) {
    gasurr_optimizer *optimizer;
    ck_assert_int_eq(gasurr_create(&builtin->problem, &settings, &optimizer, nullptr), GASURR_OK);
    double y = -INFINITY;
    for (size_t i = 0; i < settings.budget && y < target; i++) {
        const gasurr_trial *trial;
        ck_assert_int_eq(gasurr_ask(optimizer, &trial, nullptr), GASURR_OK);
        builtin->evaluate(trial->x, &y);
        ck_assert_int_eq(gasurr_tell(optimizer, trial->id, &y, nullptr), GASURR_OK);
    }
    gasurr_free(optimizer);
    return y >= target;
}

// Valero's best local optimum is near 500. A search without niching ends on a local optimum in
// most runs.
START_TEST(test_evolution_control_escapes_local_optima_of_valero) {
    const Builtin *valero;
    ck_assert_int_eq(builtin_find("valero", &valero, nullptr), GASURR_OK);
    int success_count = 0;
    for (uint64_t seed = 1; seed <= 5; seed++) {
        gasurr_settings settings = {.strategy = STRATEGIES[_i], .seed = seed, .budget = 600};
        success_count += reaches_target(valero, settings, 533);
    }
    ck_assert_int_ge(success_count, 4);
}

static void negative_sphere(const double *x, double *y) {
    *y = 0;
    for (size_t i = 0; i < 4; i++) {
        *y -= (x[i] - 0.3) * (x[i] - 0.3);
    }
}

START_TEST(test_evolution_control_converges_faster_than_ga) {
    const gasurr_variable variables[] = {{.name = "a", .max = 1},
                                         {.name = "b", .max = 1},
                                         {.name = "c", .max = 1},
                                         {.name = "d", .max = 1}};
    const gasurr_output output = {.name = "y", .goal = GASURR_MAXIMIZE};
    const Builtin builtin = {.problem = {.variable_count = 4,
                                         .variables = variables,
                                         .output_count = 1,
                                         .outputs = &output},
                             .evaluate = negative_sphere};
    gasurr_settings settings = {.strategy = STRATEGIES[_i], .seed = 1, .budget = 100};
    ck_assert(reaches_target(&builtin, settings, -1e-4));
    settings.strategy = (gasurr_strategy){.name = "ga"};
    ck_assert(!reaches_target(&builtin, settings, -1e-4));
}

static gasurr_optimizer *run_on_sphere(gasurr_strategy strategy, size_t evaluation_count) {
    gasurr_optimizer *optimizer =
        create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){.strategy = strategy, .seed = 3});
    run_evaluations(optimizer, sphere, evaluation_count);
    return optimizer;
}

static size_t count_shared_points(const gasurr_optimizer *a, const gasurr_optimizer *b) {
    size_t count = 0;
    for (size_t id = 0; id < gasurr_trial_count(a); id++) {
        count += point_set_find(&b->history.points, gasurr_trial_at(a, id)->x) != SIZE_MAX;
    }
    return count;
}

START_TEST(test_surrogate_that_screens_nothing_evaluates_points_of_matched_control) {
    gasurr_strategy strategy = {.name = "individual", .offspring = 8, .evaluated = 8};
    gasurr_optimizer *assisted = run_on_sphere(strategy, 70);
    strategy.surrogate = "none";
    gasurr_optimizer *control = run_on_sphere(strategy, 70);
    ck_assert_uint_eq(count_shared_points(assisted, control), 70);
    gasurr_free(assisted);
    gasurr_free(control);
}

START_TEST(test_matched_control_shares_design_and_converges_more_slowly) {
    gasurr_strategy strategy = {.name = _i ? "generation" : "individual"};
    gasurr_optimizer *assisted = run_on_sphere(strategy, 70);
    strategy.surrogate = "none";
    gasurr_optimizer *control = run_on_sphere(strategy, 70);
    ck_assert_uint_ge(count_shared_points(assisted, control), 30);
    ck_assert_str_eq(gasurr_trial_at(control, 69)->proposer,
                     gasurr_trial_at(assisted, 69)->proposer);
    ck_assert_double_lt(gasurr_best(assisted)->outputs[0], gasurr_best(control)->outputs[0]);
    gasurr_free(assisted);
    gasurr_free(control);
}

START_TEST(test_only_bayesian_strategies_refuse_surrogate_none) {
    const char *name = STRATEGY_TYPES[_i]->name;
    gasurr_settings settings = {.strategy = {.name = name, .surrogate = "none"}};
    gasurr_optimizer *optimizer = nullptr;
    gasurr_error error = {};
    bool is_bayesian = strcmp(name, "auto") == 0 || strcmp(name, "bayes") == 0;
    ck_assert_int_eq(gasurr_create(&SQUARE_PROBLEM, &settings, &optimizer, &error),
                     is_bayesian ? GASURR_INVALID : GASURR_OK);
    ck_assert(!is_bayesian || strstr(error.message, "proposes only from a model"));
    gasurr_free(optimizer);
}

// A rotated ellipsoid with a condition number of 1e4, whose minimum is 0 at (0.3, 0.3, 0.3).
static void evaluate_ellipsoid(const double *x, double *y) {
    double a = x[0] - 0.3, b = x[1] - 0.3, c = x[2] - 0.3;
    *y = square(a + 2 * b + 2 * c) + 1e2 * square(2 * a + b - 2 * c) +
         1e4 * square(2 * a - 2 * b + c);
}

static const gasurr_variable UNIT_CUBE[] = {
    {.name = "a", .max = 1}, {.name = "b", .max = 1}, {.name = "c", .max = 1}};
static const gasurr_problem CUBE_PROBLEM = {
    .variable_count = 3, .variables = UNIT_CUBE, .output_count = 1, .outputs = &COST};

static double minimize_ellipsoid(const char *name, const char *local_search) {
    gasurr_strategy strategy = {.name = name,
                                .surrogate = "gp",
                                .option_count = 1,
                                .options = &(gasurr_option){"local_search", local_search}};
    gasurr_optimizer *optimizer =
        create_optimizer(&CUBE_PROBLEM, (gasurr_settings){.strategy = strategy, .seed = 1});
    run_evaluations(optimizer, evaluate_ellipsoid, 150);
    double best = gasurr_best(optimizer)->outputs[0];
    gasurr_free(optimizer);
    return best;
}

START_TEST(test_local_search_converges_in_rotated_valley) {
    const char *name = _i ? "generation" : "individual";
    ck_assert_double_lt(minimize_ellipsoid(name, "adaptive"), 1e-5);
    ck_assert_double_gt(minimize_ellipsoid(name, "none"), 1e-3);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_local_search_converges_in_rotated_valley, 0, 2);
    tcase_add_test(tests, test_surrogate_that_screens_nothing_evaluates_points_of_matched_control);
    tcase_add_loop_test(tests, test_matched_control_shares_design_and_converges_more_slowly, 0, 2);
    tcase_add_loop_test(tests, test_only_bayesian_strategies_refuse_surrogate_none, 0,
                        (int)STRATEGY_TYPE_COUNT);
    constexpr int STRATEGY_COUNT = sizeof STRATEGIES / sizeof *STRATEGIES;
    tcase_add_loop_test(tests, test_evolution_control_escapes_local_optima_of_valero, 0,
                        STRATEGY_COUNT);
    tcase_add_loop_test(tests, test_evolution_control_converges_faster_than_ga, 0, STRATEGY_COUNT);
}
