// The initial design's balance of levels and of pairs of levels, and its spread over descriptors.
#include "base/random.h"
#include "support/optimizer_fixture.h"

#include <stdio.h>

constexpr size_t LABEL_COUNT = 200;

static gasurr_variable make_categorical(const char *name, size_t count) {
    static char texts[LABEL_COUNT][8];
    static const char *labels[LABEL_COUNT];
    for (size_t i = 0; i < count; i++) {
        snprintf(texts[i], sizeof texts[i], "L%u", (unsigned char)i);
        labels[i] = texts[i];
    }
    return (gasurr_variable){
        .name = name, .type = GASURR_CATEGORICAL, .count = count, .labels = labels};
}

static gasurr_optimizer *create_study(gasurr_problem problem, int seed) {
    problem.output_count = 1;
    problem.outputs = &COST;
    return create_optimizer(&problem,
                            (gasurr_settings){.seed = seed, .source = GASURR_SOURCE_MANUAL});
}

static void ask_points(gasurr_optimizer *optimizer, size_t count) {
    const gasurr_trial *trials[96];
    size_t opened_count;
    assert_ok(gasurr_ask_batch(optimizer, count, trials, &opened_count, nullptr));
    ck_assert_uint_eq(opened_count, count);
}

// Each of the `cell_count` pairs of levels occurs equally often. `u` may equal `v`.
static void assert_balanced(const gasurr_optimizer *optimizer, size_t u, size_t v,
                            size_t cell_count) {
    size_t count = gasurr_trial_count(optimizer);
    for (size_t i = 0; i < count; i++) {
        size_t match_count = 0;
        for (size_t j = 0; j < count; j++) {
            const double *a = gasurr_trial_at(optimizer, i)->x,
                         *b = gasurr_trial_at(optimizer, j)->x;
            match_count += a[u] == b[u] && a[v] == b[v];
        }
        ck_assert_uint_le(match_count, (count + cell_count - 1) / cell_count);
        ck_assert_uint_ge(match_count, count / cell_count);
    }
}

START_TEST(test_first_batch_balances_levels_and_pairs) {
    gasurr_variable variables[] = {
        make_categorical("ligand", 12),
        make_categorical("base", 4),
        {.name = "equivalents", .type = GASURR_INTEGER, .min = 1, .max = 3},
        {.name = "temperature", .min = 20, .max = 120}};
    gasurr_optimizer *optimizer =
        create_study((gasurr_problem){.variable_count = 4, .variables = variables}, _i);
    ask_points(optimizer, 12 << _i % 2);
    const size_t level_counts[] = {12, 4, 3};
    for (size_t u = 0; u < 3; u++) {
        for (size_t v = 0; v <= u; v++) {
            assert_balanced(optimizer, u, v, level_counts[u] * (u == v ? 1 : level_counts[v]));
        }
    }
    gasurr_free(optimizer);
}

START_TEST(test_successive_asks_balance_with_history_and_constraints) {
    gasurr_variable variables[] = {make_categorical("ligand", 12), UNIT_SQUARE[0], UNIT_SQUARE[1]};
    gasurr_optimizer *optimizer =
        create_study((gasurr_problem){.variable_count = 3,
                                      .variables = variables,
                                      .rule_count = 1,
                                      .rules = &(gasurr_rule){.inequality = "a + b <= 0.8"},
                                      .start_count = 1,
                                      .start = (double[]){7, 0.1, 0.1}},
                     _i);
    for (int i = 0; i < 3 * (_i % 2); i++) {
        add_result(optimizer, (double[]){i, 0.2, 0.1 * i}, (double[]){i});
    }
    while (gasurr_trial_count(optimizer) < (_i % 2 ? 12 : 24)) {
        ask_points(optimizer, _i % 2 ? 9 : 1 + _i);
        assert_balanced(optimizer, 0, 0, 12);
    }
    for (size_t id = 0; id < gasurr_trial_count(optimizer); id++) {
        ck_assert_double_le(gasurr_trial_at(optimizer, id)->x[1] +
                                gasurr_trial_at(optimizer, id)->x[2],
                            0.8 + 1e-9);
    }
    gasurr_free(optimizer);
}

START_TEST(test_conditional_variable_is_balanced_where_active) {
    gasurr_variable variables[] = {make_categorical("route", 2), make_categorical("ligand", 6),
                                   UNIT_SQUARE[0]};
    variables[1].when_count = 1;
    variables[1].when =
        &(gasurr_condition){.variable = "route", .count = 1, .values = variables[0].labels};
    gasurr_optimizer *optimizer =
        create_study((gasurr_problem){.variable_count = 3, .variables = variables}, _i);
    ask_points(optimizer, 12);
    assert_balanced(optimizer, 0, 0, 2);
    unsigned ligand_mask = 0;
    for (size_t id = 0; id < 12; id++) {
        const double *x = gasurr_trial_at(optimizer, id)->x;
        ck_assert((bool)isnan(x[1]) == (x[0] == 1));
        ligand_mask |= x[0] == 0 ? 1U << (unsigned)x[1] : 0;
    }
    ck_assert_uint_eq(ligand_mask, 0x3f);
    gasurr_free(optimizer);
}

// Ten clusters on a grid, in a random order. Random picks would cover all in 0.04% of designs.
START_TEST(test_design_covers_descriptor_clusters) {
    double descriptors[LABEL_COUNT][2];
    size_t order[LABEL_COUNT];
    Random random = random_create_stream(_i, 0);
    random_permutation(&random, LABEL_COUNT, order);
    for (size_t i = 0; i < LABEL_COUNT; i++) {
        descriptors[i][0] = (double)(order[i] % 5) + 0.1 * random_uniform(&random);
        descriptors[i][1] = (double)(order[i] % 2) + 0.05 * random_uniform(&random);
    }
    gasurr_variable ligand = make_categorical("ligand", LABEL_COUNT);
    ligand.descriptor_count = 2;
    ligand.descriptors = &descriptors[0][0];
    gasurr_optimizer *optimizer =
        create_study((gasurr_problem){.variable_count = 1, .variables = &ligand}, _i);
    ask_points(optimizer, 10);
    unsigned cluster_mask = 0;
    for (size_t id = 0; id < 10; id++) {
        cluster_mask |= 1U << order[(size_t)gasurr_trial_at(optimizer, id)->x[0]] % 10;
    }
    ck_assert_uint_eq(cluster_mask, 0x3ff);
    gasurr_free(optimizer);
}

// Picks at a fixed stride through the list would never be adjacent; random picks are in 37%.
START_TEST(test_picks_ignore_label_order) {
    gasurr_variable ligand = make_categorical("ligand", LABEL_COUNT);
    size_t adjacent_count = 0;
    for (int seed = 0; seed < 30; seed++) {
        gasurr_optimizer *optimizer =
            create_study((gasurr_problem){.variable_count = 1, .variables = &ligand}, seed);
        ask_points(optimizer, 10);
        for (size_t i = 0; i < 100; i++) {
            adjacent_count += gasurr_trial_at(optimizer, i / 10)->x[0] ==
                              gasurr_trial_at(optimizer, i % 10)->x[0] + 1;
        }
        gasurr_free(optimizer);
    }
    ck_assert(adjacent_count >= 5 && adjacent_count <= 25); // 13.5 are expected
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_first_batch_balances_levels_and_pairs, 0, 8);
    tcase_add_loop_test(tests, test_successive_asks_balance_with_history_and_constraints, 0, 4);
    tcase_add_loop_test(tests, test_conditional_variable_is_balanced_where_active, 0, 4);
    tcase_add_loop_test(tests, test_design_covers_descriptor_clusters, 0, 4);
    tcase_add_test(tests, test_picks_ignore_label_order);
}
