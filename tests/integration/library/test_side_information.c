// Properties, formulas and curves in the C API.
#include "support/optimizer_fixture.h"

#include <gasurr/study.h>

// The arrays of these tests have the curve's sum, the formula, and then the curve.
static const double DATA[] = {0.9, 0.18, 0.36};
constexpr size_t VALUE_COUNT = 2 + COUNT_OF(DATA);

static int compute_curve(const double *x, double *outputs, void *) {
    outputs[2] = x[0] + x[1];
    outputs[3] = x[0] * x[1];
    outputs[4] = square(x[1]);
    return 0;
}

START_TEST(test_optimize_fits_a_curve) {
    const gasurr_output outputs[] = {
        {.name = "y", .goal = GASURR_MINIMIZE, .curve_length = COUNT_OF(DATA), .curve = DATA},
        {.name = "sum", .formula = "a + b", .max = 1, .has_max = true}};
    gasurr_problem problem = {2, UNIT_SQUARE, .output_count = 2, .outputs = outputs};
    double x[2], values[VALUE_COUNT];
    assert_ok(gasurr_optimize(&problem, &(gasurr_settings){.seed = 1, .budget = 16}, compute_curve,
                              nullptr, x, values, nullptr));
    ck_assert_double_lt(distance_to_optimum(x), 1e-4);
    assert_near(values[1], x[0] + x[1], 1e-14);
    ck_assert_double_eq(values[4], square(x[1]));
}

START_TEST(test_study_takes_curves_from_tell_and_from_a_callback) {
    gasurr_study *study;
    const char *text = "{variables: [{name: a, type: real, min: 0, max: 1}, {name: b, type: real, "
                       "min: 0, max: 1}], outputs: [{name: y, goal: {least_squares: [0.9, 0.18, "
                       "0.36]}}, {name: root, formula: sqrt(y)}], seed: 1, budget: 16}";
    assert_ok(gasurr_study_open(&(gasurr_study_options){.text = text}, &study, nullptr));
    gasurr_record trial;
    assert_ok(gasurr_study_ask(study, &trial, nullptr));
    double values[VALUE_COUNT];
    compute_curve(trial.x, values, nullptr);
    values[0] = values[1] = -1; // ignored
    assert_ok(gasurr_study_tell(study, trial.id, values, nullptr, nullptr));
    assert_ok(gasurr_study_run(study, &(gasurr_callbacks){.fitness = compute_curve}, nullptr));
    gasurr_result result;
    assert_ok(gasurr_study_result(study, &result, nullptr));
    assert_near(result.trials[0].outputs[1],
                hypot(hypot(values[2] - 0.9, values[3] - 0.18), values[4] - 0.36), 1e-14);
    ck_assert_double_lt(distance_to_optimum(result.best->x), 1e-4);
    gasurr_study_close(study);
}

START_TEST(test_property_follows_unsorted_values_and_rounding_meets_the_limit) {
    const gasurr_variable variable = {.name = "mesh",
                                      .type = GASURR_ORDINAL,
                                      .count = 3,
                                      .values = (double[]){4, 1, 2},
                                      .property_count = 1,
                                      .properties =
                                          &(gasurr_property){"hours", (double[]){9, 0.2, 0.1}}};
    const gasurr_output outputs[] = {
        COST, {.name = "time", .formula = "mesh.hours + 0.1", .max = 0.3, .has_max = true}};
    gasurr_problem problem = {1, &variable, .output_count = 2, .outputs = outputs};
    gasurr_optimizer *optimizer = create_optimizer(&problem, (gasurr_settings){});
    const gasurr_trial *trials[3];
    size_t count;
    assert_ok(gasurr_ask_batch(optimizer, 3, trials, &count, nullptr));
    ck_assert_uint_eq(count, 2);
    for (size_t i = 0; i < count; i++) {
        assert_ok(gasurr_tell(optimizer, trials[i]->id, (double[]){1, NAN}, nullptr));
        ck_assert(trials[i]->feasible);
        ck_assert_double_eq(trials[i]->outputs[1], trials[i]->x[0] == 1 ? 0.3 : 0.2);
    }
    gasurr_free(optimizer);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, test_optimize_fits_a_curve);
    tcase_add_test(tests, test_study_takes_curves_from_tell_and_from_a_callback);
    tcase_add_test(tests, test_property_follows_unsorted_values_and_rounding_meets_the_limit);
}
