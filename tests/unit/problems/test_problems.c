// The built-in benchmarks against their published figures, and as objectives.
#include "problems/problems.h"
#include "support/evaluator_fixture.h"

static const struct {
    const char *name;
    double x[7], value, tolerance;
} OPTIMA[] = {
    {"valero", {0.35179, 0.09852, 0.29839, 0.15065, 0.10065, 2, 2}, 547.7248, 1e-3},
    {"wavy", {0.87228}, 1.48583, 1e-5},
    {"goldstein", {94.544435, 100, 2, 2}, 38.084713, 1e-6},
    {"speed-reducer", {3.5, 0.7, 17, 7.3, 7.8, 3.350215, 5.286684}, 2996.3482, 1e-3},
};

START_TEST(test_builtin_optimum_is_feasible_and_beats_samples) {
    SCRATCH(arena);
    const Builtin *builtin;
    Space space;
    Outputs outputs;
    ck_assert_int_eq(builtin_find(OPTIMA[_i].name, &builtin, nullptr), GASURR_OK);
    ck_assert_int_eq(space_init(&space, &builtin->problem, &arena, nullptr, nullptr), GASURR_OK);
    ck_assert_int_eq(outputs_init(&outputs, &builtin->problem, &arena, nullptr, nullptr),
                     GASURR_OK);
    double x[7], values[12];
    builtin->evaluate(OPTIMA[_i].x, values);
    ck_assert_double_eq_tol(values[0], OPTIMA[_i].value, OPTIMA[_i].tolerance);
    ck_assert_double_eq_tol(values[0], builtin->optimum, OPTIMA[_i].tolerance);
    ck_assert(outputs_are_feasible(&outputs, values));
    Random random = random_create_stream(1, 1);
    double best = -INFINITY;
    for (int i = 0; i < 20000; i++) {
        space_sample(&space, &random, x);
        builtin->evaluate(x, values);
        best = outputs_are_feasible(&outputs, values) ? fmax(best, outputs.sign * values[0]) : best;
    }
    ck_assert_double_finite(best);
    ck_assert_double_le(best, outputs.sign * builtin->optimum + OPTIMA[_i].tolerance);
}
END_TEST

#define VALERO_FRACTIONS                                                                           \
    "objective: {builtin: valero}\n"                                                               \
    "outputs: [{name: activity, goal: maximize}]\n"                                                \
    "constraints: [mixture: {of: [x1, x2, x3, x4, x5], total: 1}]\n"                               \
    "variables:\n"                                                                                 \
    "- {name: x5, type: real, min: 0, max: 0.5}\n"                                                 \
    "- {name: x4, type: real, min: 0, max: 1}\n"                                                   \
    "- {name: x3, type: real, min: 0, max: 1}\n"                                                   \
    "- {name: x2, type: real, min: 0, max: 1}\n"                                                   \
    "- {name: x1, type: real, min: 0, max: 1}\n"                                                   \
    "- {name: promoter, type: categorical, values: [caesium]}\n"

START_TEST(test_builtin_matches_variables_by_name_and_label) {
    open_config(VALERO_FRACTIONS "- {name: support, type: categorical, values: [titania, silica]}",
                1);
    ck_assert_double_eq_tol(evaluate_point(1, POINT(0.1, 0.15, 0.3, 0.1, 0.35, 0, 0)).outputs[0],
                            400.893, 1e-3);
    ck_assert_double_eq_tol(evaluate_point(2, POINT(0.1, 0.15, 0.3, 0.1, 0.35, 0, 1)).outputs[0],
                            0.94 * 400.893, 1e-3);
}
END_TEST

START_TEST(test_builtin_rejects_mismatched_variables) {
    assert_contains(get_check_error(VALERO_FRACTIONS), "\"support\" is missing");
    assert_contains(get_check_error(VALERO_FRACTIONS
                                    "- {name: support, type: categorical, values: [titanium]}"),
                    "did you mean \"titania\"");
    assert_contains(get_check_error(X_TO_Y "objective: {builtin: wavy}"), "within 0 to 1");
}
END_TEST

START_TEST(test_builtin_noise_is_seeded_by_trial_number) {
    open_config("objective: {builtin: wavy, noise: 0.1}", 1);
    double first = evaluate_point(0, POINT(0.87228)).outputs[0];
    double sum = 0, squares = 0;
    constexpr size_t SAMPLE_COUNT = 2000;
    for (size_t i = 1; i <= SAMPLE_COUNT; i++) {
        Outcome outcome = evaluate_point(i, POINT(0.87228));
        ck_assert_double_eq_tol(outcome.noiseless_value, 1.48583, 1e-5);
        sum += outcome.outputs[0] - outcome.noiseless_value;
        squares += square(outcome.outputs[0] - outcome.noiseless_value);
    }
    ck_assert_double_eq_tol(sum / SAMPLE_COUNT, 0, 0.01);
    ck_assert_double_eq_tol(sqrt(squares / SAMPLE_COUNT), 0.1, 0.01);
    assert_done(evaluate_point(0, POINT(0.87228)), first);
}
END_TEST

// From NumPy implementations of the published formulas, at (0.3, -1.1, 1.7, 0.55).
static const struct {
    const char *name;
    double value, minimum_per_variable;
} FUNCTIONS[] = {
    {"sphere", 4.4925, 0},
    {"ellipsoid", 12.39, 0},
    {"elliptic", 331521.09, 0},
    {"bent-cigar", 4402500.09, 0},
    {"schwefel-1.2", 3.6425, 0},
    {"zakharov", 64.9266, 0},
    {"rosenbrock", 718.57, 0},
    {"dixon-price", 156.2781, 0},
    {"rastrigin", 52.0932351067, 0},
    {"ackley", 5.71131883221, 0},
    {"griewank", 0.637058355376, 0},
    {"levy", 1.99969841968, 0},
    {"styblinski-tang", -27.357096875, -39.1661657038},
};

static const Builtin *create_instance(const char *name, BuiltinParameters parameters,
                                      Arena *arena) {
    const Builtin *builtin;
    ck_assert_int_eq(builtin_find(name, &builtin, nullptr), GASURR_OK);
    ck_assert_int_eq(builtin_instantiate(&builtin, parameters, arena, nullptr), GASURR_OK);
    return builtin;
}

static double evaluate_at(const Builtin *builtin, const double *x) {
    double value;
    builtin_evaluate(builtin, x, &value);
    return value;
}

START_TEST(test_function_matches_published_formula) {
    SCRATCH(arena);
    const Builtin *builtin =
        create_instance(FUNCTIONS[_i].name, (BuiltinParameters){.dimension = 4}, &arena);
    ck_assert_double_eq_tol(evaluate_at(builtin, POINT(0.3, -1.1, 1.7, 0.55)), FUNCTIONS[_i].value,
                            1e-8);
    ck_assert_double_eq_tol(builtin->optimum, 4 * FUNCTIONS[_i].minimum_per_variable, 1e-9);
}
END_TEST

// A sphere's gradient at the origin gives its minimiser, as a fraction of the range.
static void locate_minimizer(const Builtin *sphere, double *fractions) {
    for (size_t i = 0; i < sphere->problem.variable_count; i++) {
        double x[4] = {};
        double at_origin = evaluate_at(sphere, x);
        x[i] = 1;
        fractions[i] = ((1 + at_origin - evaluate_at(sphere, x)) / 2 + 5.12) / 10.24;
    }
}

START_TEST(test_instance_attains_its_optimum_at_the_shift) {
    SCRATCH(arena);
    BuiltinParameters parameters = {4, .instance = (size_t)_i + 1};
    double x[4] = {};
    locate_minimizer(create_instance("sphere", parameters, &arena), x);
    const Builtin *builtin = create_instance(FUNCTIONS[_i].name, parameters, &arena);
    for (size_t i = 0; i < 4; i++) {
        const gasurr_variable *variable = &builtin->problem.variables[i];
        ck_assert(x[i] >= 0.1 && x[i] <= 0.9 && x[i] != 0.5);
        x[i] = variable->min + x[i] * (variable->max - variable->min);
    }
    ck_assert_double_eq_tol(evaluate_at(builtin, x), builtin->optimum, 1e-9);

    parameters.mixed = true;
    const Builtin *mixed = create_instance(FUNCTIONS[_i].name, parameters, &arena);
    ck_assert(mixed->problem.variables[2].type == GASURR_CATEGORICAL &&
              mixed->problem.variables[3].type == GASURR_INTEGER);
    double best = INFINITY;
    for (size_t label = 0; label < 5; label++) {
        for (size_t level = 0; level <= 10; level++) {
            best = fmin(best, evaluate_at(mixed, POINT(x[0], x[1], label, level)));
        }
    }
    ck_assert_double_eq_tol(best, builtin->optimum, 1e-9);
}
END_TEST

// The Hessian of the ellipsoid has the eigenvalues 2, 4 and 6 under any rotation.
START_TEST(test_instance_rotation_preserves_eigenvalues) {
    SCRATCH(arena);
    const Builtin *builtin =
        create_instance("ellipsoid", (BuiltinParameters){3, .instance = (size_t)_i}, &arena);
    double trace = 0, squares = 0, off_diagonal = 0;
    for (size_t i = 0; i < 3; i++) {
        for (size_t j = 0; j < 3; j++) {
            double first[3] = {}, second[3] = {}, both[3] = {};
            first[i] = second[j] = both[i] = 1;
            both[j] += 1;
            double entry = evaluate_at(builtin, both) - evaluate_at(builtin, first) -
                           evaluate_at(builtin, second) + evaluate_at(builtin, POINT(0, 0, 0));
            *(i == j ? &trace : &off_diagonal) += i == j ? entry : fabs(entry);
            squares += square(entry);
        }
    }
    ck_assert_double_eq_tol(trace, 12, 1e-9);
    ck_assert_double_eq_tol(squares, 56, 1e-9);
    ck_assert((off_diagonal > 0.1) == (_i > 0));
}
END_TEST

START_TEST(test_scalable_builtin_is_an_objective) {
    open_config("objective: {builtin: rosenbrock, dimension: 2}", 1);
    assert_done(evaluate_point(1, POINT(-1, 2)), 104);
}
END_TEST

void add_tests(TCase *tests) {
    use_fixture(tests);
    tcase_add_loop_test(tests, test_builtin_optimum_is_feasible_and_beats_samples, 0,
                        COUNT_OF(OPTIMA));
    tcase_add_loop_test(tests, test_function_matches_published_formula, 0, COUNT_OF(FUNCTIONS));
    tcase_add_loop_test(tests, test_instance_attains_its_optimum_at_the_shift, 0,
                        COUNT_OF(FUNCTIONS));
    tcase_add_loop_test(tests, test_instance_rotation_preserves_eigenvalues, 0, 5);
    tcase_add_test(tests, test_scalable_builtin_is_an_objective);
    tcase_add_test(tests, test_builtin_matches_variables_by_name_and_label);
    tcase_add_test(tests, test_builtin_rejects_mismatched_variables);
    tcase_add_test(tests, test_builtin_noise_is_seeded_by_trial_number);
}
