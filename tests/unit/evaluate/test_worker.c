#include "support/evaluator_fixture.h"

// The worker runs `before`, then `body` for each point with its value in $x, then `after`.
static void open_worker(const char *before, const char *body, const char *after, const char *keys,
                        size_t jobs) {
    SCRATCH(arena);
    write_file("worker.sh", arena_format(&arena,
                                         "echo >>starts\n%s\n"
                                         "while read -r line; do x=${line#* }; x=${x%%?}\n%s\n"
                                         "done\n%s\n",
                                         before, body, after));
    open_config(arena_format(&arena, X_TO_Y "objective: {worker: sh worker.sh, %s}", keys), jobs);
}

static size_t count_starts(void) {
    return strlen(read_file("starts"));
}

START_TEST(test_worker_is_reused_and_awaited) {
    open_worker("", "echo; echo \"{\\\"y\\\": $x}\"", "sleep 0.1; echo bye; echo saved >end", "",
                1);
    for (size_t i = 0; i < 50; i++) {
        assert_done(evaluate_point(i, POINT(i + 0.1)), i + 0.1);
    }
    assert_contains(describe_evaluator(), "sent: {\"x\": 49.1}");
    evaluator_close(evaluator);
    evaluator = nullptr;
    ck_assert_uint_eq(count_starts(), 1);
    ck_assert_str_eq(read_file("end"), "saved\n");
}
END_TEST

START_TEST(test_slow_worker_blocks_no_other) {
    open_worker("", "[ $x = 1 ] && echo $$ >slow && sleep 1000; echo $x", "", "", 2);
    start_evaluation(1, POINT(1));
    for (size_t i = 2; i < 10; i++) {
        assert_done(evaluate_point(i, POINT(i)), i);
    }
    Outcome outcome;
    while (!*read_file("slow")) {
        ck_assert_int_eq(evaluator_wait(evaluator, 0.01, &outcome, nullptr), GASURR_OK);
    }
    evaluator_cancel(evaluator);
    wait_for_exit(wait_for_number("slow"));
    ck_assert_uint_eq(evaluator_count_open(evaluator), 0);
}
END_TEST

static const struct {
    const char *code, *keys, *reason;
    size_t starts;
} WORKER_ERRORS[] = {
    {"sleep 1000", "timeout: 1", "timed out after 1 s", 2},
    {"echo working", "", "`working`", 2},
    {"echo '{\"step\": 1}'", "", "no number for \"y\"", 2},
    {"echo broken >&2; exit 3", "", "exit status 3; stderr ends: broken", 2},
    {"sleep 1000 & exit 4", "", "exit status 4", 2},
    {"kill -KILL $$", "retries: 2", "SIGKILL", 4},
    {"yes | tr -d '\\n'", "", "too long", 2},
    {"x=nan", "", "y is nan", 1},
};

START_TEST(test_worker_error_fails_only_its_trial) {
    SCRATCH(arena);
    const char *body =
        arena_format(&arena, "if [ $x = 2 ]; then %s; fi; echo $x", WORKER_ERRORS[_i].code);
    open_worker("", body, "", WORKER_ERRORS[_i].keys, 1);
    assert_done(evaluate_point(1, POINT(1)), 1);
    assert_failed(evaluate_point(2, POINT(2)), WORKER_ERRORS[_i].reason);
    assert_done(evaluate_point(3, POINT(3)), 3);
    ck_assert_uint_eq(count_starts(), WORKER_ERRORS[_i].starts);
}
END_TEST

START_TEST(test_worker_exit_between_requests_fails_no_trial) {
    open_worker("", _i ? "echo $x; exit" : "printf $x; exit", "", "", 1);
    for (size_t i = 0; i < 5; i++) {
        assert_done(evaluate_point(i, POINT(i)), i);
    }
}
END_TEST

static const char *const EXTRA_LINE_WORKERS[][2] = {
    {"echo 77", "echo $x"},
    {"sleep 0.1; echo 77", "sleep 0.1; echo $x"},
    {"", "printf '%s\\n77\\n' $x"},
    {"", "echo $x; sleep 0.1; echo 77"},
};

START_TEST(test_worker_extra_line_is_an_error) {
    open_worker(EXTRA_LINE_WORKERS[_i][0], EXTRA_LINE_WORKERS[_i][1], "", "", 1);
    gasurr_status status = GASURR_OK;
    for (size_t i = 1; i < 3 && status == GASURR_OK; i++) {
        Outcome outcome;
        status = evaluator_start(evaluator, i, "t", POINT(i), &last_error);
        status =
            status == GASURR_OK ? evaluator_wait(evaluator, 60, &outcome, &last_error) : status;
        if (status == GASURR_OK) {
            assert_done(outcome, i);
        }
    }
    ck_assert_int_eq(status, GASURR_FAILED);
    assert_contains(last_error.message, "unexpected line: `77`");
}
END_TEST

START_TEST(test_request_larger_than_pipe_is_complete) {
    SCRATCH(arena);
    write_file("worker.sh", "while read -r line; do echo ${#line}; done");
    open_config(arena_format(&arena,
                             "variables: [&a {name: a, type: categorical, values: [%025000d]},\n"
                             "  {<<: *a, name: b}, {<<: *a, name: c}, {<<: *a, name: d}]\n"
                             "outputs: [{name: y, goal: maximize}]\n"
                             "objective: {worker: sh worker.sh}",
                             0),
                1);
    assert_done(evaluate_point(1, POINT(0, 0, 0, 0)),
                100000 + strlen("{'a': '', 'b': '', 'c': '', 'd': ''}"));
}
END_TEST

void add_tests(TCase *tests) {
    use_fixture(tests);
    tcase_add_test(tests, test_worker_is_reused_and_awaited);
    tcase_add_test(tests, test_slow_worker_blocks_no_other);
    tcase_add_loop_test(tests, test_worker_error_fails_only_its_trial, 0, COUNT_OF(WORKER_ERRORS));
    tcase_add_loop_test(tests, test_worker_exit_between_requests_fails_no_trial, 0, 2);
    tcase_add_loop_test(tests, test_worker_extra_line_is_an_error, 0, COUNT_OF(EXTRA_LINE_WORKERS));
    tcase_add_test(tests, test_request_larger_than_pipe_is_complete);
}
