// The encoding spans the bounds and the data, so a narrowed or fixed variable is still modelled.
#include "space/encoding.h"
#include "support/optimizer_fixture.h"
#include "support/space_fixture.h"

constexpr size_t ROW_COUNT = 30;

#define X(keys) "- {name: x, " keys "}\n"

// The data is evenly spaced from `low` to `high`, geometrically if `is_log`.
static const struct {
    const char *space;
    double low, high;
    bool is_log;
} NARROWED[] = {
    {X("type: real, min: 70, max: 70"), 30, 90, false},
    {X("type: real, min: 0, max: 0"), 1e-9, 3e-8, false},
    {X("type: real, min: 69, max: 71"), 30, 90, false},
    {X("type: real, min: 1, max: 1.1, scale: log"), 1e-6, 100, true},
    {X("type: real, min: 1, max: 1, scale: log"), 1e-6, 100, true},
    {X("type: integer, min: 2, max: 3"), 1, 59, false},
    {X("type: ordinal, values: [4]"), 1, 30, false},
    {X("type: ordinal, values: [1, 2]"), 1, 30, false},
};

START_TEST(test_data_spans_the_unit_interval_despite_an_entry_error) {
    CONFIG(config);
    load_space(&config, NARROWED[_i].space);
    double low = NARROWED[_i].low, high = NARROWED[_i].high;
    double points[ROW_COUNT + 1] = {[ROW_COUNT] = 1e200}, rows[ROW_COUNT];
    for (size_t i = 0; i < ROW_COUNT; i++) {
        double t = (double)i / (ROW_COUNT - 1);
        points[i] = NARROWED[_i].is_log ? low * pow(high / low, t) : low + t * (high - low);
    }
    FeatureEncoding encoding;
    assert_ok(encoding_init_from_points(&encoding, &config.space, ROW_COUNT + 1, points,
                                        &config.arena, nullptr));
    ck_assert_uint_eq(encoding.feature_count, 1);
    encoding_encode_points(&encoding, &config.space, ROW_COUNT, points, rows);
    ck_assert(rows[0] >= 0 && rows[0] < 0.1);
    ck_assert(rows[ROW_COUNT - 1] > 0.9 && rows[ROW_COUNT - 1] <= 1);
    for (size_t i = 0; i <= ROW_COUNT; i++) {
        ck_assert(encoding_can_encode_point(&encoding, &config.space, &points[i]) ==
                  (i < ROW_COUNT));
    }
    const Variable *variable = &config.space.variables[0];
    encoding_encode_points(&encoding, &config.space, 2, (double[]){variable->min, variable->max},
                           rows);
    assert_near(encoding_compute_distance2(&encoding, &rows[0], &rows[1]),
                variable->min < variable->max, 1e-9);
}

START_TEST(test_drifting_data_seldom_changes_the_encoding) {
    CONFIG(config);
    load_space(&config, X("type: real, min: 0, max: 1"));
    FeatureEncoding encoding;
    assert_ok(encoding_init(&encoding, &config.space, &config.arena, nullptr));
    size_t change_count = 0;
    for (size_t i = 0; i < 100'000; i++) {
        change_count += encoding_add_point(&encoding, &config.space, &(double){(double)i});
    }
    ck_assert_uint_lt(change_count, 150);
}

// The optimal temperature is 20 + humidity / 2, and lower humidity is better.
static void compute_cure_cost(const double *x, double *outputs) {
    outputs[0] = square(x[0] - 20 - x[1] / 2) + 3 * x[1];
}

static const Interval HUMIDITY_BOUNDS[] = {{70, 70}, {69, 71}, {92, 92}};

START_TEST(test_first_proposal_is_optimal_for_the_present_bounds) {
    Interval bounds = HUMIDITY_BOUNDS[_i];
    const gasurr_variable variables[] = {
        {.name = "temperature", .max = 100},
        {.name = "humidity", .min = bounds.low, .max = bounds.high}};
    gasurr_problem problem = SQUARE_PROBLEM;
    problem.variables = variables;
    gasurr_optimizer *optimizer;
    assert_ok(gasurr_create(&problem, &(gasurr_settings){.seed = 1}, &optimizer, nullptr));
    Random random = {};
    for (size_t i = 0; i < ROW_COUNT; i++) {
        double x[] = {100 * random_uniform(&random), 10 + 80 * random_uniform(&random)}, cost;
        compute_cure_cost(x, &cost);
        add_result(optimizer, x, &cost);
    }
    const gasurr_trial *trial;
    assert_ok(gasurr_ask(optimizer, &trial, nullptr));
    ck_assert(trial->x[1] >= bounds.low && trial->x[1] <= bounds.high);
    ck_assert_double_eq_tol(trial->x[0], 20 + trial->x[1] / 2, 2);
    gasurr_free(optimizer);
}

// The second optimiser replays the first one's trials in one pass, as a resumed study does.
START_TEST(test_resumed_search_proposes_the_same_point) {
    gasurr_optimizer *original = create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){.seed = 1});
    gasurr_optimizer *resumed = create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){.seed = 1});
    for (size_t i = 0; i < 8; i++) {
        double x[] = {0.5, 20 + 3 * (double)i}, cost;
        sphere(x, &cost);
        add_result(original, x, &cost);
        run_evaluations(original, sphere, 1);
    }
    size_t count = gasurr_trial_count(original);
    const gasurr_trial *expected, *actual;
    for (size_t id = 0; id < count; id++) {
        assert_ok(gasurr_add(resumed, gasurr_trial_at(original, id)->x, &actual, nullptr));
    }
    for (size_t id = 0; id < count; id++) {
        assert_ok(gasurr_tell(resumed, id, gasurr_trial_at(original, id)->outputs, nullptr));
    }
    const double *state = gasurr_memory(original, &count);
    assert_ok(gasurr_restore_memory(resumed, state, count, nullptr));
    assert_ok(gasurr_ask(original, &expected, nullptr));
    assert_ok(gasurr_ask(resumed, &actual, nullptr));
    ck_assert_mem_eq(actual->x, expected->x, 2 * sizeof(double));
    gasurr_free(original);
    gasurr_free(resumed);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, test_resumed_search_proposes_the_same_point);
    tcase_add_loop_test(tests, test_data_spans_the_unit_interval_despite_an_entry_error, 0,
                        COUNT_OF(NARROWED));
    tcase_add_test(tests, test_drifting_data_seldom_changes_the_encoding);
    tcase_add_loop_test(tests, test_first_proposal_is_optimal_for_the_present_bounds, 0,
                        COUNT_OF(HUMIDITY_BOUNDS));
}
