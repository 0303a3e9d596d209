// A command's termination, and reattachment after its runner is killed.
#include "support/evaluator_fixture.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// Simulates a system without executable memfds, where the script supervises.
static bool is_memfd_disabled;

int memfd_create(const char *name, unsigned flags) {
    errno = EACCES;
    return is_memfd_disabled ? -1 : (int)syscall(SYS_memfd_create, name, flags);
}

// Each run adds a line to the file "runs". $top is the config's directory, and $1 the value of x.
static void open_script(const char *script, const char *keys, size_t jobs) {
    SCRATCH(arena);
    write_file("sim.sh",
               arena_format(&arena, "top=../../..; echo >>$top/runs\n%s\necho $1\n", script));
    open_config(arena_format(&arena, X_TO_Y "objective: {command: 'sh sim.sh {x}', %s}", keys),
                jobs);
}

static size_t count_runs(void) {
    return strlen(read_file("runs"));
}

#define WAIT_FOR_GO_FILE "echo $$ >$top/pid; until [ -e $top/go ]; do sleep 0.01; done"

// Starts trial 1 in another process, which is then killed along with its whole group.
static void start_and_kill_runner(void) {
    pid_t runner = fork();
    if (runner == 0) {
        setpgid(0, 0);
        start_evaluation(1, POINT(7));
        kill(0, SIGKILL);
    }
    ck_assert_int_eq(waitpid(runner, nullptr, 0), runner);
}

START_TEST(test_failure_keeps_reason_and_output) {
    open_script("echo partial; echo warning >&2; echo diverged >&2; exit $1", "timeout: 99", 1);
    assert_failed(evaluate_point(1, POINT(124)), "exit status 124; stderr ends: diverged");
    assert_contains(describe_evaluator(), "/study/trials/t1\n");
    assert_contains(describe_evaluator(), "  | warning\n  | diverged\n");
    ck_assert_str_eq(read_file("study/trials/t1/stdout"), "partial\n");
    open_script("kill -$1 $$", "", 1);
    assert_failed(evaluate_point(2, POINT(SIGKILL)), "SIGKILL");
    assert_failed(evaluate_point(3, POINT(SIGINT)), "SIGINT");
}
END_TEST

START_TEST(test_timeout_kills_process_group) {
    open_script(_i ? "trap '' TERM; sleep 1000 & echo $! >$top/pid; wait"
                   : "trap 'echo 1; exit 0' TERM; sleep 1000 & echo $! >$top/pid; wait",
                "timeout: 0.5", 1);
    assert_failed(evaluate_point(1, POINT(1)), "timed out after 0.5 s");
    wait_for_exit(wait_for_number("pid"));
}
END_TEST

START_TEST(test_script_supervisor_is_the_fallback) {
    is_memfd_disabled = true;
    open_script("until [ -s .lock ]; do sleep 0.01; done\n"
                "cat /proc/$(cut -d' ' -f1 .lock)/comm >$top/name",
                "", 1);
    assert_done(evaluate_point(1, POINT(5)), 5);
    ck_assert_str_eq(read_file("name"), "bash\n");
    open_script("echo diverged >&2; exit 3", "", 1);
    assert_failed(evaluate_point(2, POINT(1)), "exit status 3; stderr ends: diverged");
    open_script("sleep 1000 & echo $! >$top/pid; wait", "timeout: 0.5", 1);
    assert_failed(evaluate_point(3, POINT(1)), "timed out after 0.5 s");
    wait_for_exit(wait_for_number("pid"));
}
END_TEST

START_TEST(test_orphaned_child_is_killed) {
    open_script("sleep 1000 & echo $! >$top/pid", "", 1);
    assert_done(evaluate_point(1, POINT(1)), 1);
    wait_for_exit(wait_for_number("pid"));
}
END_TEST

START_TEST(test_retry_uses_clean_directory) {
    open_script("[ -e old ] && exit 9; touch old; [ $(wc -l <$top/runs) = 3 ] || exit 1",
                "retries: 2", 1);
    assert_done(evaluate_point(1, POINT(5)), 5);
    ck_assert_int_eq(access("study/trials/t1.failed-2/stderr", F_OK), 0);
    assert_failed(evaluate_point(2, POINT(5)), "exit status 1");
    ck_assert_uint_eq(count_runs(), 6);
    assert_failed(evaluate_point(2, POINT(5)), "exit status 1");
    ck_assert_uint_eq(count_runs(), 6);
}
END_TEST

START_TEST(test_reattached_command_runs_once) {
    open_script(WAIT_FOR_GO_FILE, "", 1);
    start_and_kill_runner();
    wait_for_number("pid");
    if (_i) {
        write_file("go", "");
        wait_for_number("study/trials/t1/.status");
    }
    start_evaluation(1, POINT(7));
    if (!_i) {
        Outcome outcome;
        ck_assert_int_eq(evaluator_wait(evaluator, 0.1, &outcome, nullptr), GASURR_OK);
        ck_assert_int_eq(outcome.kind, OUTCOME_NONE);
        write_file("go", "");
    }
    assert_done(wait_for_outcome(), 7);
    ck_assert_uint_eq(count_runs(), 1);
}
END_TEST

START_TEST(test_attempt_for_other_point_is_not_reattached) {
    open_script("", "", 1);
    assert_done(evaluate_point(1, POINT(7)), 7);
    assert_done(evaluate_point(1, POINT(8)), 8);
    ck_assert_str_eq(read_file("study/trials/t1.unused-1/stdout"), "7\n");
}
END_TEST

START_TEST(test_timeout_applies_without_runner) {
    open_script(WAIT_FOR_GO_FILE, "timeout: 0.3", 1);
    start_and_kill_runner();
    wait_for_number("study/trials/t1/.status");
    assert_failed(evaluate_point(1, POINT(7)), "timed out");
}
END_TEST

START_TEST(test_command_killed_with_runner_is_lost) {
    open_script(WAIT_FOR_GO_FILE, "", 1);
    start_and_kill_runner();
    int supervisor = wait_for_number("study/trials/t1/.lock");
    pid_t group = getpgid(wait_for_number("pid"));
    ck_assert_int_gt(group, 1);
    if (_i) {
        kill(supervisor, SIGKILL);
    }
    kill(-group, SIGKILL);
    wait_for_exit(supervisor);
    ck_assert_int_eq(evaluate_point(1, POINT(7)).kind, OUTCOME_LOST);
    write_file("go", "");
    assert_done(evaluate_point(1, POINT(7)), 7);
}
END_TEST

START_TEST(test_repeatedly_lost_trial_fails) {
    open_script(WAIT_FOR_GO_FILE, "retries: 3", 1);
    for (int i = 1; i <= 5; i++) {
        unlink("pid");
        start_evaluation(1, POINT(7));
        int command = wait_for_number("pid");
        kill(wait_for_number("study/trials/t1/.lock"), SIGKILL);
        ck_assert_int_eq(wait_for_outcome().kind, i < 5 ? OUTCOME_LOST : OUTCOME_FAILED);
        wait_for_exit(command);
    }
}
END_TEST

START_TEST(test_canceled_command_runs_again) {
    open_script("trap 'echo 0; exit 0' TERM; " WAIT_FOR_GO_FILE, "", 1);
    if (_i) {
        start_and_kill_runner();
    }
    start_evaluation(1, POINT(7));
    wait_for_number("study/trials/t1/.lock");
    int command = wait_for_number("pid");
    evaluator_cancel(evaluator);
    wait_for_exit(command);
    write_file("go", "");
    assert_done(evaluate_point(1, POINT(7)), 7);
}
END_TEST

static void ignore_signal(int) {}

START_TEST(test_sigint_interrupts_wait_not_command) {
    ck_assert_int_eq(setpgid(0, 0), 0);
    open_script(WAIT_FOR_GO_FILE, "", 1);
    start_evaluation(1, POINT(7));
    wait_for_number("pid");
    struct sigaction action = {.sa_handler = ignore_signal};
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGALRM, &action, nullptr);
    kill(0, SIGINT);
    ualarm(10000, 10000);
    Outcome outcome;
    ck_assert_int_eq(evaluator_wait(evaluator, INFINITY, &outcome, nullptr), GASURR_OK);
    ualarm(0, 0);
    ck_assert_int_eq(outcome.kind, OUTCOME_NONE);
    write_file("go", "");
    assert_done(wait_for_outcome(), 7);
}
END_TEST

START_TEST(test_unwritable_directory_fails_the_run) {
    open_script("", "", 1);
    write_file("study", "");
    ck_assert_int_eq(evaluator_start(evaluator, 1, "t1", POINT(1), &last_error), GASURR_FAILED);
    assert_contains(last_error.message, "cannot create the directory study");
    ck_assert_uint_eq(evaluator_count_open(evaluator), 0);
}
END_TEST

// Returns nullptr unless every outcome was correct.
static void *run_trials(void *directory) {
    SCRATCH(arena);
    Evaluator *thread_evaluator;
    EvaluatorOptions options = {.directory = directory};
    bool is_correct = evaluator_open(&config, &options, &thread_evaluator, nullptr) == GASURR_OK;
    for (size_t i = 0; is_correct && i < 20; i++) {
        Outcome outcome;
        const char *id = arena_format(&arena, "t%zu", i);
        is_correct = evaluator_start(thread_evaluator, i, id, POINT(i), nullptr) == GASURR_OK &&
                     evaluator_wait(thread_evaluator, 60, &outcome, nullptr) == GASURR_OK &&
                     outcome.kind == OUTCOME_DONE && outcome.outputs[0] == i;
    }
    evaluator_close(thread_evaluator);
    return is_correct ? directory : nullptr;
}

START_TEST(test_evaluators_work_on_threads_with_sigchld_ignored) {
    signal(SIGCHLD, SIG_IGN);
    open_script("", "", 1);
    char directories[][2] = {"a", "b", "c"};
    pthread_t threads[COUNT_OF(directories)];
    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        pthread_create(&threads[i], nullptr, run_trials, directories[i]);
    }
    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        void *result;
        pthread_join(threads[i], &result);
        ck_assert_ptr_nonnull(result);
    }
    signal(SIGCHLD, SIG_DFL); // the leak checker waits for a child
}
END_TEST

void add_tests(TCase *tests) {
    use_fixture(tests);
    tcase_add_test(tests, test_failure_keeps_reason_and_output);
    tcase_add_loop_test(tests, test_timeout_kills_process_group, 0, 2);
    tcase_add_test(tests, test_script_supervisor_is_the_fallback);
    tcase_add_test(tests, test_orphaned_child_is_killed);
    tcase_add_test(tests, test_retry_uses_clean_directory);
    tcase_add_loop_test(tests, test_reattached_command_runs_once, 0, 2);
    tcase_add_test(tests, test_attempt_for_other_point_is_not_reattached);
    tcase_add_test(tests, test_timeout_applies_without_runner);
    tcase_add_loop_test(tests, test_command_killed_with_runner_is_lost, 0, 2);
    tcase_add_test(tests, test_repeatedly_lost_trial_fails);
    tcase_add_loop_test(tests, test_canceled_command_runs_again, 0, 2);
    tcase_add_test(tests, test_sigint_interrupts_wait_not_command);
    tcase_add_test(tests, test_unwritable_directory_fails_the_run);
    tcase_add_test(tests, test_evaluators_work_on_threads_with_sigchld_ignored);
}
