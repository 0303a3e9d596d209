// Permutations: their codes, their text, the GA's operators and the GP's distances.
#include "ga/permutation_operators.h"
#include "support/assertions.h"
#include "support/space_fixture.h"
#include "surrogate/gp/permutation_kernel.h"
#include "surrogate/gp/posterior.h"

#include <string.h>

static const char *const LETTERS[] = {"a", "b", "c", "d", "e"};
static const LabelList FIVE_LETTERS = {COUNT_OF(LETTERS), LETTERS};

static double parse_letters(const char *text) {
    double code;
    assert_ok(permutation_parse(FIVE_LETTERS, text, &code, nullptr));
    return code;
}

START_TEST(test_short_code_is_lexicographic_rank) {
    ck_assert_double_eq(parse_letters("a b c d e"), 0);
    ck_assert_double_eq(parse_letters("a,b, c; e\td"), 1);
    ck_assert_double_eq(parse_letters("b a c d e"), 24);
    ck_assert_str_eq(permutation_format(FIVE_LETTERS, 119), "e d c b a");
    gasurr_variable variable = {.count = 5, .labels = LETTERS};
    ck_assert_str_eq(gasurr_permutation_format(&variable, 24), "b a c d e");
    ck_assert_str_eq(gasurr_permutation_format(&variable, 120), "");
    size_t order[5];
    ck_assert_int_eq(gasurr_permutation_decode(5, 120, order, nullptr), GASURR_INVALID);
    ck_assert_int_eq(gasurr_permutation_decode(5, 0.5, order, nullptr), GASURR_INVALID);
    ck_assert_int_eq(gasurr_permutation_encode(2, (size_t[]){1, 1}, &(double){}, nullptr),
                     GASURR_INVALID);
}

START_TEST(test_code_round_trips_for_every_item_count) {
    Random random = random_create_stream(1, 0);
    for (size_t count = 1; count <= GASURR_MAX_PERMUTATION_ITEMS; count++) {
        size_t order[GASURR_MAX_PERMUTATION_ITEMS], decoded[GASURR_MAX_PERMUTATION_ITEMS];
        double code;
        random_permutation(&random, count, order);
        assert_ok(gasurr_permutation_encode(count, order, &code, nullptr));
        assert_ok(gasurr_permutation_decode(count, code, decoded, nullptr));
        ck_assert_mem_eq(order, decoded, count * sizeof *order);
    }
}

START_TEST(test_only_retained_code_survives_eviction) {
    constexpr size_t COUNT = 20;
    Permutation kept = permutation_decode(COUNT, 0), other = permutation_decode(COUNT, 1);
    double kept_code = permutation_encode(&kept), other_code = permutation_encode(&other);
    assert_ok(permutation_retain(COUNT, kept_code, nullptr));
    for (size_t seed = 2; seed < 140'000; seed++) {
        Permutation candidate = permutation_decode(COUNT, (double)seed);
        permutation_encode(&candidate);
    }
    size_t order[COUNT];
    Permutation decoded = permutation_decode(COUNT, kept_code);
    ck_assert_mem_eq(decoded.items, kept.items, COUNT);
    ck_assert_int_eq(gasurr_permutation_decode(COUNT, other_code, order, nullptr), GASURR_INVALID);
}

START_TEST(test_separator_is_in_no_label) {
    LabelList labels = {3, (const char *[]){"a b", "a", "b,"}};
    double code;
    ck_assert_str_eq(permutation_format(labels, 5), "b,; a; a b");
    assert_ok(permutation_parse(labels, " b, ;a>a b ", &code, nullptr));
    ck_assert_double_eq(code, 5);
}

// Of five items: every pair of positions, less the adjacent moves that coincide in insertion.
START_TEST(test_mutation_reaches_its_neighborhood) {
    static const struct {
        size_t neighbor_count;
        const char *member;
    } cases[] = {[PERMUTATION_MUTATION_INVERSION] = {10, "d c b a e"},
                 [PERMUTATION_MUTATION_INSERTION] = {16, "b c d a e"},
                 [PERMUTATION_MUTATION_SWAP] = {10, "d b c a e"}};
    Random random = random_create_stream(1, 0);
    bool is_reached[120] = {};
    size_t count = 0;
    for (size_t i = 0; i < 1000; i++) {
        size_t code = (size_t)ga_mutate_permutation(_i, 5, 0, &random);
        count += !is_reached[code];
        is_reached[code] = true;
    }
    ck_assert_uint_eq(count, cases[_i].neighbor_count);
    ck_assert(!is_reached[0] && is_reached[(size_t)parse_letters(cases[_i].member)]);
}

// Both children keep the segment "b c" of the first parent.
START_TEST(test_crossover_fills_in_order_of_second_parent) {
    static const char *const children[] = {[PERMUTATION_CROSSOVER_ORDER] = "d b c a e",
                                           [PERMUTATION_CROSSOVER_LINEAR_ORDER] = "e b c d a"};
    Random random = random_create_stream(1, 0);
    bool is_reached[120] = {};
    for (size_t i = 0; i < 500; i++) {
        double code = ga_cross_permutations(_i, 5, 0, parse_letters("e c d a b"), &random);
        Permutation child = permutation_decode(5, code);
        ck_assert_double_eq(permutation_encode(&child), code);
        is_reached[(size_t)code] = true;
    }
    ck_assert(is_reached[(size_t)parse_letters(children[_i])]);
}

#define MIXED_SPACE                                                                                \
    "- {name: p, type: permutation, values: [a, b, c, d, e], when: {x: {min: 0.3}}}\n"             \
    "- {name: q, type: permutation, values: [a, b]}\n" REAL("x", "")

START_TEST(test_distances_match_definitions) {
    CONFIG(config);
    SCRATCH(scratch);
    load_space(&config, MIXED_SPACE);
    FeatureEncoding encoding;
    assert_ok(encoding_init(&encoding, &config.space, &scratch, nullptr));
    double rows[2][15], x[3], distances[DISTANCE_COUNT][DISTANCE_BLOCK_SIZE];
    const double points[] = {0, 0, 1, parse_letters("c b a e d"), 1, 1};
    encoding_encode_points(&encoding, &config.space, 2, points, (double *)rows);
    permutation_kernel_compute_distances(5, &rows[0][1], &rows[1][1], 1, 1, distances);
    const double expected[] = {[DISTANCE_CYCLE] = 0,
                               [DISTANCE_FOOTRULE] = 0.6,
                               [DISTANCE_PATH] = 0.25,
                               [DISTANCE_DIRECTED_PATH] = 1,
                               [DISTANCE_HAMMING] = 0.8};
    for (size_t k = 0; k < DISTANCE_COUNT; k++) {
        assert_near(distances[k][0], expected[k], 1e-15);
    }
    ck_assert(encoding_decode_point(&encoding, &config.space, rows[1], x));
    ck_assert_mem_eq(x, &points[3], sizeof x);
}

static GpHyperparameters theta;
static GpPosterior posterior;

static double compute_log_likelihood(const double *) {
    ck_assert(gp_posterior_factorize(&posterior));
    return gp_compute_log_likelihood(&posterior);
}

START_TEST(test_likelihood_gradient_matches_finite_differences) {
    constexpr size_t COUNT = DISTANCE_BLOCK_SIZE + 3;
    CONFIG(config);
    SCRATCH(scratch);
    load_space(&config, MIXED_SPACE);
    FeatureEncoding encoding;
    assert_ok(encoding_init(&encoding, &config.space, &scratch, nullptr));
    Random random = random_create_stream(1, 0);
    double rows[COUNT * 15], y[COUNT], x[3], gradient[32];
    for (size_t i = 0; i < COUNT; i++) {
        space_sample(&config.space, &random, x);
        encoding_encode_points(&encoding, &config.space, 1, x, &rows[i * 15]);
        y[i] = random_normal(&random);
    }
    assert_ok(
        gp_init_hyperparameters(&theta, &(FitOptions){.encoding = &encoding}, &scratch, nullptr));
    assert_ok(gp_posterior_init(&posterior, &theta, &(Dataset){COUNT, rows, .y = y}, 0, &scratch,
                                nullptr));
    theta.values[TERM_NOISE] = log(0.5 / theta.prior_median[TERM_NOISE]);
    ck_assert(gp_posterior_factorize(&posterior));
    gp_compute_likelihood_gradient(&posterior, gradient);
    assert_gradient(compute_log_likelihood, (size_t)(theta.view.input_warps - theta.values),
                    theta.values, gradient);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, test_short_code_is_lexicographic_rank);
    tcase_add_test(tests, test_code_round_trips_for_every_item_count);
    tcase_add_test(tests, test_only_retained_code_survives_eviction);
    tcase_add_test(tests, test_separator_is_in_no_label);
    tcase_add_loop_test(tests, test_mutation_reaches_its_neighborhood, 0,
                        PERMUTATION_MUTATION_MIXED);
    tcase_add_loop_test(tests, test_crossover_fills_in_order_of_second_parent, 0, 2);
    tcase_add_test(tests, test_distances_match_definitions);
    tcase_add_test(tests, test_likelihood_gradient_matches_finite_differences);
}
