// The analyses that take a model, on predictors whose values are known.
#include "analysis/cross_validation.h"
#include "analysis/importance.h"
#include "analysis/perturbation.h"
#include "analysis/slice.h"
#include "support/assertions.h"
#include "support/space_fixture.h"

// 2a + b, with a posterior sd of 0.5.
static gasurr_status predict_linear(void *, size_t count, const double *points, SdKind,
                                    double *mean, double *sd, gasurr_error *) {
    for (size_t i = 0; i < count; i++) {
        mean[i] = 2 * points[3 * i] + points[3 * i + 1];
        if (sd) {
            sd[i] = 0.5;
        }
    }
    return GASURR_OK;
}

static const Predictor LINEAR = {.predict = predict_linear};

// The mean is the number of training points equal to the point. The sd is the training set's size.
static gasurr_status predict_matches(void *model, size_t count, const double *points,
                                     SdKind sd_kind, double *mean, double *sd, gasurr_error *) {
    const SampleSet *training = model;
    ck_assert_int_eq(sd_kind, SD_PREDICTIVE);
    for (size_t i = 0; i < count; i++) {
        mean[i] = 0;
        sd[i] = (double)training->count;
        for (size_t j = 0; j < training->count; j++) {
            mean[i] += training->points[j] == points[i];
        }
    }
    return GASURR_OK;
}

static gasurr_status fit_matches(const void *, SampleSet samples, Arena *arena,
                                 Predictor *predictor, gasurr_error *error) {
    *predictor = (Predictor){.predict = predict_matches, .model = COPY(arena, &samples, 1)};
    return arena_check(arena, error);
}

START_TEST(test_cross_validation_holds_out_all_replicates_of_a_point) {
    SCRATCH(scratch);
    CONFIG(config);
    load_space(&config, REAL("a", ""));
    double points[30], mean[30] = {}, sd[30] = {};
    for (size_t i = 0; i < 30; i++) {
        points[i] = (double)(i % 10) / 10;
    }
    CrossValidation validation;
    assert_ok(cross_validation_init(&validation, &config.space,
                                    (SampleSet){30, points, .values = points}, _i, &scratch,
                                    nullptr));
    ck_assert_uint_eq(validation.fold_count, 5);
    for (size_t fold = 0; fold < 5; fold++) {
        assert_ok(cross_validation_predict_fold(&validation, fold, (Trainer){.fit = fit_matches},
                                                mean, sd, nullptr));
    }
    for (size_t i = 0; i < 30; i++) {
        ck_assert_double_eq(mean[i], 0);
        ck_assert_double_eq(sd[i], 24);
    }
}

START_TEST(test_importance_matches_the_variances_of_a_linear_function) {
    SCRATCH(scratch);
    CONFIG(config);
    load_space(&config, THREE(""));
    Importances importances;
    assert_ok(importance_compute(&importances, &config.space, &LINEAR, 400, &scratch, nullptr));
    ck_assert_uint_eq(importances.count, 3);
    for (size_t i = 0; i < 3; i++) {
        ck_assert_uint_eq(importances.items[i].variable, i);
        assert_near(importances.items[i].fraction, (double[]){0.8, 0.2, 0}[i], 0.02);
    }
}

START_TEST(test_slice_and_contour_follow_the_predictor_where_feasible) {
    SCRATCH(scratch);
    CONFIG(config);
    load_space(&config, THREE("") CONSTRAINTS "- a + b <= 1.01");
    Observations observations = {.space = &config.space,
                                 .output = config.outputs.items,
                                 .sign = -1,
                                 .count = 2,
                                 .points = (double[]){0.4, 0.1, 0, 0, 0.5, 0},
                                 .scores = (double[]){0.9, 0.5},
                                 .is_eligible = (bool[]){true, true}};
    Slice a, b;
    assert_ok(slice_compute(&a, &observations, &LINEAR, 0, &scratch, nullptr));
    assert_ok(slice_compute(&b, &observations, &LINEAR, 1, &scratch, nullptr));
    ck_assert_uint_eq(a.anchor_index, 1);
    assert_near(a.mean[20], 1.5, 1e-12);
    assert_near(a.high[20] - a.low[20], 1.96, 1e-12);
    ck_assert_double_nan(a.mean[21]);
    Contour contour;
    assert_ok(slice_compute_contour(&contour, &observations, &LINEAR, &a, &b, &scratch, nullptr));
    for (size_t i = 0; i < contour.x.count * contour.y.count; i++) {
        double x = contour.x.values[i % contour.x.count], y = contour.y.values[i / contour.x.count];
        ck_assert(x + y > 1.01 ? isnan(contour.mean[i])
                               : fabs(contour.mean[i] - 2 * x - y) < 1e-12);
    }
}

START_TEST(test_perturbation_rescales_the_other_mixture_components) {
    SCRATCH(scratch);
    const gasurr_variable variables[] = {
        {.name = "a", .max = 1}, {.name = "b", .max = 1}, {.name = "c", .max = 1}};
    gasurr_problem problem = {
        .variable_count = 3,
        .variables = variables,
        .mixture_count = 1,
        .mixtures =
            &(gasurr_mixture){.count = 3, .of = (const char *[]){"a", "b", "c"}, .total = 1},
        .rule_count = 1,
        .rules = &(gasurr_rule){.inequality = "c <= 0.7"}};
    Space space;
    assert_ok(space_init(&space, &problem, &scratch, nullptr, nullptr));
    double x[] = {0.2, 0.2, 0.6};
    ck_assert(perturbation_apply(&space, 1, &(Perturbation){0, 0.6}, x));
    assert_near(x[1], 0.1, 1e-9);
    assert_near(x[2], 0.3, 1e-9);
    ck_assert(!perturbation_apply(&space, 1, &(Perturbation){0, 0}, x)); // c would be 0.75
    ck_assert(!perturbation_apply(&space, 2, (Perturbation[]){{0, 0.6}, {1, 0.6}}, x));
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_cross_validation_holds_out_all_replicates_of_a_point, 0, 3);
    tcase_add_test(tests, test_importance_matches_the_variances_of_a_linear_function);
    tcase_add_test(tests, test_slice_and_contour_follow_the_predictor_where_feasible);
    tcase_add_test(tests, test_perturbation_rescales_the_other_mixture_components);
}
