// Edge cases of spaces under every strategy, and under every surrogate.
#include "support/space_fixture.h"
#include "surrogate/surrogate.h"

#include <gasurr/optimizer.h>

// The first two have no model.
static const char *const STRATEGIES[] = {"random",     "ga",    "individual",
                                         "generation", "bayes", "auto"};

// Check runs each test in a process of its own.
static Config config;
static gasurr_optimizer *optimizer;

static void free_optimizer(void) {
    gasurr_free(optimizer);
    optimizer = nullptr;
    config_free(&config);
}

// The population and the first design are small, so that a model is fitted early.
static void create_optimizer(const char *space, const char *strategy, const char *surrogate) {
    free_optimizer();
    load_space(&config, space);
    gasurr_settings settings = {
        .strategy = {.name = strategy, .surrogate = surrogate, .population = 6, .initial = 6},
        .seed = 1};
    gasurr_error error = {};
    ck_assert_msg(gasurr_create(&config.problem, &settings, &optimizer, &error) == GASURR_OK, "%s",
                  error.message);
}

static const double *get_point(size_t id) {
    return gasurr_trial_at(optimizer, id)->x;
}

// A point that is valid and new.
static const gasurr_trial *ask_new_point(void) {
    const gasurr_trial *trial;
    gasurr_error error = {};
    ck_assert_msg(gasurr_ask(optimizer, &trial, &error) == GASURR_OK, "%s", error.message);
    ck_assert(space_is_valid_point(&config.space, trial->x));
    for (size_t id = 0; id < trial->id; id++) {
        ck_assert_mem_ne(get_point(id), trial->x, config.space.variable_count * sizeof(double));
    }
    return trial;
}

// The cost is `offset` plus `factor` times a sum in which each variable has its own weight.
static void run_evaluations(size_t count, double factor, double offset) {
    for (size_t i = 0; i < count; i++) {
        const gasurr_trial *trial = ask_new_point();
        double sum = 0;
        for (size_t v = 0; v < config.space.variable_count; v++) {
            sum += trial->x[v] / (double)(v + 1);
        }
        ck_assert(gasurr_tell(optimizer, trial->id, &(double){offset + factor * sum}, nullptr) ==
                  GASURR_OK);
    }
}

static const struct {
    size_t count;
    const char *keys;
} SPACES[] = {
    {1, "type: real, min: 0, max: 1"},
    {4, "type: categorical, values: [p, q, r]"},
    {100, "type: real, min: 0, max: 1"},
    {100, "type: categorical, values: [p, q, r]"},
};

START_TEST(test_surrogates_propose_valid_points_in_every_space) {
    SCRATCH(scratch);
    const char *space = "";
    for (size_t i = 0; i < SPACES[_i].count; i++) {
        space = arena_format(&scratch, "%s- {name: v%zu, %s}\n", space, i, SPACES[_i].keys);
    }
    for (size_t s = 2; s < COUNT_OF(STRATEGIES); s++) {
        for (size_t type = 0; type < SURROGATE_TYPE_COUNT; type++) {
            create_optimizer(space, STRATEGIES[s], SURROGATE_TYPES[type]->name);
            run_evaluations(8, 1, 0);
        }
    }
}

START_TEST(test_constants_are_proposed_but_not_encoded) {
    create_optimizer("- {name: c, type: real, min: 0.3, max: 0.3}\n"
                     "- {name: m, type: categorical, values: [p]}\n" REAL("a", ""),
                     STRATEGIES[_i], nullptr);
    run_evaluations(16, 1, 0);
    for (size_t id = 0; id < 16; id++) {
        ck_assert(get_point(id)[0] == 0.3 && get_point(id)[1] == 0);
    }
    FeatureEncoding encoding;
    ck_assert(encoding_init(&encoding, &config.space, &config.arena, nullptr) == GASURR_OK);
    ck_assert_uint_eq(encoding.feature_count, 1);
}

START_TEST(test_log_scale_bounds_are_reached_exactly) {
    for (int sign = -1; sign <= 1; sign += 2) {
        create_optimizer("- {name: a, type: real, min: 1e-4, max: 0.2, scale: log}", STRATEGIES[_i],
                         nullptr);
        run_evaluations(_i < 4 ? 60 : 20, sign, 0);
        for (size_t id = 0; id < gasurr_trial_count(optimizer); id++) {
            ck_assert(get_point(id)[0] >= 1e-4 && get_point(id)[0] <= 0.2);
        }
        if (_i > 0) { // random draws never hit one
            ck_assert_double_eq(gasurr_best(optimizer)->x[0], sign > 0 ? 1e-4 : 0.2);
        }
    }
}

START_TEST(test_grid_holds_when_max_is_between_steps) {
    create_optimizer("- {name: n, type: integer, min: 16, max: 512, step: 64}\n" REAL("a", ""),
                     STRATEGIES[_i], nullptr);
    run_evaluations(20, -1, 0);
    for (size_t id = 0; id < 20; id++) {
        ck_assert(fmod(get_point(id)[0], 64) == 16 && get_point(id)[0] <= 464);
    }
}

START_TEST(test_mixture_sums_hold_and_unused_components_are_zero) {
    create_optimizer(SIX("") INTEGER("i", "10") INTEGER("j", "10") INTEGER("k", "10") CONSTRAINTS
                     "- i + j + k <= 10\n- mixture: {of: [a, b, c, d, e, f], total: 1, at_most: 3}",
                     STRATEGIES[_i], nullptr);
    run_evaluations(16, -1, 0);
    for (size_t id = 0; id < 16; id++) {
        const double *x = get_point(id);
        double sum = 0;
        size_t zero_count = 0;
        for (size_t v = 0; v < 6; v++) {
            sum += x[v];
            zero_count += x[v] == 0;
        }
        ck_assert(zero_count >= 3 && fabs(sum - 1) < 1e-12 && x[6] + x[7] + x[8] <= 10);
    }
}

START_TEST(test_pending_points_differ_after_convergence) {
    create_optimizer(INTEGER("a", "5") INTEGER("b", "5"), STRATEGIES[_i], nullptr);
    run_evaluations(14, 1, 0);
    for (size_t i = 0; i < 8; i++) {
        ask_new_point();
    }
}

START_TEST(test_constant_objective_is_sampled_in_every_quadrant) {
    create_optimizer(REAL("a", "") REAL("b", ""), STRATEGIES[_i], nullptr);
    run_evaluations(30, 0, 2);
    unsigned quadrants = 0;
    for (size_t id = 6; id < 30; id++) {
        quadrants |= 1U << ((get_point(id)[0] < 0.5) + 2 * (get_point(id)[1] < 0.5));
    }
    ck_assert_uint_eq(quadrants, 0xf);
}

START_TEST(test_ga_is_invariant_to_scale_and_offset) {
    const double transforms[][2] = {{1, 0}, {1e-12, 0}, {1e12, 0}, {1, 1e9}};
    double last[COUNT_OF(transforms)];
    for (size_t k = 0; k < COUNT_OF(transforms); k++) {
        create_optimizer(THREE(""), "ga", nullptr);
        run_evaluations(40, transforms[k][0], transforms[k][1]);
        last[k] = get_point(39)[0] + get_point(39)[1] + get_point(39)[2];
        ck_assert_double_eq(last[k], last[0]);
    }
}

void add_tests(TCase *tests) {
    const TTest *const for_each_strategy[] = {
        test_constants_are_proposed_but_not_encoded,
        test_log_scale_bounds_are_reached_exactly,
        test_grid_holds_when_max_is_between_steps,
        test_mixture_sums_hold_and_unused_components_are_zero,
        test_pending_points_differ_after_convergence,
        test_constant_objective_is_sampled_in_every_quadrant,
    };
    tcase_add_checked_fixture(tests, nullptr, free_optimizer);
    for (size_t t = 0; t < COUNT_OF(for_each_strategy); t++) {
        tcase_add_loop_test(tests, for_each_strategy[t], 0, COUNT_OF(STRATEGIES));
    }
    tcase_add_loop_test(tests, test_surrogates_propose_valid_points_in_every_space, 0,
                        COUNT_OF(SPACES));
    tcase_add_test(tests, test_ga_is_invariant_to_scale_and_offset);
}
