// Each operator's distribution against its definition.
#include "ga/crossover.h"
#include "ga/operators.h"
#include "support/optimizer_fixture.h"
#include "support/space_fixture.h"

#include <gsl/gsl_cdf.h>
#include <string.h>

constexpr size_t SAMPLE_COUNT = 20'000;
constexpr double TOLERANCE = 0.015; // of a frequency: over four standard errors
constexpr size_t GENE_COUNT = 4;

#define OPTIONS(...)                                                                               \
    {                                                                                              \
        (gasurr_option[]) {                                                                        \
            __VA_ARGS__, {}                                                                        \
        }                                                                                          \
    }
typedef struct {
    const gasurr_option *items;
} OptionList;

static GaOperators read_operators(OptionList list) {
    Options options = {.items = list.items};
    while (list.items[options.count].name) {
        options.count++;
    }
    return ga_read_operators(&options);
}

static const struct {
    OptionList options;
    double probabilities[4];
} SELECTION_CASES[] = {
    {OPTIONS({"selection", "tournament"}), {7 / 16.0, 5 / 16.0, 3 / 16.0, 1 / 16.0}},
    {OPTIONS({"tournament_size", "3"}), {37 / 64.0, 19 / 64.0, 7 / 64.0, 1 / 64.0}},
    {OPTIONS({"tournament_size", "1"}), {0.25, 0.25, 0.25, 0.25}},
    {OPTIONS({"selection", "rank"}), {0.4, 0.3, 0.2, 0.1}},
    {OPTIONS({"selection", "truncation"}), {0.5, 0.5, 0, 0}},
    {OPTIONS({"selection", "uniform"}), {0.25, 0.25, 0.25, 0.25}},
};

START_TEST(test_selection_probabilities) {
    GaOperators operators = read_operators(SELECTION_CASES[_i].options);
    Random random = {1};
    double frequencies[4] = {};
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        frequencies[ga_select_parent(&operators, 4, &random)] += 1.0 / SAMPLE_COUNT;
    }
    for (size_t i = 0; i < 4; i++) {
        assert_near(frequencies[i], SELECTION_CASES[_i].probabilities[i], TOLERANCE);
    }
}

// The parents are 0.45 and 0.55. Half the children keep the first one's gene.
static double compute_sbx_cdf(double x, double index) {
    double spread = fabs(x - 0.5) / 0.05;
    double mass = spread <= 1 ? pow(spread, index + 1) / 2 : 1 - pow(spread, -index - 1) / 2;
    return ((x >= 0.45) + 0.5 + copysign(mass, x - 0.5) / 2) / 2;
}

static double compute_uniform_cdf(double x, double width) {
    return gsl_cdf_flat_P(x, 0.5 - width / 2, 0.5 + width / 2);
}

static double compute_gaussian_cdf(double x, double sd) {
    return gsl_cdf_gaussian_P(x - 0.5, sd);
}

static double compute_polynomial_cdf(double x, double index) {
    double tail = pow(1 - fabs(x - 0.5), index + 1) / 2;
    return x < 0.5 ? tail : 1 - tail;
}

static double compute_multiscale_cdf(double x, double min_sd) {
    double sum = 0;
    for (int i = 0; i < 100; i++) {
        sum += compute_gaussian_cdf(x, min_sd * pow(0.5 / min_sd, (i + 0.5) / 100));
    }
    return sum / 100;
}

static const struct {
    OptionList options;
    double (*compute_cdf)(double x, double parameter);
    double parameter;
} REAL_CASES[] = {
    {OPTIONS({"crossover", "sbx"}), compute_sbx_cdf, 3},
    {OPTIONS({"crossover", "sbx"}, {"sbx_index", "1"}), compute_sbx_cdf, 1},
    {OPTIONS({"crossover", "blend"}), compute_uniform_cdf, 0.2},
    {OPTIONS({"crossover", "blend"}, {"blend_alpha", "0"}), compute_uniform_cdf, 0.1},
    {OPTIONS({"crossover", "sbx"}, {"real_crossover", "arithmetic"}), compute_uniform_cdf, 0.1},
    {OPTIONS({"mutation", "multiscale"}), compute_multiscale_cdf, 0.003},
    {OPTIONS({"mutation", "uniform"}), compute_uniform_cdf, 1},
    {OPTIONS({"mutation", "gaussian"}), compute_gaussian_cdf, 0.1},
    {OPTIONS({"mutation", "gaussian"}, {"mutation_sd", "0.02"}), compute_gaussian_cdf, 0.02},
    {OPTIONS({"mutation", "polynomial"}), compute_polynomial_cdf, 20},
    {OPTIONS({"mutation", "polynomial"}, {"polynomial_index", "5"}), compute_polynomial_cdf, 5},
};

START_TEST(test_real_gene_has_distribution_of_definition) {
    CONFIG(config);
    load_space(&config, REAL("a", ""));
    const Variable *variable = config.space.variables;
    GaOperators operators = read_operators(REAL_CASES[_i].options);
    bool is_mutation = strcmp(REAL_CASES[_i].options.items[0].name, "mutation") == 0;
    Random random = {2};
    double frequencies[100] = {};
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        CrossoverDraw draw = ga_draw_crossover(&operators, 1, &random);
        double x = is_mutation ? ga_mutate_gene(&operators, variable, 0.5, &random)
                               : ga_cross_gene(&operators, &draw, variable, 0, 0.45, 0.55, &random);
        frequencies[(size_t)(x * 99)] += 1.0 / SAMPLE_COUNT;
    }
    double cumulative = 0;
    for (int i = 1; i < 99; i++) {
        cumulative += frequencies[i - 1];
        assert_near(cumulative, REAL_CASES[_i].compute_cdf(i / 99.0, REAL_CASES[_i].parameter),
                    TOLERANCE);
    }
}

// One variable of each type, of which the last three have five levels.
#define MIXED_SPACE                                                                                \
    REAL("a", "")                                                                                  \
    INTEGER("b", "4")                                                                              \
    "- {name: c, type: ordinal, values: [0, 1, 2, 3, 4]}\n"                                        \
    "- {name: d, type: categorical, values: [p, q, r, s, t]}\n"

static const struct {
    OptionList options;
    size_t variable;
    double probabilities[5];
} LEVEL_CASES[] = {
    {OPTIONS({"integer_mutation", "creep"}), 1, {0, 0.5, 0, 0.5, 0}},
    {OPTIONS({"ordinal_mutation", "uniform"}), 2, {0.2, 0.2, 0.2, 0.2, 0.2}},
    {OPTIONS({"mutation", "gaussian"}, {"mutation_sd", "0.001"}), 2, {0, 0.5, 0, 0.5, 0}},
    {OPTIONS({"mutation", "uniform"}), 3, {0.25, 0.25, 0, 0.25, 0.25}},
    {OPTIONS({"categorical_mutation", "flip"}), 3, {0.25, 0.25, 0, 0.25, 0.25}},
    {OPTIONS({"categorical_mutation", "uniform"}), 3, {0.2, 0.2, 0.2, 0.2, 0.2}},
};

START_TEST(test_mutation_of_middle_level) {
    CONFIG(config);
    load_space(&config, MIXED_SPACE);
    GaOperators operators = read_operators(LEVEL_CASES[_i].options);
    const Variable *variable = &config.space.variables[LEVEL_CASES[_i].variable];
    Random random = {3};
    double frequencies[5] = {};
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        frequencies[(size_t)ga_mutate_gene(&operators, variable, 2, &random)] += 1.0 / SAMPLE_COUNT;
    }
    for (size_t i = 0; i < 5; i++) {
        assert_near(frequencies[i], LEVEL_CASES[_i].probabilities[i], TOLERANCE);
    }
}

// Indexed by the bit mask of the genes that come from the second parent.
static const struct {
    OptionList options;
    double weights[1 << GENE_COUNT], total_weight;
} MASK_CASES[] = {
    {OPTIONS({"crossover", "one_point"}), {[0b1110] = 1, [0b1100] = 1, [0b1000] = 1}, 3},
    {OPTIONS({"crossover", "two_point"}), {[0b0010] = 1, [0b0110] = 1, [0b0100] = 1}, 3},
    {OPTIONS({"crossover", "uniform"}), {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, 16},
};

START_TEST(test_discrete_crossover_masks) {
    CONFIG(config);
    load_space(&config, MIXED_SPACE);
    GaOperators operators = read_operators(MASK_CASES[_i].options);
    Random random = {4};
    double frequencies[1 << GENE_COUNT] = {};
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        CrossoverDraw draw = ga_draw_crossover(&operators, GENE_COUNT, &random);
        size_t mask = 0;
        for (size_t v = 0; v < GENE_COUNT; v++) {
            mask |= (size_t)ga_cross_gene(&operators, &draw, &config.space.variables[v], v, 0, 1,
                                          &random)
                    << v;
        }
        frequencies[mask] += 1.0 / SAMPLE_COUNT;
    }
    for (size_t i = 0; i < COUNT_OF(frequencies); i++) {
        assert_near(frequencies[i], MASK_CASES[_i].weights[i] / MASK_CASES[_i].total_weight,
                    TOLERANCE);
    }
}

// Of the two parents, half the pairs differ. By default, one of four genes is forced to mutate in
// a child of one parent.
static const struct {
    OptionList options;
    size_t parent_count;
    double probabilities[GENE_COUNT]; // that the gene is that of neither parent
} RATE_CASES[] = {
    {OPTIONS({"crossover_rate", "0"}), 1, {7 / 16.0, 7 / 16.0, 7 / 16.0, 7 / 16.0}},
    {OPTIONS({"mutation_rate", "0"}, {"crossover_rate", "0"}), 2, {0, 0, 0, 0}},
    {OPTIONS({"mutation_rate", "0.2"}), 1, {0.2, 0.2, 0.2, 0.2}},
    {OPTIONS({"mutation_rate", "1"}, {"real_mutation_rate", "0"},
             {"categorical_mutation_rate", "0.5"}),
     1,
     {0, 1, 1, 0.5}},
    {OPTIONS({"mutation_rate", "0"}, {"crossover_rate", "0.7"}, {"selection", "uniform"},
             {"crossover", "uniform"}, {"real_crossover", "blend"}),
     2,
     {0.35, 0, 0, 0}},
};

START_TEST(test_rates_are_probabilities) {
    CONFIG(config);
    load_space(&config, MIXED_SPACE);
    GaOperators operators = read_operators(RATE_CASES[_i].options);
    const double pair[] = {0.5, 2, 2, 2, 0.6, 4, 4, 4};
    double child[GENE_COUNT], frequencies[GENE_COUNT] = {};
    size_t parent_count = RATE_CASES[_i].parent_count;
    Random random = {5};
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        ga_create_offspring(&operators, &config.space, pair, parent_count, &random, child);
        for (size_t v = 0; v < GENE_COUNT; v++) {
            bool is_new =
                child[v] != pair[v] && child[v] != pair[(parent_count - 1) * GENE_COUNT + v];
            frequencies[v] += (double)is_new / SAMPLE_COUNT;
        }
    }
    for (size_t v = 0; v < GENE_COUNT; v++) {
        assert_near(frequencies[v], RATE_CASES[_i].probabilities[v], TOLERANCE);
    }
}

static const char *const STRATEGY_NAMES[] = {"ga", "individual", "generation", "auto", "bayes"};

START_TEST(test_operators_change_search_of_strategy) {
    double last_values[2];
    for (size_t count = 0; count < 2; count++) {
        gasurr_strategy strategy = {.name = STRATEGY_NAMES[_i],
                                    .initial = 6,
                                    .option_count = count,
                                    .options = &(gasurr_option){"crossover", "blend"}};
        gasurr_optimizer *optimizer =
            create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){.strategy = strategy});
        run_evaluations(optimizer, sphere, 12);
        last_values[count] = gasurr_trial_at(optimizer, 11)->x[0];
        gasurr_free(optimizer);
    }
    ck_assert_double_ne(last_values[0], last_values[1]);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_selection_probabilities, 0, COUNT_OF(SELECTION_CASES));
    tcase_add_loop_test(tests, test_real_gene_has_distribution_of_definition, 0,
                        COUNT_OF(REAL_CASES));
    tcase_add_loop_test(tests, test_mutation_of_middle_level, 0, COUNT_OF(LEVEL_CASES));
    tcase_add_loop_test(tests, test_discrete_crossover_masks, 0, COUNT_OF(MASK_CASES));
    tcase_add_loop_test(tests, test_rates_are_probabilities, 0, COUNT_OF(RATE_CASES));
    tcase_add_loop_test(tests, test_operators_change_search_of_strategy, 0,
                        COUNT_OF(STRATEGY_NAMES));
}
