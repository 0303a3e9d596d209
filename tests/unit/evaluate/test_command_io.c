// A command's inputs, and the parsing of its outputs.
#include "support/evaluator_fixture.h"

#include "evaluate/fingerprint.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define MIXED                                                                                      \
    "variables:\n"                                                                                 \
    "- {name: temp, type: real, min: -50, max: 140, step: 0.5}\n"                                  \
    "- {name: rate, type: real, min: 0, max: 1}\n"                                                 \
    "- {name: 'Salt (°)', type: categorical, values: ['007', '$(date); a\"b {temp}']}\n"           \
    "outputs: [{name: y, goal: maximize}]\n"

START_TEST(test_placeholder_value_stays_in_one_argument) {
    write_file("sim", "#!/bin/sh\nprintf '<%s>' \"$@\" >args; cat >point; echo 1");
    open_config(MIXED "objective: {command: 'sim -t={temp} \"{Salt (°)}\" {rate} {trial}'}", 1);
    assert_done(evaluate_point(1, POINT(85.5, 0.1 + 0.2, 1)), 1);
    ck_assert_str_eq(read_file("study/trials/t1/args"),
                     "<-t=85.5><$(date); a\"b {temp}><0.30000000000000004><t1>");
    assert_contains(describe_evaluator(), " -t=85.5 '$(date); a\"b {temp}' ");
    assert_done(evaluate_point(2, POINT(1, 0, 0)), 1);
    ck_assert_str_eq(read_file("study/trials/t2/point"),
                     "{\"temp\": 1, \"rate\": 0, \"Salt (°)\": \"007\"}\n");
}
END_TEST

START_TEST(test_inputs_are_written_to_trial_directory) {
    write_file("deck", "[{temp:8.2f}][{temp:<6}][{temp:+07.1f}][{temp:.3E}][{Salt (°):5s}]\n"
                       "{{temp}} {gain*2} {rate:.17g}\n");
    write_file("mesh", "{temp}");
    write_file("run.sh", "echo {temp}");
    open_config(MIXED "objective: {command: sh run.sh, templates: [deck, run.sh], files: [mesh]}",
                1);
    assert_done(evaluate_point(1, POINT(-2.5, 0.25, 0)), -2.5);
    ck_assert_str_eq(read_file("study/trials/t1/deck"),
                     "[   -2.50][-2.5  ][-0002.5][-2.500E+00][  007]\n{-2.5} {gain*2} 0.25\n");
    ck_assert_str_eq(read_file("study/trials/t1/mesh"), "{temp}");
}
END_TEST

START_TEST(test_only_script_argument_is_resolved) {
    write_file("sim.sh", "echo 5 >$1");
    write_file("out", "mine");
    open_config(X_TO_Y "objective: {command: sh sim.sh out, result: out}", 1);
    assert_done(evaluate_point(1, POINT(0)), 5);
    ck_assert_str_eq(read_file("out"), "mine");
    open_config(X_TO_Y "objective: {command: sh -e -u sim.sh out, result: out}", 1);
    assert_done(evaluate_point(2, POINT(0)), 5);
    open_config(X_TO_Y "objective: {command: echo -n sim.sh}", 1);
    assert_failed(evaluate_point(3, POINT(0)), "`sim.sh`");
}
END_TEST

START_TEST(test_command_inherits_environment) {
    setenv("PWD", "/", 1);
    open_config(X_TO_Y "objective: {command: printenv PWD}", 1);
    assert_failed(evaluate_point(2, POINT(0)), "`trials/t2`");
    setenv("BASH_FUNC_module%%", "() { echo 6; }", 1);
    open_config(X_TO_Y "objective: {command: bash -c module}", 1);
    assert_done(evaluate_point(1, POINT(0)), 6);
}
END_TEST

static const char *const INVALID_OBJECTIVES[][2] = {
    {"command: no-such-program", "cannot find the program \"no-such-program\""},
    {"worker: ./plain", "is not executable"},
    {"command: sh missing.sh", "cannot find the script \"missing.sh\""},
    {"command: cat, templates: [missing]", "cannot read the template"},
    {"command: cat, files: [missing]", "cannot read the file"},
    {"command: cat, files: [deck], templates: [deck]", "already has a file named \"deck\""},
    {"command: cat, result: ../out", "every trial would read the same file"},
    {"command: 'echo {temperature} {rate}'", "did you mean {temp}"},
    {"command: cat, templates: [deck]", "deck:2: {tmep}: unknown placeholder; did you mean {temp}"},
    {"command: 'echo {rate:10.3f}'", "`step: 0.001`"},
    {"command: 'echo {temp:d}'", "`step: 1`"},
    {"command: 'echo {temp:.3g}'", "`step: 1`"},
    {"command: 'echo {temp:5x}'", "conversions d, f, e or g"},
    {"command: ['{Salt (°)}']", "depends on a variable"},
};

START_TEST(test_check_rejects_invalid_objective) {
    SCRATCH(arena);
    write_file("deck", "{rate}\n{tmep}");
    write_file("plain", "");
    chmod("plain", 0644);
    assert_contains(
        get_check_error(arena_format(&arena, MIXED "objective: {%s}", INVALID_OBJECTIVES[_i][0])),
        INVALID_OBJECTIVES[_i][1]);
}
END_TEST

START_TEST(test_unknown_braces_are_literal) {
    write_file("deck", "{temp} {tmep} {gain}");
    open_config(MIXED "objective: {command: [awk, '{print 4}'], templates: [deck]}", 1);
    assert_done(evaluate_point(1, POINT(1, 0, 0)), 4);
    ck_assert_str_eq(read_file("study/trials/t1/deck"), "1 {tmep} {gain}");
}
END_TEST

static void open_script(const char *outputs, const char *script) {
    SCRATCH(arena);
    write_file("sim.sh", script);
    open_config(arena_format(&arena,
                             "variables: [{name: x, type: real, min: 0, max: 1}]\n"
                             "outputs: [%s]\nobjective: {command: sh sim.sh}",
                             outputs),
                1);
}

static const struct {
    const char *response, *reason;
    double y;
} RESPONSES[] = {
    {"log\n1.5 2\n\n \n", nullptr, 1.5},
    {"[1.5D+02, nan]\r\n", nullptr, 150},
    {"{\"z\": NaN, \"other\": \"a \\\" NaN\", \"y\": -3}", nullptr, -3},
    {"log\n{\n  \"y\": 12345678901234567890,\n  \"z\": \"red\"\n}\n", nullptr,
     1.2345678901234567e19},
    {"10%\r90%\r4 2\n", nullptr, 4},
    {"\uFEFF{\"y\": 6}", nullptr, 6},
    {"nan 1", "y is nan", 0},
    {"{\"y\": -Infinity}", "y is -inf", 0},
    {"{\"y\": null}", "y is nan", 0},
    {"{\"Y\": 1}", "no number for \"y\"", 0},
    {"1 2 3", "expected a JSON object or 2 numbers", 0},
    {"1 2\ndone \xff\x1b", "`done \?\?`", 0},
    {"{'y': 1}", "is not JSON", 0},
    {"", "stdout is empty", 0},
    {"1,5 2", "expected a JSON object or 2 numbers", 0},
    {"1,,2", "expected a JSON object or 2 numbers", 0},
    {"1,2", nullptr, 1},
    {"1, 2", nullptr, 1},
    {"{\"y\": false}", "`{\"y\": false}` has no number", 0},
    {"[true, 1]", "`[true, 1]` has no number", 0},
    {"{\"y\": 12,75}", "is not JSON", 0},
    {"{\"y\": 1e999}", "y is inf", 0},
    {"{\"y\": 7, \"a\": \"\\u0000\", \"\\u0000\": 1e999}", nullptr, 7},
    {"{\"y\": 7, \"a\": [\"caf\xe9\", \"\\udce9\\\\\", \"\t\x1b\", -1e999]}", nullptr, 7},
};

START_TEST(test_response_is_last_line) {
    write_file("answer", RESPONSES[_i].response);
    open_script("{name: y, goal: maximize}, {name: z}", "cat ../../../answer");
    Outcome outcome = evaluate_point(1, POINT(0));
    if (RESPONSES[_i].reason) {
        assert_failed(outcome, RESPONSES[_i].reason);
    } else {
        assert_done(outcome, RESPONSES[_i].y);
    }
}
END_TEST

// y is on the last line, and z has a pattern.
static const struct {
    const char *line;
    double y; // NaN for a failure
} SINGLE_NUMBER_LINES[] = {{"12,75", NAN},   {"1,234.5", NAN}, {"1.234,5", NAN},
                           {"1 234.5", NAN}, {",5", NAN},      {"12.75", 12.75},
                           {"12 75", 12},    {"12,300", 12},   {"1.5,2.5", 1.5}};

START_TEST(test_localized_number_fails_the_trial) {
    SCRATCH(arena);
    const char *line = SINGLE_NUMBER_LINES[_i].line;
    open_script("{name: y, goal: maximize}, {name: z, pattern: 'z=(.*)'}",
                arena_format(&arena, "echo z=300; echo '%s'", line));
    if (isnan(SINGLE_NUMBER_LINES[_i].y)) {
        assert_failed(evaluate_point(1, POINT(0)), line);
    } else {
        assert_done(evaluate_point(1, POINT(0)), SINGLE_NUMBER_LINES[_i].y);
    }
}
END_TEST

static const char *const RECORDED_TEXTS[] = {
    "007 ", "12E3", "1D2", "2024.10", "Na", "9007199254740993", "café 😀"};

START_TEST(test_recorded_text_is_verbatim) {
    SCRATCH(arena);
    const char *text = RECORDED_TEXTS[_i];
    open_script(
        "{name: y, goal: maximize}, {name: a, pattern: 'a=(.*)'}, {name: b}, {name: c}, {name: d, "
        "pattern: 'd=(.*)'}",
        arena_format(
            &arena,
            "echo 'a=%s'; echo d=2.50; echo '{\"y\": 1, \"b\": \"%s\", \"c\": 9007199254740993}'",
            text, text));
    Outcome outcome = evaluate_point(1, POINT(0));
    assert_done(outcome, 1);
    ck_assert_str_eq(outcome.texts[1], text);
    ck_assert_str_eq(outcome.texts[2], text);
    ck_assert_str_eq(outcome.texts[3], "9007199254740993");
    ck_assert_double_eq(outcome.outputs[4], 2.5);
}
END_TEST

START_TEST(test_recorded_text_is_transcoded) {
    write_file("answer", "{\"y\": 1, \"z\": \"caf\xe9 \\ud83d\\ude00\\u0000\"}");
    open_script("{name: y, goal: maximize}, {name: z}", "cat ../../../answer");
    ck_assert_str_eq(evaluate_point(1, POINT(0)).texts[1], "café 😀\uFFFD");
}
END_TEST

#define GAIN "{name: gain, goal: maximize, pattern: '^gain\\s*=\\s*(\\S+)$'}"

START_TEST(test_outputs_are_read_from_their_sources) {
    open_script(GAIN ", {name: b, file: '{trial}.log', pattern: 'at °.\\n(\\S+)'},"
                     "{name: c, file: c.txt}, {name: d}, {name: e, pattern: 'e=(.)'}",
                "printf 'gain = 1\\r\\n\\377\\0\\ngain=2\\r\\nregain=9\\n5\\n'\n"
                "printf 'at °C\\n3\\n' >t1.log; echo 4 >c.txt");
    Outcome outcome = evaluate_point(1, POINT(0));
    assert_done(outcome, 2);
    ck_assert_mem_eq(outcome.outputs, POINT(2, 3, 4, 5), 4 * sizeof(double));
    ck_assert_double_nan(outcome.outputs[4]);
    assert_contains(describe_evaluator(), "read b from t1.log\n");
    assert_contains(describe_evaluator(), "b = 3\n");
}
END_TEST

START_TEST(test_pattern_errors_name_the_cause) {
    open_script(GAIN, "echo gain = 1; echo gain = 1,5");
    assert_failed(evaluate_point(1, POINT(0)), "found `1,5` in stdout");
    open_script(GAIN, "echo loss = 1");
    assert_failed(evaluate_point(2, POINT(0)), "matches nothing in stdout");
    assert_contains(get_check_error("variables: [{name: x, type: real, min: 0, max: 1}]\n"
                                    "outputs: [{name: y, goal: maximize, pattern: 'y=(.'}]\n"
                                    "objective: {command: cat}"),
                    ":2: bad pattern");
}
END_TEST

START_TEST(test_pattern_matches_unicode) {
    open_script("{name: y, goal: maximize, pattern: 'T\\D+(\\d+)'}", "echo 'T (°C) → 7'");
    assert_done(evaluate_point(1, POINT(0)), 7);
    open_script("{name: y, goal: maximize, pattern: '(\\S+) V'}", "echo '−5 V'");
    assert_failed(evaluate_point(2, POINT(0)), "found `−5`");
    open_script("{name: y, goal: maximize, pattern: 'y=(\\S+)'}", "echo y=1×10^5");
    assert_failed(evaluate_point(3, POINT(0)), "found `1×10^5`");
}
END_TEST

// The second window ends after "gain=9".
START_TEST(test_pattern_ignores_line_truncated_by_window) {
    open_script(GAIN, "echo gain=1; yes | head -c 99000; printf 'gain=9 or so'\n"
                      "yes '' | head -c $((1048576 - 65536 - 6))");
    assert_done(evaluate_point(1, POINT(0)), 1);
}
END_TEST

// The file is searched in windows of 1 MB from its end.
START_TEST(test_pattern_matches_across_windows) {
    SCRATCH(arena);
    int after = (1 << 20) - (_i % 2 ? 1 << 15 : 0) - (_i / 2 * 3);
    open_script("{name: y, goal: maximize, pattern: '(\\d+) V'}",
                arena_format(&arena, "echo 1 V; echo 123456 V; head -c %d /dev/zero", after));
    assert_done(evaluate_point(1, POINT(0)), 123456);
}
END_TEST

START_TEST(test_large_output_uses_bounded_memory) {
    open_script(GAIN ", {name: z}", "echo gain=3; truncate -s 1G stdout; echo '\n4' >>stdout");
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    Outcome outcome = evaluate_point(1, POINT(0));
    getrusage(RUSAGE_SELF, &after);
    assert_done(outcome, 3);
    ck_assert_double_eq(outcome.outputs[1], 4);
    ck_assert_int_lt(after.ru_maxrss - before.ru_maxrss, 50000);
}
END_TEST

START_TEST(test_definition_depends_on_template_not_timeout) {
    SCRATCH(arena);
    write_file("deck", "{x}");
    open_config(X_TO_Y "objective: {command: cat deck, templates: [deck]}", 1);
    const char *first = objective_format_definition(&config, &arena);
    open_config(X_TO_Y "objective: {command: [cat, deck], templates: [deck], timeout: 5}", 1);
    ck_assert_str_eq(objective_format_definition(&config, &arena), first);
    write_file("deck", "-{x}");
    ck_assert_str_ne(objective_format_definition(&config, &arena), first);
}
END_TEST

void add_tests(TCase *tests) {
    use_fixture(tests);
    tcase_add_test(tests, test_placeholder_value_stays_in_one_argument);
    tcase_add_test(tests, test_inputs_are_written_to_trial_directory);
    tcase_add_test(tests, test_only_script_argument_is_resolved);
    tcase_add_test(tests, test_command_inherits_environment);
    tcase_add_loop_test(tests, test_check_rejects_invalid_objective, 0,
                        COUNT_OF(INVALID_OBJECTIVES));
    tcase_add_test(tests, test_unknown_braces_are_literal);
    tcase_add_loop_test(tests, test_response_is_last_line, 0, COUNT_OF(RESPONSES));
    tcase_add_loop_test(tests, test_localized_number_fails_the_trial, 0,
                        COUNT_OF(SINGLE_NUMBER_LINES));
    tcase_add_loop_test(tests, test_recorded_text_is_verbatim, 0, COUNT_OF(RECORDED_TEXTS));
    tcase_add_test(tests, test_recorded_text_is_transcoded);
    tcase_add_test(tests, test_outputs_are_read_from_their_sources);
    tcase_add_test(tests, test_pattern_errors_name_the_cause);
    tcase_add_test(tests, test_pattern_matches_unicode);
    tcase_add_test(tests, test_pattern_ignores_line_truncated_by_window);
    tcase_add_loop_test(tests, test_pattern_matches_across_windows, 0, 10);
    tcase_add_test(tests, test_large_output_uses_bounded_memory);
    tcase_add_test(tests, test_definition_depends_on_template_not_timeout);
}
