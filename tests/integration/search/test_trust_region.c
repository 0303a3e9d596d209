// The trust region, alone and within `auto`, on problems with known optima.
#include "base/random.h"
#include "support/optimizer_fixture.h"

#include <float.h>
#include <string.h>

static const char *const STRATEGY_NAMES[] = {"auto", "trust-region"};
static const gasurr_variable UNIT_CUBE[] = {
    {.name = "a", .max = 1}, {.name = "b", .max = 1}, {.name = "c", .max = 1}};
static const gasurr_problem CUBE_PROBLEM = {
    .variable_count = 3, .variables = UNIT_CUBE, .output_count = 1, .outputs = &COST};

// Check runs each test in a process of its own.
static Random noise_stream;

static gasurr_optimizer *run_search(const gasurr_problem *problem, size_t strategy_index,
                                    TestFunction *function, size_t budget) {
    gasurr_optimizer *optimizer = create_optimizer(
        problem, (gasurr_settings){
                     .strategy.name = STRATEGY_NAMES[strategy_index], .seed = 1, .budget = budget});
    run_evaluations(optimizer, function, budget);
    return optimizer;
}

static void assert_minimum(gasurr_optimizer *optimizer, double expected, double tolerance) {
    ck_assert_double_eq_tol(gasurr_best(optimizer)->outputs[0], expected, tolerance);
    gasurr_free(optimizer);
}

// A rotated valley of condition 1e4, with its minimum of 1 at (0.3, 0.6, 0.4). It is no quadratic.
static void evaluate_valley(const double *x, double *outputs) {
    double a = x[0] - 0.3, b = x[1] - 0.6, c = x[2] - 0.4;
    outputs[0] = sqrt(1 + square(a + b + c) + 100 * square(a - b) + 1e4 * square(a + b - 2 * c));
}

START_TEST(test_converges_in_a_rotated_valley) {
    assert_minimum(run_search(&CUBE_PROBLEM, _i, evaluate_valley, 120), 1, 1e-9);
}

START_TEST(test_converges_in_batches) {
    gasurr_optimizer *optimizer = create_optimizer(
        &CUBE_PROBLEM,
        (gasurr_settings){.strategy.name = STRATEGY_NAMES[_i], .seed = 1, .budget = 160});
    for (size_t round = 0; round < 40; round++) {
        const gasurr_trial *trials[4];
        for (size_t i = 0; i < COUNT_OF(trials); i++) {
            assert_ok(gasurr_ask(optimizer, &trials[i], nullptr));
        }
        for (size_t i = 0; i < COUNT_OF(trials); i++) {
            double result;
            evaluate_valley(trials[i]->x, &result);
            assert_ok(gasurr_tell(optimizer, trials[i]->id, &result, nullptr));
        }
    }
    assert_minimum(optimizer, 1, 1e-6);
}

static void evaluate_plane_and_radius(const double *x, double *outputs) {
    outputs[0] = -(x[0] + 2 * x[1] + 2 * x[2]);
    outputs[1] = square(x[0]) + square(x[1]) + square(x[2]);
}

// By the Cauchy-Schwarz inequality, the minimum within the unit ball is -3.
START_TEST(test_converges_on_a_curved_constraint) {
    static const char *const RULES[] = {"a^2 + b^2 + c^2 <= 1", "a^2 + b^2 + c^2 == 1"};
    const gasurr_output outputs[] = {COST, {.name = "radius", .has_max = true, .max = 1}};
    gasurr_problem problem = CUBE_PROBLEM;
    problem.outputs = outputs;
    problem.output_count = _i == 2 ? 2 : 1;
    problem.rule_count = _i < 2;
    problem.rules = &(gasurr_rule){.inequality = RULES[_i % 2]};
    assert_minimum(run_search(&problem, 1, evaluate_plane_and_radius, 80), -3, 1e-7);
}

// The nearest point to (0.7, 0.5, -0.3) in the simplex is (0.6, 0.4, 0).
static void evaluate_distance(const double *x, double *outputs) {
    outputs[0] = square(x[0] - 0.7) + square(x[1] - 0.5) + square(x[2] + 0.3);
}

START_TEST(test_converges_on_an_edge_of_a_mixture) {
    gasurr_problem problem = CUBE_PROBLEM;
    problem.mixture_count = 1;
    problem.mixtures =
        &(gasurr_mixture){.count = 3, .of = (const char *[]){"a", "b", "c"}, .total = 1};
    assert_minimum(run_search(&problem, 1, evaluate_distance, 50), 0.11, 1e-9);
}

static void evaluate_mixed_valley(const double *x, double *outputs) {
    evaluate_valley((double[]){x[0], x[1], x[2] / 20}, outputs);
    outputs[0] += fabs(x[3] - 1);
}

START_TEST(test_converges_with_an_integer_and_a_category) {
    const gasurr_variable variables[] = {UNIT_CUBE[0],
                                         UNIT_CUBE[1],
                                         {.name = "c", .type = GASURR_INTEGER, .max = 20},
                                         {.name = "d",
                                          .type = GASURR_CATEGORICAL,
                                          .count = 3,
                                          .labels = (const char *[]){"p", "q", "r"}}};
    gasurr_problem problem = CUBE_PROBLEM;
    problem.variable_count = COUNT_OF(variables);
    problem.variables = variables;
    assert_minimum(run_search(&problem, 1, evaluate_mixed_valley, 300), 1, 1e-6);
}

static void evaluate_or_fail(const double *x, double *outputs) {
    evaluate_valley(x, outputs);
    outputs[0] = x[0] > 0.31 ? NAN : outputs[0];
}

START_TEST(test_converges_beside_failures) {
    assert_minimum(run_search(&CUBE_PROBLEM, 1, evaluate_or_fail, 160), 1, 1e-8);
}

// A tenth of the points, scattered at every scale, get a penalty.
static void evaluate_or_penalize(const double *x, double *outputs) {
    evaluate_valley(x, outputs);
    outputs[0] = fmod(1e13 * x[0] + 3e12 * x[1], 10) < 1 ? 1e300 : outputs[0];
}

START_TEST(test_converges_among_penalties) {
    assert_minimum(run_search(&CUBE_PROBLEM, 1, evaluate_or_penalize, 140), 1, 1e-8);
}

static void evaluate_full_range(const double *x, double *outputs) {
    outputs[0] = DBL_MAX * (2 * tanh(10 * square(distance_to_optimum(x))) - 1);
}

START_TEST(test_converges_where_differences_overflow) {
    assert_minimum(run_search(&SQUARE_PROBLEM, 1, evaluate_full_range, 60), -DBL_MAX,
                   1e-9 * DBL_MAX);
}

static bool is_from_trust_region(const gasurr_trial *trial) {
    return strcmp(trial->proposer, "trust_region") == 0;
}

// The points of a manual source keep a distance from pending trials, which soon excludes every
// step.
START_TEST(test_pending_trials_cause_no_restart) {
    gasurr_optimizer *optimizer =
        create_optimizer(&CUBE_PROBLEM, (gasurr_settings){.strategy.name = "trust-region",
                                                          .seed = 1,
                                                          .source = GASURR_SOURCE_MANUAL,
                                                          .noise = GASURR_NOISE_NONE});
    for (size_t id = 0; id < 140; id++) {
        const gasurr_trial *trial;
        while (gasurr_trial_count(optimizer) < id + 3) {
            assert_ok(gasurr_ask(optimizer, &trial, nullptr));
        }
        double result;
        evaluate_valley(gasurr_trial_at(optimizer, id)->x, &result);
        assert_ok(gasurr_tell(optimizer, id, &result, nullptr));
    }
    assert_minimum(optimizer, 1, 1e-9);
}

static const gasurr_settings AUTO_SETTINGS = {.seed = 1, .budget = 200};

static void evaluate_constant(const double *, double *outputs) {
    outputs[0] = 100;
}

// Evaluates until the trust region proposes a trial, which stays pending. nullptr if it does not.
static const gasurr_trial *ask_trust_region(gasurr_optimizer *optimizer, TestFunction *function) {
    for (size_t i = 0; i < 12; i++) {
        const gasurr_trial *trial;
        assert_ok(gasurr_ask(optimizer, &trial, nullptr));
        if (is_from_trust_region(trial)) {
            return trial;
        }
        double result;
        function(trial->x, &result);
        assert_ok(gasurr_tell(optimizer, trial->id, &result, nullptr));
    }
    return nullptr;
}

static void evaluate_offset_sphere(const double *x, double *outputs) {
    outputs[0] = 1 + square(distance_to_optimum(x));
}

START_TEST(test_late_improvement_ends_convergence) {
    gasurr_optimizer *optimizer = create_optimizer(
        &SQUARE_PROBLEM, (gasurr_settings){.seed = 1, .budget = 200, .noise = GASURR_NOISE_NONE});
    const gasurr_trial *late = ask_trust_region(optimizer, evaluate_offset_sphere);
    run_evaluations(optimizer, evaluate_constant, 40);
    ck_assert_ptr_null(ask_trust_region(optimizer, evaluate_constant));
    assert_ok(gasurr_tell(optimizer, late->id, &(double){0}, nullptr));
    ck_assert_ptr_nonnull(ask_trust_region(optimizer, evaluate_constant));
    gasurr_free(optimizer);
}

// A resumed copy, in which the trial `id` has the point `x` and `result`.
static gasurr_optimizer *copy_with_correction(const gasurr_optimizer *original, size_t id,
                                              const double *x, double result) {
    gasurr_optimizer *copy = create_optimizer(&SQUARE_PROBLEM, AUTO_SETTINGS);
    for (size_t i = 0; i < gasurr_trial_count(original); i++) {
        const gasurr_trial *trial = gasurr_trial_at(original, i);
        add_result(copy, i == id ? x : trial->x, i == id ? &result : trial->outputs);
        assert_ok(gasurr_restore_proposer(copy, i, trial->proposer, nullptr));
    }
    size_t count;
    const double *state = gasurr_memory(original, &count);
    assert_ok(gasurr_restore_memory(copy, state, count, nullptr));
    return copy;
}

// Evaluates up to the noise probe, which nearly repeats the best trial, but with a different
// result.
static const gasurr_trial *run_until_probe(gasurr_optimizer *optimizer) {
    run_evaluations(optimizer, evaluate_offset_sphere, 8);
    const gasurr_trial *best = gasurr_best(optimizer), *probe;
    do {
        probe = ask_trust_region(optimizer, evaluate_constant);
        assert_ok(gasurr_tell(optimizer, probe->id, &(double){100}, nullptr));
    } while (hypot(probe->x[0] - best->x[0], probe->x[1] - best->x[1]) > 2e-5);
    return probe;
}

START_TEST(test_replaced_probe_measures_no_noise) {
    gasurr_optimizer *optimizer = create_optimizer(&SQUARE_PROBLEM, AUTO_SETTINGS);
    gasurr_optimizer *copy =
        copy_with_correction(optimizer, run_until_probe(optimizer)->id, (double[]){0.9, 0.1}, 100);
    ck_assert_ptr_nonnull(ask_trust_region(copy, evaluate_constant));
    gasurr_free(copy);
    gasurr_free(optimizer);
}

START_TEST(test_corrected_noise_probe_ends_convergence) {
    gasurr_optimizer *optimizer = create_optimizer(&SQUARE_PROBLEM, AUTO_SETTINGS);
    const gasurr_trial *probe = run_until_probe(optimizer);
    ck_assert_ptr_null(ask_trust_region(optimizer, evaluate_constant));
    gasurr_optimizer *corrected =
        copy_with_correction(optimizer, probe->id, probe->x, gasurr_best(optimizer)->outputs[0]);
    ck_assert_ptr_nonnull(ask_trust_region(corrected, evaluate_constant));
    gasurr_free(corrected);
    gasurr_free(optimizer);
}

static void evaluate_noisy_sphere(const double *x, double *outputs) {
    sphere(x, outputs);
    outputs[0] += 0.01 * random_normal(&noise_stream);
}

static void evaluate_rounded_sphere(const double *x, double *outputs) {
    evaluate_noisy_sphere(x, outputs);
    outputs[0] = round(1000 * outputs[0]) / 1000;
}

// Without noise it would take 88% of them until it has converged. A lab's results get none.
START_TEST(test_auto_stops_refining_at_the_noise_level) {
    noise_stream = random_create_stream(1, 0);
    gasurr_optimizer *optimizer = create_optimizer(
        &SQUARE_PROBLEM,
        (gasurr_settings){
            .seed = 1, .budget = 80, .source = _i ? GASURR_SOURCE_MANUAL : GASURR_SOURCE_PROGRAM});
    run_evaluations(optimizer, _i ? evaluate_rounded_sphere : evaluate_noisy_sphere, 80);
    size_t count = 0;
    for (size_t id = 0; id < 80; id++) {
        count += is_from_trust_region(gasurr_trial_at(optimizer, id));
    }
    ck_assert_uint_le(count, _i ? 0 : 20);
    gasurr_free(optimizer);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_converges_in_a_rotated_valley, 0, COUNT_OF(STRATEGY_NAMES));
    tcase_add_loop_test(tests, test_converges_in_batches, 0, COUNT_OF(STRATEGY_NAMES));
    tcase_add_loop_test(tests, test_converges_on_a_curved_constraint, 0, 3);
    tcase_add_test(tests, test_converges_on_an_edge_of_a_mixture);
    tcase_add_test(tests, test_converges_with_an_integer_and_a_category);
    tcase_add_test(tests, test_converges_beside_failures);
    tcase_add_test(tests, test_converges_among_penalties);
    tcase_add_test(tests, test_converges_where_differences_overflow);
    tcase_add_test(tests, test_pending_trials_cause_no_restart);
    tcase_add_test(tests, test_late_improvement_ends_convergence);
    tcase_add_test(tests, test_replaced_probe_measures_no_noise);
    tcase_add_test(tests, test_corrected_noise_probe_ends_convergence);
    tcase_add_loop_test(tests, test_auto_stops_refining_at_the_noise_level, 0, 2);
}
