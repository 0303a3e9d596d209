// Noise detection, and the recommendation under noise.
#include "base/random.h"
#include "support/optimizer_fixture.h"

// Check runs each test in a process of its own.
static Random noise_stream;

// The noise is 5% of the sphere function's standard deviation over the square, which is 0.17.
static void noisy_sphere(const double *x, double *outputs) {
    sphere(x, outputs);
    outputs[0] += 0.0085 * random_normal(&noise_stream);
}

static void rugged_cone(const double *x, double *outputs) {
    outputs[0] = distance_to_optimum(x) - 0.2 * cos(60 * (x[0] - 0.3)) * cos(60 * (x[1] - 0.6));
}

static gasurr_recommendation get_recommendation(const gasurr_optimizer *optimizer) {
    gasurr_recommendation recommendation;
    assert_ok(gasurr_recommend(optimizer, &recommendation, nullptr));
    return recommendation;
}

START_TEST(test_recommendation_estimates_mean_under_low_noise) {
    noise_stream = random_create_stream(_i, 0);
    gasurr_optimizer *optimizer =
        create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){.strategy.name = "bayes", .seed = _i});
    run_evaluations(optimizer, noisy_sphere, 30);
    gasurr_recommendation recommendation = get_recommendation(optimizer);
    ck_assert(recommendation.modelled);
    ck_assert_double_lt(recommendation.sds[0], 0.0085);
    ck_assert_double_eq_tol(recommendation.means[0],
                            square(distance_to_optimum(recommendation.trial->x)),
                            3 * recommendation.sds[0]);
    ck_assert_double_lt(distance_to_optimum(recommendation.trial->x), 0.06);
    gasurr_free(optimizer);
}

START_TEST(test_noise_not_detected_on_rugged_function) {
    gasurr_optimizer *optimizer =
        create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){.strategy.name = "random", .seed = _i});
    run_evaluations(optimizer, rugged_cone, 40);
    for (size_t i = 0; i < 4; i++) {
        const double *neighbor = gasurr_trial_at(optimizer, i)->x;
        double x[] = {neighbor[0] * 0.9999, neighbor[1]}, result;
        rugged_cone(x, &result);
        add_result(optimizer, x, &result);
    }
    gasurr_recommendation recommendation = get_recommendation(optimizer);
    ck_assert(!recommendation.modelled);
    ck_assert_ptr_eq(recommendation.trial, gasurr_best(optimizer));
    gasurr_free(optimizer);
}

// A plane with a small deterministic perturbation, which no smooth model fits on a grid.
static void perturbed_plane(const double *x, double *outputs) {
    outputs[0] = x[0] + x[1] + 0.009 * sin(1000 * x[0] * x[0] + 700 * x[1] * x[1]);
}

START_TEST(test_noise_not_detected_from_small_misfit_on_grid) {
    const gasurr_variable grid[] = {{.name = "a", .max = 1, .step = 0.05},
                                    {.name = "b", .max = 1, .step = 0.05}};
    gasurr_problem problem = SQUARE_PROBLEM;
    problem.variables = grid;
    gasurr_optimizer *optimizer =
        create_optimizer(&problem, (gasurr_settings){.strategy.name = "random"});
    run_evaluations(optimizer, perturbed_plane, 80);
    gasurr_recommendation recommendation = get_recommendation(optimizer);
    ck_assert_int_ne(recommendation.verdict, GASURR_VERDICT_NOISY);
    ck_assert_ptr_eq(recommendation.trial, gasurr_best(optimizer));
    gasurr_free(optimizer);
}

// Most replicates of a quantised observation are equal.
static void quantized_sphere(const double *x, double *outputs) {
    noisy_sphere(x, outputs);
    outputs[0] = round(outputs[0] * 20);
}

START_TEST(test_noise_detection_follows_replicates) {
    gasurr_optimizer *optimizer = create_optimizer(
        &SQUARE_PROBLEM, (gasurr_settings){.strategy.name = "random", .replicates = 2});
    run_evaluations(optimizer, _i ? quantized_sphere : rugged_cone, 60);
    ck_assert_int_eq(get_recommendation(optimizer).modelled, _i);
    gasurr_free(optimizer);
}

START_TEST(test_noise_setting_overrides_detection) {
    gasurr_noise noise = _i ? GASURR_NOISE_KNOWN : GASURR_NOISE_NONE;
    gasurr_optimizer *optimizer = create_optimizer(
        &SQUARE_PROBLEM,
        (gasurr_settings){.strategy.name = "random", .noise = noise, .noise_sd = 0.01});
    run_evaluations(optimizer, _i ? sphere : noisy_sphere, 30);
    ck_assert_int_eq(get_recommendation(optimizer).modelled, _i);
    gasurr_free(optimizer);
}

START_TEST(test_recommendation_does_not_shrink_replicated_outlier) {
    noise_stream = random_create_stream(1, 0);
    gasurr_optimizer *optimizer =
        create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){.strategy.name = "random"});
    run_evaluations(optimizer, noisy_sphere, 40);
    for (int i = -1; i <= 1; i++) {
        add_result(optimizer, (double[]){0.9, 0.9}, (double[]){-5000 + 30 * i});
    }
    gasurr_recommendation recommendation = get_recommendation(optimizer);
    ck_assert(recommendation.modelled);
    assert_near(recommendation.means[0], -5000, 1e-9);
    assert_near(recommendation.sds[0], 30 / sqrt(3), 1e-9);
    gasurr_free(optimizer);
}

START_TEST(test_recommendation_requires_feasible_mean) {
    const gasurr_output outputs[] = {COST, {.name = "load", .has_max = true, .max = 10}};
    gasurr_problem problem = SQUARE_PROBLEM;
    problem.output_count = 2;
    problem.outputs = outputs;
    gasurr_optimizer *optimizer = create_optimizer(&problem, (gasurr_settings){});
    const double loads[] = {9.9, 13, 14, 13.5};
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        double perturbation = _i * 0.01 * (double)i;
        add_result(optimizer, (double[]){0.1, 0.5}, (double[]){1 + perturbation, loads[i]});
        add_result(optimizer, (double[]){0.5, 0.5}, (double[]){2 + perturbation, loads[i] - 6});
        add_result(optimizer, (double[]){0.9, 0.5}, (double[]){3 + perturbation, loads[i] - 10});
    }
    ck_assert_double_eq(gasurr_best(optimizer)->x[0], 0.1);
    ck_assert_double_eq(get_recommendation(optimizer).trial->x[0], 0.5);
    gasurr_free(optimizer);
}

// A peak of 1 with little noise, beside a region whose noise often exceeds it.
static void peak_beside_noise(const double *x, double *outputs) {
    outputs[0] = -exp(-square(distance_to_optimum(x)) / 0.15) +
                 (x[0] > 0.65 ? 1 : 0.01) * random_normal(&noise_stream);
}

START_TEST(test_recommendation_avoids_a_noisy_region) {
    noise_stream = random_create_stream(_i, 0);
    gasurr_optimizer *optimizer =
        create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){.seed = _i, .budget = 40});
    run_evaluations(optimizer, peak_beside_noise, 40);
    gasurr_recommendation recommendation = get_recommendation(optimizer);
    ck_assert_int_ne(recommendation.verdict, GASURR_VERDICT_EXACT);
    ck_assert_double_lt(recommendation.trial->x[0], 0.65);
    gasurr_free(optimizer);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_recommendation_avoids_a_noisy_region, 0, 6);
    tcase_add_loop_test(tests, test_recommendation_estimates_mean_under_low_noise, 0, 3);
    tcase_add_loop_test(tests, test_noise_not_detected_on_rugged_function, 0, 3);
    tcase_add_test(tests, test_noise_not_detected_from_small_misfit_on_grid);
    tcase_add_loop_test(tests, test_noise_detection_follows_replicates, 0, 2);
    tcase_add_loop_test(tests, test_noise_setting_overrides_detection, 0, 2);
    tcase_add_test(tests, test_recommendation_does_not_shrink_replicated_outlier);
    tcase_add_loop_test(tests, test_recommendation_requires_feasible_mean, 0, 2);
}
