// Expected hypervolume improvement, against Monte Carlo estimates and finite differences.
#include "acquisition/ehvi.h"
#include "support/hypervolume_fixture.h"

static const ObjectiveVector REFERENCE = {{-2, -2, -2, -2}};

// The first goal matches 0.3 in every other case.
static Ehvi build_case(int index, Random *random, MultiPosterior *posterior, Arena *arena) {
    size_t objective_count = 1 + index / 2 % 4;
    ObjectiveVector points[4] = {};
    for (size_t g = 0; g < objective_count; g++) {
        for (size_t i = 0; i < COUNT_OF(points); i++) {
            points[i].values[g] = -0.4 - 1.5 * random_uniform(random);
        }
        posterior->mean.values[g] = -random_uniform(random);
        posterior->sd.values[g] = 0.4 + random_uniform(random) / 2;
    }
    Ehvi ehvi = {.transforms = {{index % 2, 0.3}},
                 .decomposition = build_decomposition(objective_count, REFERENCE, COUNT_OF(points),
                                                      points, arena)};
    ck_assert_int_eq(ehvi_build_index(&ehvi, arena, nullptr), GASURR_OK);
    return ehvi;
}

START_TEST(test_ehvi_matches_monte_carlo_estimate) {
    SCRATCH(scratch);
    Random random = random_create_stream(3, _i);
    MultiPosterior posterior = {};
    Ehvi ehvi = build_case(_i, &random, &posterior, &scratch);
    constexpr size_t SAMPLE_COUNT = 10'000;
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        SCRATCH(own);
        BoxDecomposition decomposition = ehvi.decomposition;
        decomposition.arena = &own;
        decomposition.boxes = COPY(&own, decomposition.boxes, decomposition.box_capacity);
        decomposition.hypervolume = 0;
        ObjectiveVector point = {};
        for (size_t g = 0; g < decomposition.objective_count; g++) {
            double y = posterior.mean.values[g] + posterior.sd.values[g] * random_normal(&random);
            point.values[g] = objective_transform_apply(ehvi.transforms[g], y);
        }
        sum += box_decomposition_add_point(&decomposition, point, nullptr) == GASURR_OK
                   ? decomposition.hypervolume
                   : NAN;
        squares += square(decomposition.hypervolume);
    }
    ck_assert_double_eq_tol(exp(ehvi_evaluate_log(&ehvi, &posterior).value), sum / SAMPLE_COUNT,
                            4 * sqrt(squares) / SAMPLE_COUNT);
}

static void assert_derivative(Ehvi *ehvi, MultiPosterior *posterior, double *input,
                              double derivative) {
    double step = 1e-5 * posterior->sd.values[0];
    *input += step;
    double above = ehvi_evaluate_log(ehvi, posterior).value;
    *input -= 2 * step;
    double below = ehvi_evaluate_log(ehvi, posterior).value;
    *input += step;
    ck_assert_double_eq_tol(derivative, (above - below) / (2 * step),
                            1e-3 * (1e-3 + fabs(derivative)));
}

// The later cases have an sd so large that the interval about the target is narrow.
START_TEST(test_ehvi_gradient_matches_finite_differences) {
    SCRATCH(scratch);
    Random random = random_create_stream(4, _i);
    MultiPosterior posterior = {};
    Ehvi ehvi = build_case(_i, &random, &posterior, &scratch);
    if (_i >= 8) {
        posterior = (MultiPosterior){{{-3e3, -3e3, -3e3, -3e3}}, {{1e4, 1e4, 1e4, 1e4}}};
    }
    MultiAcquisitionValue result = ehvi_evaluate_log(&ehvi, &posterior);
    for (size_t g = 0; g < ehvi.decomposition.objective_count; g++) {
        assert_derivative(&ehvi, &posterior, &posterior.mean.values[g], result.d_mean.values[g]);
        assert_derivative(&ehvi, &posterior, &posterior.sd.values[g], result.d_sd.values[g]);
    }
}

START_TEST(test_ehvi_gradient_does_not_underflow) {
    SCRATCH(scratch);
    Random random = random_create_stream(5, _i);
    MultiPosterior posterior = {};
    Ehvi ehvi = build_case(_i, &random, &posterior, &scratch);
    posterior = (MultiPosterior){{{-5, -5, -5, -5}}, {{1e-4, 1e-4, 1e-4, 1e-4}}};
    ck_assert(ehvi_evaluate_log(&ehvi, &posterior).d_mean.values[0] > 0);
}

START_TEST(test_epsilon_indicator_is_distance_beyond_front) {
    SCRATCH(scratch);
    const ObjectiveVector front[] = {{{4, 1}}, {{1, 4}}};
    Ehvi ehvi = {.decomposition = build_decomposition(2, REFERENCE, 2, front, &scratch)};
    AnalyticAcquisition mean;
    ck_assert_int_eq(
        analytic_acquisition_init(
            &mean, &(Options){1, .items = &(gasurr_option){"acquisition", "mean"}}, nullptr),
        GASURR_OK);
    const ObjectiveVector unit = {{1, 1}};
    ck_assert(
        ehvi_evaluate_epsilon_indicator(&ehvi, &(MultiPosterior){{{3, 2.5}}, unit}, &unit, &mean)
            .value == 1.5);
    ck_assert(
        ehvi_evaluate_epsilon_indicator(&ehvi, &(MultiPosterior){{{0, 2}}, unit}, &unit, &mean)
            .value == -1);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_ehvi_matches_monte_carlo_estimate, 0, 8);
    tcase_add_loop_test(tests, test_ehvi_gradient_matches_finite_differences, 0, 16);
    tcase_add_loop_test(tests, test_ehvi_gradient_does_not_underflow, 0, 8);
    tcase_add_test(tests, test_epsilon_indicator_is_distance_beyond_front);
}
