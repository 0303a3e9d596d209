// Invalid configs: each error gives its location and cause.
#include "config/config.h"
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

#define OUTPUTS "outputs: [{name: y, goal: minimize}]\n"
#define PROBLEM OUTPUTS "variables: [{name: x, type: real, min: 0, max: 1}]\n"
#define VARIABLE(keys) OUTPUTS "variables:\n  - {" keys "}\n"

static void assert_rejected(const char *text, const char *override, const char *location,
                            const char *cause) {
    Config config;
    gasurr_error error = {};
    gasurr_status status =
        config_parse(&config, text, (StringList){override != nullptr, &override}, &error);
    config_free(&config);
    ck_assert_msg(status == GASURR_INVALID, "accepted: %.200s", text);
    ck_assert_msg(strstr(error.message, location) == error.message && strstr(error.message, cause),
                  "expected %s and %s in: %s", location, cause, error.message);
}

// The config, the location and the cause.
static const char *const INVALID_CONFIGS[][3] = {
    {"", "config:1: ", "expected a config"},
    {OUTPUTS, "config:1: ", "\"variables\""},
    {PROBLEM "budgt: 5", "config:3: ", "did you mean \"budget\""},
    {PROBLEM "budget: 5\nbudget: 6", "config:4: ", "\"budget\" is given twice"},
    {PROBLEM "budget: 2.5", "config:3: ", "an integer from 1 to 1000000000, found \"2.5\""},
    {PROBLEM "budget:", "config:3: ", "found nothing"},
    {PROBLEM "jobs: 0", "config:3: ", "jobs: expected an integer from 1"},
    {PROBLEM "seed: -1", "config:3: ", "found \"-1\""},
    {PROBLEM "seed: 18446744073709551616", "config:3: ", "2^64"},
    {PROBLEM "target: nan", "config:3: ", "expected a number"},
    {PROBLEM "noise: yes", "config:3: ", "auto, none or a standard deviation"},
    {PROBLEM "strategy: bays", "config:3: ", "\"bayes\""},
    {PROBLEM "strategy:\n  name: random\n  trees: 10", "config:5: ", "trees"},
    {PROBLEM "strategy: [ga]", "config:3: ", "found a list"},
    {"objective:\n  builtin: wavy\n  dimension: 3", "config:3: ", "a scalable built-in"},
    {"objective: {builtin: rosenbrock, dimension: 1}", "config:1: ", "at least 2"},
    {"objective: {builtin: sphere, dimension: 1001}", "config:1: ", "1000"},
    {PROBLEM "compare: {strategies: [ga]}", "config:3: ", "\"budget\""},
    {PROBLEM "budget: 5\ncompare:\n  strategies:\n  - ga\n  - ga", "config:7: ", "own label"},
    {PROBLEM "constraints: [[x]]", "config:3: ", "found a list"},
    {PROBLEM "constraints:\n- mixture: {of: [x, z], total: 1}", "config:4: ", "\"z\""},
    {PROBLEM "objective: {builtin: valeor}", "config:3: ", "did you mean \"valero\""},
    {PROBLEM "objective: {command: a, table: b}", "config:3: ", "both"},
    {PROBLEM "objective: {timeout: 3}", "config:3: ", "needs one of"},
    {PROBLEM "objective:\n  worker: a\n  templates: [b]",
     "config:5: ", "\"templates\" applies to a command"},
    {PROBLEM "objective: {command: a | b}", "config:3: ", "\"|\" needs a shell"},
    {PROBLEM "objective: {command: a 2>log}", "config:3: ", "\">\" needs a shell"},
    {PROBLEM "objective: {command: a && b}", "config:3: ", "sh run.sh {x}"},
    {PROBLEM "objective: {command: a 'b}", "config:3: ", "closing quote"},
    {PROBLEM "objective: {command: \"a\\nb\"}", "config:3: ", "second command"},
    {PROBLEM "objective: {command: [a, {x}]}", "config:3: ", "in quotes"},
    {PROBLEM "objective: {command: []}", "config:3: ", "a program"},
    {PROBLEM "---\nbudget: 3", "config:4: ", "second document"},
    {PROBLEM "compare:\n\trepeats: 3", "config:4: ", "not tabs"},
    {PROBLEM "budget:\u00A05\njobs: 1", "config:4: ", "no-break spaces"},
    {PROBLEM "budget: !include a", "config:3: ", "\"!include\""},
    {PROBLEM "budget: *a", "config:3: ", "without an anchor"},
    {PROBLEM "# caf\xe9 au lait\n", "config:3: ", "UTF-8"},
    {VARIABLE("name: x, type: rael, min: 0, max: 1"), "config:3: ", "did you mean \"real\""},
    {VARIABLE("name: x, type: real, min: 0"), "config:3: ", "lacks \"max\""},
    {VARIABLE("name: x, min: 0, max: 1"), "config:3: ", "needs the key \"type\""},
    {VARIABLE("name: x, type: real, min: 0,5, max: 1"), "config:3: ", "decimal point"},
    {VARIABLE("name: x, type: real, min: 2, max: 1"), "config:3: ", "min"},
    {VARIABLE("name: x, type: real, min: 0, max: 1, scale: log"), "config:3: ", "log"},
    {VARIABLE("name: x, type: real, min: 0, max: 1, whn: {}"), "config:3: ", "key \"whn\""},
    {VARIABLE("name: x, type: categorical, values: [a], step: 1"), "config:3: ", "have \"step\""},
    {VARIABLE("name: x, type: categorical, values: [a, a]"), "config:3: ", "\"a\""},
    {VARIABLE("name: x, type: categorical, values: [[a]]"), "config:3: ", "found a list"},
    {VARIABLE("name: trial, type: real, min: 0, max: 1"), "config:3: ", "reserved"},
    {VARIABLE("name: \"a\\0b\", type: real, min: 0, max: 1"), "config:3: ", "NUL"},
    {VARIABLE("name: y, type: real, min: 0, max: 1"), "config:1: ", "no variable has"},
};

START_TEST(test_config_error_gives_location_and_cause) {
    for (size_t i = 0; i < COUNT_OF(INVALID_CONFIGS); i++) {
        assert_rejected(INVALID_CONFIGS[i][0], nullptr, INVALID_CONFIGS[i][1],
                        INVALID_CONFIGS[i][2]);
    }
}

static const char *const OVERRIDES[][2] = {
    {"budget", "KEY=VALUE"},
    {"budget=many", "found \"many\""},
    {"budgt=3", "did you mean \"budget\""},
    {"=3", "expected a key"},
    {"variables.z.max=3", "did you mean \"x\""},
    {"variables.x.max=-1", "min"},
    {"strategy={name: ga", "not valid YAML"},
    {"outputs.y.goal=maximise", "did you mean \"maximize\""},
};

START_TEST(test_override_error_names_the_override) {
    for (size_t i = 0; i < COUNT_OF(OVERRIDES); i++) {
        char location[80];
        snprintf(location, sizeof location, "`overrides` %s: ", OVERRIDES[i][0]);
        assert_rejected(PROBLEM, OVERRIDES[i][0], location, OVERRIDES[i][1]);
    }
}

START_TEST(test_config_rejects_excessive_size_and_nesting) {
    SCRATCH(scratch);
    size_t size = 5 << 20;
    char *text = NEW(&scratch, char, size + 1);
    ck_assert_ptr_nonnull(text);
    assert_rejected(memset(text, '[', 100'000), nullptr, "config:1: ", "32 levels");
    assert_rejected(memset(text, '#', size), nullptr, "config", "4 MB");
}

START_TEST(test_config_rejects_exponential_aliases) {
    SCRATCH(scratch);
    const char *text = "k0: &k0 [a, a]\n";
    for (int i = 1; i < 30; i++) {
        text = arena_format(&scratch, "%sk%d: &k%d [*k%d, *k%d]\n", text, i, i, i - 1, i - 1);
    }
    assert_rejected(text, nullptr, "config:", "each alias and override in full");
}

START_TEST(test_config_mutations_parse_or_give_a_located_error) {
    static const char config_text[] =
        PROBLEM "objective: {command: \"sim '{x}' \\\\a\"}\nbudget: &b 5\n"
                "compare: {strategies: [ga, {<<: {name: bayes}, budget: *b}]}\n";
    static const char symbols[] = "{}[]:,&*'\"\\\n -#!|0x\xff";
    Random random = random_create_stream(1, 0);
    for (int round = 0; round < 3000; round++) {
        char text[sizeof config_text];
        memcpy(text, config_text, sizeof text);
        for (int i = 0; i <= round % 3; i++) {
            text[random_index(&random, sizeof text - 1)] =
                symbols[random_index(&random, sizeof symbols)];
        }
        Config config;
        gasurr_error error;
        gasurr_status status = config_parse(&config, text, (StringList){}, &error);
        config_free(&config);
        ck_assert_msg(status == GASURR_OK || strstr(error.message, "config:") == error.message,
                      "%s", error.message);
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, test_config_error_gives_location_and_cause);
    tcase_add_test(tests, test_override_error_names_the_override);
    tcase_add_test(tests, test_config_rejects_excessive_size_and_nesting);
    tcase_add_test(tests, test_config_rejects_exponential_aliases);
    tcase_add_test(tests, test_config_mutations_parse_or_give_a_located_error);
}
