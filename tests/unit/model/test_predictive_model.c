// The model behind user-facing predictions, on functions with known values and noise.
#include "base/random.h"
#include "model/predictive_model.h"
#include "support/optimizer_fixture.h"

constexpr size_t TRAINING_COUNT = 60;
constexpr size_t TEST_COUNT = 400;

static const char *const SURROGATE_NAMES[] = {"gp-mcmc", "auto", "gp", "forest"};

// Check runs each test in a process of its own.
static Arena arena;
static Space space;
static double points[2 * (TRAINING_COUNT + TEST_COUNT)], values[TRAINING_COUNT + TEST_COUNT];

static void free_arena() {
    arena_free(&arena);
}

static double evaluate_wave(const double *x) {
    return sin(4 * x[0]) + x[1];
}

// The noise sd is `left_sd` where x[0] is below a half, and `right_sd` elsewhere.
static void sample_wave(uint64_t seed, double left_sd, double right_sd) {
    Random random = random_create_stream(seed, 0);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        double *x = &points[2 * i];
        x[0] = random_uniform(&random);
        x[1] = random_uniform(&random);
        values[i] = evaluate_wave(x) + (x[0] < 0.5 ? left_sd : right_sd) * random_normal(&random);
    }
}

static Predictor fit_predictor(PredictiveSpec spec) {
    assert_ok(space_init(&space, &SQUARE_PROBLEM, &arena, nullptr, nullptr));
    spec.space = &space;
    spec.output = spec.output ? spec.output : &COST;
    Predictor predictor;
    assert_ok(predictive_model_fit(&spec, (SampleSet){TRAINING_COUNT, points, .values = values},
                                   &arena, &predictor, nullptr));
    return predictor;
}

static gasurr_estimate predict_point(const Predictor *predictor, const double *x, SdKind sd_kind) {
    gasurr_estimate estimate;
    assert_ok(predictor_estimate(predictor, 1, x, sd_kind, &estimate, nullptr));
    return estimate;
}

START_TEST(test_intervals_cover_new_observations) {
    PredictiveSpec spec = {.source = GASURR_SOURCE_MANUAL};
    assert_ok(surrogate_find_type(SURROGATE_NAMES[_i], &spec.type, nullptr));
    sample_wave(1, 0.1, 0.1);
    Predictor predictor = fit_predictor(spec);
    double coverage = 0, squared_error = 0;
    for (size_t i = TRAINING_COUNT; i < COUNT_OF(values); i++) {
        gasurr_estimate estimate = predict_point(&predictor, &points[2 * i], SD_PREDICTIVE);
        coverage += (double)(estimate.lower < values[i] && values[i] < estimate.upper) / TEST_COUNT;
        squared_error += square(estimate.mean - evaluate_wave(&points[2 * i])) / TEST_COUNT;
    }
    ck_assert_double_gt(coverage, 0.9);
    ck_assert_double_lt(sqrt(squared_error), spec.type->predict_with_gradient ? 0.1 : 0.2);
}

START_TEST(test_noise_depends_on_the_point) {
    sample_wave(_i, 0.01, 0.5);
    Predictor predictor = fit_predictor((PredictiveSpec){});
    ck_assert_double_lt(predict_point(&predictor, (double[]){0.1, 0.5}, SD_PREDICTIVE).sd, 0.1);
    ck_assert_double_gt(predict_point(&predictor, (double[]){0.9, 0.5}, SD_PREDICTIVE).sd, 0.3);
}

START_TEST(test_exact_observations_are_reproduced) {
    sample_wave(_i, 0, 0);
    Predictor predictor = fit_predictor((PredictiveSpec){});
    ck_assert_double_eq(predictive_model_get_noise_probability(&predictor), 0);
    gasurr_estimate estimate = predict_point(&predictor, points, SD_POSTERIOR);
    ck_assert_double_eq(estimate.mean, values[0]);
    ck_assert_double_eq(estimate.sd, 0);
}

START_TEST(test_lookup_is_noisy_only_if_replicates_disagree) {
    sample_wave(1, 0.1, 0.1);
    if (_i) {
        points[2] = points[0];
        points[3] = points[1];
    }
    Predictor predictor = fit_predictor((PredictiveSpec){.source = GASURR_SOURCE_LOOKUP});
    ck_assert_double_eq(predictive_model_get_noise_probability(&predictor), _i);
}

START_TEST(test_penalty_value_is_omitted) {
    sample_wave(1, 0, 0);
    values[20] = 1e30;
    Predictor predictor = fit_predictor((PredictiveSpec){});
    const double *x = &points[2 * TRAINING_COUNT];
    assert_near(predict_point(&predictor, x, SD_POSTERIOR).mean, evaluate_wave(x), 0.01);
}

START_TEST(test_feasibility_matches_normal_distribution) {
    PointPosterior posterior = {.if_noisy = {1, 2}, .if_exact = {1, 0}};
    gasurr_output output = {.has_min = true, .min = -1, .has_max = true, .max = 3};
    assert_near(point_posterior_compute_feasibility(posterior, 1, &(Predictor){}, &output),
                0.6826895, 1e-6);
    assert_near(point_posterior_compute_feasibility(posterior, 0.5, &(Predictor){}, &output),
                0.8413447, 1e-6);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, nullptr, free_arena);
    tcase_add_loop_test(tests, test_intervals_cover_new_observations, 0, COUNT_OF(SURROGATE_NAMES));
    tcase_add_loop_test(tests, test_noise_depends_on_the_point, 0, 2);
    tcase_add_loop_test(tests, test_exact_observations_are_reproduced, 0, 2);
    tcase_add_loop_test(tests, test_lookup_is_noisy_only_if_replicates_disagree, 0, 2);
    tcase_add_test(tests, test_penalty_value_is_omitted);
    tcase_add_test(tests, test_feasibility_matches_normal_distribution);
}
