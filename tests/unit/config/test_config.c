// Valid configs: every key sets its field.
#include "base/options.h"
#include "config/config.h"
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

#define PROBLEM                                                                                    \
    "variables: [{name: x, type: real, min: 0, max: 1}, {name: a b, type: real, min: 0, max: "     \
    "1}]\n"                                                                                        \
    "outputs: [{name: y, goal: minimize}]\n"

#define CONFIG(name) [[gnu::cleanup(config_free)]] Config name = {}

static void parse_with_overrides(Config *config, const char *text, StringList overrides) {
    gasurr_error error = {};
    gasurr_status status = config_parse(config, text, overrides, &error);
    ck_assert_msg(status == GASURR_OK, "%s", error.message);
}

static void parse_config(Config *config, const char *text) {
    parse_with_overrides(config, text, (StringList){});
}

// Compares words with a text in which each is followed by a bar.
static void assert_string_list(StringList words, const char *expected) {
    char joined[200] = "";
    for (size_t i = 0; i < words.count; i++) {
        size_t used = strlen(joined);
        snprintf(joined + used, sizeof joined - used, "%s|", words.items[i]);
    }
    ck_assert_str_eq(joined, expected);
}

static const char *get_option(const gasurr_settings *settings, const char *name) {
    return options_get_text(
        &(Options){settings->strategy.option_count, .items = settings->strategy.options}, name);
}

START_TEST(test_config_reads_every_variable_type) {
    CONFIG(config);
    parse_config(&config,
                 "variables:\n"
                 "  - {name: Temp (°C), type: real, min: 20, max: 140, step: 0.5}\n"
                 "  - {name: rate, type: real, min: 1e-4, max: '1', scale: log}\n"
                 "  - {name: n, type: integer, min: 16, max: 512, step: 64}\n"
                 "  - {name: molar, type: ordinal, values: [0.057, 0.1]}\n"
                 "  - {name: size, type: ordinal, values: [1, big]}\n"
                 "  - {name: null, type: categorical, values: [0.8, 1, 007, 1.0, no, NO, ~]}\n"
                 "outputs: [{name: y, goal: maximize}, {name: p, max: 0}, {name: colour}]\n");
    const Variable *v = config.space.variables;
    ck_assert_str_eq(v[0].name, "Temp (°C)");
    ck_assert_uint_eq(v[0].level_count, 241);
    ck_assert(v[1].log && v[1].min == 1e-4 && v[1].max == 1);
    ck_assert(v[2].type == GASURR_INTEGER && v[2].max == 464);
    ck_assert(!v[3].labels && v[3].values[0] == 0.057);
    assert_string_list((StringList){v[4].level_count, v[4].labels}, "1|big|");
    ck_assert_str_eq(v[5].name, "null");
    assert_string_list((StringList){v[5].level_count, v[5].labels}, "0.8|1|007|1.0|no|NO|~|");
    const gasurr_output *p = &config.outputs.items[1];
    ck_assert(config.outputs.sign == 1 && p->has_max && !p->has_min && p->max == 0);
}

START_TEST(test_config_applies_defaults) {
    CONFIG(config);
    parse_config(&config, PROBLEM "constraints:\nbudget: null\n");
    ck_assert(config.objective.kind == OBJECTIVE_NONE && config.settings.budget == 0);
    ck_assert(!config.has_seed && !config.has_target && config.strategy_count == 0);
    ck_assert(config.batch == 1 && config.jobs == 1 && config.settings.noise == GASURR_NOISE_AUTO);
}

START_TEST(test_config_reads_run_settings) {
    CONFIG(config);
    parse_config(&config,
                 PROBLEM "constraints: [mixture: {of: [a b, x], total: 1}]\n"
                         "strategy: {name: generation, surrogate: gp, population: 20}\n"
                         "budget: 1e3\ntarget: 0\nnoise: 0.25\nreplicates: 2\nbatch: 4\njobs: 3\n"
                         "seed: 18446744073709551615\nmax_time: 1.5\npatience: 9\n");
    const gasurr_settings *settings = &config.settings;
    ck_assert(config.space.mixture_count == 1 && config.space.mixtures[0].total == 1);
    ck_assert_str_eq(get_option(settings, "surrogate"), "gp");
    ck_assert_str_eq(get_option(settings, "population"), "20");
    ck_assert(settings->budget == 1000);
    ck_assert(config.has_target && config.has_seed && settings->seed == UINT64_MAX);
    ck_assert(settings->noise == GASURR_NOISE_KNOWN && settings->noise_sd == 0.25);
    ck_assert(settings->replicates == 2 && config.batch == 4 && config.jobs == 3);
    ck_assert(config.max_time == 1.5 && config.patience == 9);
}

START_TEST(test_config_reads_every_command_key) {
    CONFIG(config);
    parse_config(&config,
                 "variables: [{name: x, type: real, min: 0, max: 1}]\n"
                 "outputs: [{name: y, goal: minimize, pattern: 'y=(\\S+)', file: run.log}]\n"
                 "objective:\n  command: [sim, '{x}', '', a b]\n  files: /mesh\n"
                 "  templates: [deck]\n  result: out\n  timeout: 2.5\n  retries: 2\n"
                 "  executor: {type: slurm, options: [--time=30]}\n");
    const Objective *objective = &config.objective;
    assert_string_list(objective->arguments, "sim|{x}||a b|");
    assert_string_list(objective->files, "/mesh|");
    assert_string_list(objective->slurm_options, "--time=30|");
    ck_assert_str_eq(objective->templates.items[0] + strlen(config.directory), "/deck");
    ck_assert_str_eq(objective->result, "out");
    ck_assert_str_eq(objective->source_location, "config:4");
    ck_assert_str_eq(objective->sources[0].pattern, "y=(\\S+)");
    ck_assert(objective->slurm && objective->timeout == 2.5 && objective->retries == 2);
}

static const char *const SPLITS[][2] = {
    {"sim  -t {x}", "sim|-t|{x}|"},
    {"sim 'a | b' \"c > d\" e\\ f ''", "sim|a | b|c > d|e f||"},
    {"sim \"a\\\"b\\n\" 'c\\d'x", "sim|a\"b\\n|c\\dx|"},
    {"sim --t={a b} {x:>8.3f} {c d}", "sim|--t={a b}|{x:>8.3f}|{c|d}|"},
    {"sim $HOME *.txt a#b # remark", "sim|$HOME|*.txt|a#b|"},
    {"sim \\\n      -v", "sim|-v|"},
};

START_TEST(test_command_splits_as_in_a_shell) {
    char text[400];
    snprintf(text, sizeof text, PROBLEM "objective:\n  worker: |\n    %s\n", SPLITS[_i][0]);
    CONFIG(config);
    parse_config(&config, text);
    assert_string_list(config.objective.arguments, SPLITS[_i][1]);
}

START_TEST(test_builtin_supplies_its_problem) {
    CONFIG(config);
    parse_config(&config, "objective: {builtin: valero, noise: 0.5}");
    ck_assert(config.space.variable_count > 1 && config.space.mixture_count == 1);
    ck_assert(config.outputs.sign == 1 && config.objective.noise == 0.5);
    ck_assert_ptr_null(config.objective.sources[0].pattern);
}

START_TEST(test_comparison_inherits_config_settings) {
    CONFIG(config);
    parse_config(&config,
                 PROBLEM "compare:\n  strategies: [ga, {name: ga, population: 8},\n"
                         "    {name: bayes, label: mine, budget: 40, batch: 2}, "
                         "{name: ga, budget: 7}]\n"
                         "budget: 100\nnoise: none\nstrategy: {name: bayes, initial: 3}\n");
    const StrategyConfig *c = config.strategies;
    ck_assert(config.strategy_count == 4 && config.repeats == 11);
    assert_string_list(
        (StringList){4, (const char *[]){c[0].label, c[1].label, c[2].label, c[3].label}},
        "ga population=20 budget=100|ga population=8 budget=100|mine|"
        "ga population=20 budget=7|");
    ck_assert(c[0].settings.budget == 100 && c[0].batch == 1);
    ck_assert(c[2].settings.budget == 40 && c[2].batch == 2);
    ck_assert(c[2].settings.noise == GASURR_NOISE_NONE && !get_option(&c[2].settings, "initial"));
}

START_TEST(test_config_reads_json_escapes) {
    CONFIG(config);
    parse_config(&config,
                 "{\"variables\":[{\"name\":\"\\u00b0\\ud83d\\ude00\",\"type\":\"categorical\","
                 "\"values\":[\"a\\/b\",\"\\\\ud83d\\\\ude00\"]}],\n"
                 "\t\"outputs\": [{\"name\": \"y\", \"goal\": \"minimize\"}], \"seed\": 3}");
    const Variable *variable = config.space.variables;
    ck_assert_str_eq(variable->name, "°😀");
    assert_string_list((StringList){2, variable->labels}, "a/b|\\ud83d\\ude00|");
}

START_TEST(test_override_sets_any_key) {
    static const char *const overrides[] = {
        "variables.a.max=5", "variables.a.b.min=-1",      "strategy.population=9",
        "target=null",       "objective.command=sim {a}", "compare.strategies.ga.budget=3",
    };
    CONFIG(config);
    parse_with_overrides(
        &config,
        "variables:\n  - &a {name: a, type: real, min: 0, max: 1}\n  - {<<: *a, name: a.b}\n"
        "outputs: [{name: y, goal: minimize}]\nstrategy: ga\ntarget: 1\n"
        "compare: {strategies: [ga]}\n",
        (StringList){COUNT_OF(overrides), overrides});
    const Variable *v = config.space.variables;
    ck_assert(v[0].min == 0 && v[0].max == 5 && v[1].min == -1 && v[1].max == 1);
    ck_assert_str_eq(config.settings.strategy.name, "ga");
    ck_assert_str_eq(get_option(&config.settings, "population"), "9");
    ck_assert(!config.has_target);
    assert_string_list(config.objective.arguments, "sim|{a}|");
    ck_assert_uint_eq(config.strategies[0].settings.budget, 3);
}

START_TEST(test_override_does_not_modify_an_anchor) {
    CONFIG(config);
    parse_with_overrides(&config,
                         PROBLEM "budget: 9\nstrategy: &s {name: ga, population: 8}\n"
                                 "compare: {strategies: [*s]}\n",
                         (StringList){1, (const char *[]){"strategy.population=4"}});
    ck_assert_str_eq(get_option(&config.settings, "population"), "4");
    ck_assert_str_eq(get_option(&config.strategies[0].settings, "population"), "8");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, test_config_reads_every_variable_type);
    tcase_add_test(tests, test_config_applies_defaults);
    tcase_add_test(tests, test_config_reads_run_settings);
    tcase_add_test(tests, test_config_reads_every_command_key);
    tcase_add_loop_test(tests, test_command_splits_as_in_a_shell, 0, COUNT_OF(SPLITS));
    tcase_add_test(tests, test_builtin_supplies_its_problem);
    tcase_add_test(tests, test_comparison_inherits_config_settings);
    tcase_add_test(tests, test_config_reads_json_escapes);
    tcase_add_test(tests, test_override_sets_any_key);
    tcase_add_test(tests, test_override_does_not_modify_an_anchor);
}
