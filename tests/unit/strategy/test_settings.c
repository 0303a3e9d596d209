// Resolving a strategy's options.
#include "strategy/settings.h"
#include "support/optimizer_fixture.h"

#include <string.h>

static Strategy resolve(gasurr_strategy spec, Arena *arena) {
    Strategy strategy;
    assert_ok(strategy_resolve(&strategy, &spec, arena, nullptr, nullptr));
    return strategy;
}

START_TEST(test_option_list_can_set_zero_and_overrides_field) {
    SCRATCH(scratch);
    gasurr_strategy spec = {.acquisition = "ucb",
                            .kappa = 3,
                            .option_count = 1,
                            .options = &(gasurr_option){"kappa", "0.0"}};
    ck_assert_str_eq(strategy_format(&spec, OPTIONS_GIVEN, &scratch),
                     "auto acquisition=ucb kappa=0");
    ck_assert_double_eq(options_get_real(resolve(spec, &scratch).options, "kappa", -1), 0);
}

static const struct {
    gasurr_strategy spec;
    const char *key, *scope;
} INEFFECTIVE_CASES[] = {
    {{.name = "bayes", .trees = 500}, "trees", "surrogate forest"},
    {{.kappa = 1}, "kappa", "acquisition ucb"},
    {{.name = "generation", .model_generations = 3, .s_min = 9},
     "model_generations",
     "schedule fixed"},
    {{.name = "generation", .surrogate = "none", .share_max = 0.5},
     "share_max",
     "a search with a surrogate"},
    {{.name = "random", .population = 9}, "population", "other strategies"},
};

START_TEST(test_option_without_effect_is_listed) {
    SCRATCH(scratch);
    Strategy strategy = resolve(INEFFECTIVE_CASES[_i].spec, &scratch);
    ck_assert_uint_eq(strategy.ineffective.count, 1);
    ck_assert_str_eq(strategy.ineffective.items[0].name, INEFFECTIVE_CASES[_i].key);
    ck_assert_str_eq(strategy.ineffective.items[0].value, INEFFECTIVE_CASES[_i].scope);
    ck_assert_ptr_null(options_get_text(&strategy.effective, INEFFECTIVE_CASES[_i].key));
}

static void evaluate_two_objectives(const double *x, double *outputs) {
    sphere(x, outputs);
    outputs[1] = square(x[0] - 0.9) + x[1];
}

START_TEST(test_explicit_defaults_give_same_search) {
    SCRATCH(scratch);
    gasurr_problem problem = SQUARE_PROBLEM;
    problem.outputs = (gasurr_output[]){COST, {.name = "mass", .goal = GASURR_MINIMIZE}};
    problem.output_count = 2;
    gasurr_strategy spec = {.name = STRATEGY_TYPES[_i]->name, .initial = 6};
    gasurr_optimizer *implicit = create_optimizer(&problem, (gasurr_settings){.strategy = spec});
    Options defaults = resolve(spec, &scratch).effective;
    spec.option_count = defaults.count;
    spec.options = defaults.items;
    gasurr_optimizer *explicit = create_optimizer(&problem, (gasurr_settings){.strategy = spec});
    run_evaluations(implicit, evaluate_two_objectives, 14);
    run_evaluations(explicit, evaluate_two_objectives, 14);
    for (size_t id = 0; id < 14; id++) {
        ck_assert_mem_eq(gasurr_trial_at(implicit, id)->x, gasurr_trial_at(explicit, id)->x,
                         sizeof(double[2]));
    }
    gasurr_free(implicit);
    gasurr_free(explicit);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, test_option_list_can_set_zero_and_overrides_field);
    tcase_add_loop_test(tests, test_option_without_effect_is_listed, 0,
                        COUNT_OF(INEFFECTIVE_CASES));
    tcase_add_loop_test(tests, test_explicit_defaults_give_same_search, 0, STRATEGY_TYPE_COUNT);
}
