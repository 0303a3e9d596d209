// The acquisition optimiser on functions whose maximum is known.
#include "acquisition/optimize/optimize.h"
#include "model/output_model.h"
#include "support/assertions.h"
#include "support/space_fixture.h"

// A Gaussian bump: height * exp(-squared distance / width).
typedef struct {
    double center[3], height, width;
} Bump;

// Check runs each test in a process of its own.
static FeatureEncoding encoding;
static double best_x[3];

// The sum of two bumps, plus 0.1 for the category with index 2.
static void evaluate_bumps(const AcquisitionFunction *self, size_t count, const double *rows,
                           double *values, double *gradient) {
    const Bump *bumps = self->data;
    size_t numeric_count = encoding.numeric_feature_count;
    for (size_t i = 0; i < count; i++) {
        const double *row = &rows[i * encoding.feature_count];
        values[i] = encoding.feature_count > numeric_count && row[numeric_count] == 2 ? 0.1 : 0;
        for (const Bump *bump = bumps; bump < bumps + 2 && bump->width > 0; bump++) {
            double distance2 = encoding_compute_numeric_distance2(&encoding, row, bump->center);
            double value = bump->height * exp(-distance2 / bump->width);
            values[i] += value;
            for (size_t c = 0; gradient && c < numeric_count; c++) {
                gradient[c] -= value * 2 * (row[c] - bump->center[c]) / bump->width;
            }
        }
    }
}

static bool is_valid(const void *space, const double *x) {
    return space_is_valid_point(space, x);
}

static bool reject_point(const void *, const double *) {
    return false;
}

static double maximize(const char *variables, Bump first, Bump second, uint64_t seed,
                       bool (*is_admissible)(const void *, const double *)) {
    SCRATCH(scratch);
    CONFIG(config);
    load_space(&config, variables);
    assert_ok(encoding_init(&encoding, &config.space, &scratch, nullptr));
    Random random = random_create_stream(seed, 0);
    AcquisitionProblem problem = {
        .space = &config.space,
        .encoding = &encoding,
        .random = &random,
        .function = &(AcquisitionFunction){evaluate_bumps, .data = (Bump[]){first, second}},
        .is_differentiable = true,
        .is_admissible = is_admissible,
        .user = &config.space,
        .row_buffer = NEW(&scratch, double, (MAX_BATCH_ROWS * encoding.feature_count))};
    double parent[3];
    space_sample(&config.space, &random, parent);
    AcquisitionOptimizerOptions options = {.population = 32, .parent_count = 1, .parents = parent};
    Candidate best = {.x = best_x};
    assert_ok(acquisition_optimize(&problem, &options, &best, nullptr));
    return best.score;
}

static void assert_best(double a, double b, double c, double tolerance) {
    assert_near(best_x[0], a, tolerance);
    assert_near(best_x[1], b, tolerance);
    assert_near(best_x[2], c, tolerance);
}

START_TEST(test_optimizer_finds_higher_of_two_modes) {
    maximize(THREE(""), (Bump){{0.2, 0.2, 0.2}, 1, 0.05}, (Bump){{0.8, 0.7, 0.9}, 2, 0.05}, _i,
             is_valid);
    assert_best(0.8, 0.7, 0.9, 0.005);
}

START_TEST(test_optimizer_finds_bound_level_and_category) {
    maximize(REAL("a", "")
                 INTEGER("b", "10") "- {name: c, type: categorical, values: [p, q, r, s]}",
             (Bump){{1.2, 0.72}, 1, 1}, (Bump){}, _i, is_valid);
    assert_best(1, 7, 2, 1e-9);
}

// The maximum is the projection of the centre onto the simplex.
START_TEST(test_optimizer_respects_mixture) {
    maximize(THREE("") CONSTRAINTS "- mixture: {of: [a, b, c], total: 1}",
             (Bump){{0.7, 0.5, 0.4}, 100, 1}, (Bump){}, _i, is_valid);
    assert_best(0.5, 0.3, 0.2, 0.005);
}

START_TEST(test_optimizer_follows_input_constraint) {
    maximize(THREE("") CONSTRAINTS "- a + b <= 1", (Bump){{0.9, 0.7, 0.5}, 100, 1}, (Bump){}, _i,
             is_valid);
    assert_best(0.6, 0.4, 0.5, 0.005);
}

START_TEST(test_optimizer_reports_no_admissible_point) {
    ck_assert(maximize(THREE(""), (Bump){{}, 1, 1}, (Bump){}, 0, reject_point) == -INFINITY);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_optimizer_finds_higher_of_two_modes, 0, 5);
    tcase_add_loop_test(tests, test_optimizer_finds_bound_level_and_category, 0, 5);
    tcase_add_loop_test(tests, test_optimizer_respects_mixture, 0, 5);
    tcase_add_loop_test(tests, test_optimizer_follows_input_constraint, 0, 5);
    tcase_add_test(tests, test_optimizer_reports_no_admissible_point);
}
