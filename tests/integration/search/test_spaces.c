// The GA and the strategies on finite, high-dimensional and constrained spaces.
#include "ga/evolution.h"
#include "strategy/strategy.h"
#include "support/space_fixture.h"

#include <gasurr/optimizer.h>

static const char *const STRATEGIES[] = {"random",     "ga",    "individual",
                                         "generation", "bayes", "auto"};

typedef double ScalarFunction(const double *x, size_t dimension);

static double sphere(const double *x, size_t dimension) {
    double sum = 0;
    for (size_t i = 0; i < dimension; i++) {
        sum += square(1 - zero_if_absent(x[i]));
    }
    return sum;
}

static gasurr_optimizer *create_optimizer(Config *config, const char *strategy) {
    gasurr_optimizer *optimizer;
    gasurr_settings settings = {.strategy.name = strategy, .seed = 3};
    ck_assert(gasurr_create(&config->problem, &settings, &optimizer, nullptr) == GASURR_OK);
    return optimizer;
}

// Runs batches until the budget or the space is exhausted. Asserts that points are valid and new.
static size_t run_batches(Config *config, gasurr_optimizer *optimizer, size_t budget,
                          size_t batch_size, ScalarFunction *objective) {
    PointSet seen = {.arena = &config->arena, .dimension = config->space.variable_count};
    while (seen.count < budget) {
        const gasurr_trial *trials[8];
        size_t trial_count;
        gasurr_status status =
            gasurr_ask_batch(optimizer, batch_size, trials, &trial_count, nullptr);
        if (status == GASURR_EXHAUSTED) {
            break;
        }
        ck_assert(status == GASURR_OK);
        for (size_t i = 0; i < trial_count; i++) {
            const double *x = trials[i]->x;
            ck_assert(space_is_valid_point(&config->space, x) &&
                      point_set_find(&seen, x) == SIZE_MAX);
            ck_assert(point_set_add(&seen, x));
            double y = objective(x, seen.dimension);
            ck_assert(gasurr_tell(optimizer, trials[i]->id, &y, nullptr) == GASURR_OK);
        }
    }
    return seen.count;
}

static const struct {
    const char *space;
    size_t budget, expected_count;
} FINITE_SPACES[] = {
    {"- {name: n, type: integer, min: 1, max: 100}", 60, 60},
    {INTEGER("a", "1") "- {name: m, type: categorical, values: [p, q]}", 20, 4},
    {"- {name: a, type: real, min: 2, max: 2}\n- {name: m, type: categorical, values: [p]}", 5, 1},
    {INTEGER("a", "9999") INTEGER("b", "9999") INTEGER("c", "9999") CONSTRAINTS "- a + b + c <= 4",
     50, 35},
    {INTEGER("a",
             "2") "- {name: b, type: integer, min: 0, max: 2, when: {a: [1, 2]}}\n"
                  "- {name: c, type: categorical, values: [p, q], when: {b: 2}, per_batch: true}",
     20, 9},
    {THREE("") CONSTRAINTS "- mixture: {of: [a, b, c], total: 1, at_most: 1}", 9, 3},
};

START_TEST(test_search_exhausts_finite_space_exactly) {
    for (size_t s = 0; s < STRATEGY_TYPE_COUNT; s++) {
        CONFIG(config);
        load_space(&config, FINITE_SPACES[_i].space);
        gasurr_optimizer *optimizer = create_optimizer(&config, STRATEGY_TYPES[s]->name);
        ck_assert_uint_eq(run_batches(&config, optimizer, FINITE_SPACES[_i].budget, 6, sphere),
                          FINITE_SPACES[_i].expected_count);
        gasurr_free(optimizer);
    }
}

static const char *const VARIABLE_TYPES[] = {"type: real, min: 0, max: 1",
                                             "type: integer, min: 0, max: 9",
                                             "type: categorical, values: [p, q, r]"};

START_TEST(test_search_handles_100_variables_of_one_type) {
    CONFIG(config);
    SCRATCH(scratch);
    const char *text = "";
    for (size_t i = 0; i < 100; i++) {
        text = arena_format(&scratch, "%s- {name: v%zu, %s}\n", text, i, VARIABLE_TYPES[_i]);
    }
    load_space(&config, text);
    SpaceSize size;
    ck_assert(space_compute_size(&config.space, &size, nullptr) == GASURR_OK);
    ck_assert(_i != 1 || fabs(size.point_count / 1e100 - 1) < 1e-9);
    for (size_t s = 0; s < COUNT_OF(STRATEGIES); s++) {
        gasurr_optimizer *optimizer = create_optimizer(&config, STRATEGIES[s]);
        size_t budget = s < 4 ? 36 : 12;
        ck_assert_uint_eq(run_batches(&config, optimizer, budget, 2, sphere), budget);
        gasurr_free(optimizer);
    }
}

static const struct {
    const char *space;
    double minimum, tolerance;
} OPTIMA[] = {
    {"- {name: a, type: real, min: 1e-4, max: 0.2, scale: log}", (1 - 0.2) * (1 - 0.2), 1e-300},
    {THREE("") CONSTRAINTS "- a + b + c <= 1.5\n- a <= b / 2", 45.0 / 56, 1e-3},
    {THREE("") CONSTRAINTS "- a^2 + b^2 + c^2 <= 0.75", 0.75, 1e-3},
    {THREE("") CONSTRAINTS
     "- mixture: {of: [a, b, c], total: 1, at_most: 2}\n- max(a, b, c) >= 0.7",
     1.58, 1e-3},
};

START_TEST(test_bayes_finds_optimum_on_boundary) {
    CONFIG(config);
    load_space(&config, OPTIMA[_i].space);
    gasurr_optimizer *optimizer = create_optimizer(&config, "bayes");
    run_batches(&config, optimizer, 30, 1, sphere);
    ck_assert_double_eq_tol(gasurr_best(optimizer)->outputs[0], OPTIMA[_i].minimum,
                            OPTIMA[_i].tolerance);
    gasurr_free(optimizer);
}

static double per_batch_quadratic(const double *x, size_t) {
    return square(x[0] - 7) / 10 + square(x[1] - 0.3) + square(x[2] - 0.6);
}

START_TEST(test_search_optimizes_per_batch_variable) {
    CONFIG(config);
    load_space(
        &config,
        "- {name: oven, type: integer, min: 0, max: 9, per_batch: true}\n" REAL("a", "") REAL(
            "b",
            "") "start: [{oven: 1, a: 0, b: 0}, {oven: 3, a: 0, b: 1}, {oven: 1, a: 1, b: 0}]");
    gasurr_optimizer *optimizer = create_optimizer(&config, STRATEGIES[_i]);
    ck_assert_uint_eq(run_batches(&config, optimizer, 60, 5, per_batch_quadratic), 60);
    for (size_t id = 0; id < 60; id++) {
        ck_assert(gasurr_trial_at(optimizer, id)->x[0] ==
                  gasurr_trial_at(optimizer, id - id % 5)->x[0]);
    }
    const double *second = gasurr_trial_at(optimizer, 1)->x,
                 *sixth = gasurr_trial_at(optimizer, 5)->x;
    ck_assert(second[0] == 1 && second[1] == 1 && sixth[0] == 3 && sixth[2] == 1);
    ck_assert(_i < 2 || fabs(gasurr_best(optimizer)->x[0] - 7) <= (_i < 4));
    gasurr_free(optimizer);
}

static void score_composition(void *, size_t count, const double *points, double *scores) {
    static const double optimum[] = {0, 0.55, 0, 0.05, 0, 0.4};
    for (size_t i = 0; i < count; i++) {
        scores[i] = 0;
        for (size_t v = 0; v < 6; v++) {
            scores[i] -= fabs(points[6 * i + v] - optimum[v]);
        }
    }
}

START_TEST(test_ga_finds_sparse_mixture_optimum) {
    CONFIG(config);
    load_space(&config, SIX(", step: 0.01") CONSTRAINTS
               "- mixture: {of: [a, b, c, d, e, f], total: 1, at_most: 3, min_if_used: 0.05}");
    Evolution evolution = {.space = &config.space,
                           .random = &(Random){_i},
                           .fitness = score_composition,
                           .population_size = 20};
    ck_assert(evolution_init(&evolution, &config.arena, nullptr) == GASURR_OK);
    ck_assert(evolution_add_offspring(&evolution, nullptr, 0, 20, nullptr) == GASURR_OK);
    ck_assert(evolution_run(&evolution, 40, nullptr) == GASURR_OK);
    ck_assert_double_eq(evolution.scores[0], 0); // one of 74,000 points, in 820 evaluations
    for (size_t i = 0; i < evolution.scored_points.count; i++) {
        ck_assert(space_is_valid_point(&config.space, point_set_get(&evolution.scored_points, i)));
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_search_exhausts_finite_space_exactly, 0,
                        COUNT_OF(FINITE_SPACES));
    tcase_add_loop_test(tests, test_search_handles_100_variables_of_one_type, 0,
                        COUNT_OF(VARIABLE_TYPES));
    tcase_add_loop_test(tests, test_bayes_finds_optimum_on_boundary, 0, COUNT_OF(OPTIMA));
    tcase_add_loop_test(tests, test_search_optimizes_per_batch_variable, 0, COUNT_OF(STRATEGIES));
    tcase_add_loop_test(tests, test_ga_finds_sparse_mixture_optimum, 0, 5);
}
