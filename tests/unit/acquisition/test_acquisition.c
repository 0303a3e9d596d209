// The acquisition functions, and the penalised, constrained acquisition that is built on them.
#include "support/search_fixture.h"

static const char *const NAMES[] = {"mean", "pi", "ei", "ucb"};

// For a standard normal value with mean z and an incumbent of 0: SciPy's log_ndtr(z), and the
// logarithm of the expected improvement by quadrature.
static const struct {
    double z, log_pi, log_ei;
} REFERENCE_VALUES[] = {
    {1.5, -0.069143455612234, 0.42481455676226}, {0, -0.69314718055995, -0.91893853320467},
    {-3, -6.6077262215104, -7.869686059603},     {-24, -292.09872100321, -295.2802232348},
    {-26, -342.17850892993, -345.43954672232},   {-40, -804.60844201375, -808.29856835662},
    {-1000, -500007.82669481, -500014.73445209},
};

// Check runs each test in a process of its own.
static AnalyticAcquisition acquisition;
static const AcquisitionFunction *function;

static void select_acquisition(const char *name) {
    const gasurr_option options[] = {{"acquisition", name}, {"kappa", "3"}};
    assert_ok(analytic_acquisition_init(&acquisition, &(Options){2, .items = options}, nullptr));
}

static double compute_score(const char *name, double mean, double sd) {
    select_acquisition(name);
    return analytic_acquisition_evaluate(&acquisition, mean, sd, 5).value;
}

START_TEST(test_acquisition_matches_reference_values) {
    double mean = 5 + 2 * REFERENCE_VALUES[_i].z;
    assert_near(compute_score("pi", mean, 2), REFERENCE_VALUES[_i].log_pi, 1e-10);
    assert_near(compute_score("ei", mean, 2), REFERENCE_VALUES[_i].log_ei + M_LN2, 1e-10);
    assert_near(compute_score("ucb", mean, 2), mean + 6, 1e-10);
    assert_near(compute_score("mean", mean, 2), mean, 1e-10);
}

static double evaluate_acquisition(const double *prediction) {
    return analytic_acquisition_evaluate(&acquisition, prediction[0], prediction[1], 0).value;
}

START_TEST(test_acquisition_gradient_matches_finite_differences) {
    select_acquisition(NAMES[_i]);
    for (size_t i = 0; i < COUNT_OF(REFERENCE_VALUES); i++) {
        double prediction[] = {0.7 * REFERENCE_VALUES[i].z, 0.7};
        AcquisitionValue score =
            analytic_acquisition_evaluate(&acquisition, prediction[0], prediction[1], 0);
        assert_gradient(evaluate_acquisition, 2, prediction, (double[]){score.d_mean, score.d_sd});
    }
}

// Fourteen noisy trials, some of them failed, with a two-sided output constraint or a second
// objective.
static gasurr_optimizer *create_history(const char *acquisition_name, bool has_two_objectives) {
    const gasurr_output outputs[] = {
        {.name = "gain", .goal = GASURR_MAXIMIZE},
        {.name = "load",
         .goal = has_two_objectives ? GASURR_MINIMIZE : GASURR_RECORD,
         .has_min = true,
         .has_max = true,
         .min = -0.2,
         .max = 0.8},
    };
    gasurr_problem problem = {
        .variable_count = 2, .variables = UNIT_SQUARE, .output_count = 2, .outputs = outputs};
    gasurr_optimizer *optimizer = create_optimizer(
        &problem,
        (gasurr_settings){.strategy = {.name = "bayes", .acquisition = acquisition_name}});
    Random random = random_create_stream(1, 0);
    for (size_t i = 0; i < 14; i++) {
        double x[] = {random_uniform(&random), random_uniform(&random)};
        double noise = 0.1 * random_normal(&random);
        double values[] = {sin(5 * x[0]) + x[1] + noise, x[0] + cos(6 * x[1]) + noise};
        add_result(optimizer, x, x[0] > 0.8 ? nullptr : values);
    }
    return optimizer;
}

static double evaluate_wrapped_acquisition(const double *row) {
    double value;
    acquisition_evaluate(function, 1, row, &value, nullptr);
    return value;
}

START_TEST(test_wrapped_acquisition_gradient_matches_finite_differences) {
    SCRATCH(scratch);
    gasurr_optimizer *optimizer =
        create_history(NAMES[_i % COUNT_OF(NAMES)], _i >= (int)COUNT_OF(NAMES));
    ProposalContext proposal = begin_proposal(optimizer, 1, &scratch);
    AcquisitionContext context;
    assert_ok(acquisition_context_init(&context, &proposal.search, proposal.parameters.models, true,
                                       nullptr));
    ck_assert_uint_eq(context.models.constraint_count, 2);
    AcquisitionSpec spec = context.spec;
    spec.sd_scale = 0.7;
    spec.boundary_penalty = 0.5;
    spec.center = optimizer->history.trials[0];
    spec.radius = 0.4;
    spec.penalizers = &(LocalPenalizers){
        .count = 1, .items = &(struct LocalPenalizer){(double[]){0.5, 0.5}, 0.4}};
    assert_ok(acquisition_build(&spec, &function, nullptr));
    for (size_t i = 0; i < 12; i++) {
        double x[2], gradient[2] = {}, value;
        space_sample(&optimizer->space, &proposal.search.random, x);
        acquisition_evaluate(function, 1, x, &value, gradient);
        assert_near(value, evaluate_wrapped_acquisition(x), 1e-6);
        assert_gradient(evaluate_wrapped_acquisition, 2, x, gradient);
    }
    acquisition_context_free(&context);
    gasurr_free(optimizer);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_acquisition_matches_reference_values, 0,
                        COUNT_OF(REFERENCE_VALUES));
    tcase_add_loop_test(tests, test_acquisition_gradient_matches_finite_differences, 0,
                        COUNT_OF(NAMES));
    tcase_add_loop_test(tests, test_wrapped_acquisition_gradient_matches_finite_differences, 0,
                        2 * COUNT_OF(NAMES));
}
