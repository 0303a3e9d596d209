// Searches beside a region where trials fail, and the classifier that finds that region.
#include "model/gp_classifier.h"
#include "support/optimizer_fixture.h"

// Each has a maximum of 100, and is NaN where it fails.
static double evaluate_edge(const double *x, Random *) {
    return x[0] > 0.7 ? NAN : 100 + 70 * (x[0] - 0.7) - 60 * square(x[1] - 0.4);
}

static double evaluate_arc(const double *x, Random *) {
    return hypot(x[0], x[1]) > 0.8 ? NAN : 60 + 30 * x[0] + 40 * x[1];
}

static double evaluate_random_failures(const double *x, Random *random) {
    return random_uniform(random) < 0.2 ? NAN : 100 - 1000 * square(distance_to_optimum(x));
}

START_TEST(test_search_reaches_optimum_with_few_failures) {
    static double (*const FUNCTIONS[])(const double *, Random *) = {
        evaluate_edge, evaluate_arc, evaluate_random_failures, evaluate_edge};
    size_t batch_size = _i == 3 ? 5 : 1, failed_count = 0, count;
    gasurr_optimizer *optimizer =
        create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){.seed = 7, .budget = 50});
    Random random = random_create_stream(7, 0);
    while (gasurr_trial_count(optimizer) < 50) {
        const gasurr_trial *trials[5];
        assert_ok(gasurr_ask_batch(optimizer, batch_size, trials, &count, nullptr));
        for (size_t i = 0; i < count; i++) {
            double cost = -FUNCTIONS[_i](trials[i]->x, &random);
            failed_count += (bool)isnan(cost);
            assert_ok(
                gasurr_tell(optimizer, trials[i]->id, isnan(cost) ? nullptr : &cost, nullptr));
        }
    }
    ck_assert_uint_le(failed_count, 15);
    ck_assert_double_lt(gasurr_best(optimizer)->outputs[0], -99);
    gasurr_free(optimizer);
}

static const FeatureEncoding ENCODING = {.feature_count = 2, .numeric_feature_count = 2};
static const size_t COLUMNS[] = {0, 1};

// By symmetry, the latent function is positive at one point with probability 1/2.
START_TEST(test_evidence_of_one_failure_is_exact) {
    GpClassifier classifier = {.encoding = &ENCODING, .spec = {2, COLUMNS, 3, 0.2, 0.01}};
    assert_ok(gp_classifier_fit(
        &classifier, &(Dataset){.row_count = 1, .rows = (double[]){0.2, 0.9}, .y = (double[]){-1}},
        nullptr));
    ck_assert_double_eq_tol(exp(classifier.log_evidence), (0.2 + 1) / 2, 1e-3);
}

START_TEST(test_classifier_gradient_matches_finite_differences) {
    double rows[20][2], labels[20];
    Random random = random_create_stream(1, 0);
    for (size_t i = 0; i < 20; i++) {
        rows[i][0] = random_uniform(&random);
        rows[i][1] = random_uniform(&random);
        labels[i] = 0.8 - hypot(rows[i][0], rows[i][1]);
    }
    GpClassifier classifier = {.encoding = &ENCODING, .spec = {2, COLUMNS, 10 * _i, 0.01, 0.01}};
    assert_ok(gp_classifier_fit(
        &classifier, &(Dataset){.row_count = 20, .rows = &rows[0][0], .y = labels}, nullptr));
    ck_assert_double_gt(gp_classifier_predict(&classifier, (double[]){0.2, 0.2}, 1, nullptr), 0.8);
    ck_assert_double_lt(gp_classifier_predict(&classifier, (double[]){0.9, 0.9}, 1, nullptr), 0.2);
    double gradient[2] = {};
    double value = gp_classifier_predict(&classifier, (double[]){0.55, 0.55}, 2, gradient);
    for (size_t c = 0; c < 2; c++) {
        double shifted[] = {0.55, 0.55};
        shifted[c] += 1e-6;
        double difference = gp_classifier_predict(&classifier, shifted, 1, nullptr) - value;
        ck_assert_double_eq_tol(gradient[c], 2 * difference / 1e-6, 1e-2);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_search_reaches_optimum_with_few_failures, 0, 4);
    tcase_add_test(tests, test_evidence_of_one_failure_is_exact);
    tcase_add_loop_test(tests, test_classifier_gradient_matches_finite_differences, 0, 2);
}
