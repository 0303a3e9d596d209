// Runs inside with_slurm.sh, against a real cluster of one node.
#include "support/evaluator_fixture.h"

#include "evaluate/process.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// Each run adds a line to the file "runs", writes its job id to "job", and waits for "go".
static void open_slurm(const char *script, const char *keys, const char *options, size_t jobs) {
    SCRATCH(arena);
    write_file("sim.sh", arena_format(&arena,
                                      "top=../../..; echo >>$top/runs; echo $$ >$top/pid\n"
                                      "echo $SLURM_JOB_ID >$top/job\n"
                                      "until [ -e $top/go ]; do sleep 0.02; done\n%s\necho $1\n",
                                      script));
    open_config(arena_format(&arena,
                             X_TO_Y "objective: {command: 'sh sim.sh {x} \"a $b\"', %s"
                                    "executor: {type: slurm, options: [%s]}}",
                             keys, options),
                jobs);
}

static void run_shell(const char *command) {
    const char *const argv[] = {"sh", "-c", command, nullptr};
    pid_t pid;
    ProcessOptions launch = {.argv = argv, .fd_count = 3, .fds = {-1, -1, STDERR_FILENO}};
    ck_assert_int_eq(process_start(&launch, &pid, nullptr), GASURR_OK);
    process_wait_until(pid, INFINITY);
    ck_assert_int_eq(process_kill_and_reap(pid), 0);
}

START_TEST(test_slurm_reports_result_failure_and_timeout) {
    setenv("SQUEUE_PARTITION", "urgent", 1); // would hide our jobs
    write_file("go", "");
    open_slurm("[ \"$2\" = 'a $b' ] || exit 9\n"
               "case $1 in 2) echo diverged >&2; exit 3;; 3) sleep 1000;; esac",
               "timeout: 2, ", "--time=5", 3);
    for (size_t i = 1; i <= 3; i++) {
        start_evaluation(i, POINT(i));
    }
    while (evaluator_count_open(evaluator)) {
        Outcome outcome = wait_for_outcome();
        if (outcome.number == 1) {
            assert_done(outcome, 1);
        } else {
            assert_failed(outcome, outcome.number == 2 ? "exit status 3; stderr ends: diverged"
                                                       : "timed out after 2 s");
        }
    }
}
END_TEST

START_TEST(test_slurm_reattaches_after_restart) {
    open_slurm("", "", "", 1);
    start_evaluation(1, POINT(7));
    open_slurm("", "", "", 1);
    start_evaluation(1, POINT(7));
    Outcome outcome;
    ck_assert_int_eq(evaluator_wait(evaluator, 0.3, &outcome, nullptr), GASURR_OK);
    ck_assert_int_eq(outcome.kind, OUTCOME_NONE);
    write_file("go", "");
    assert_done(wait_for_outcome(), 7);
    ck_assert_str_eq(read_file("runs"), "\n");
}
END_TEST

static const char *const LOSSES[][2] = {
    {"sbatch --partition=urgent --exclusive --output=/dev/null --wrap=true", "PREEMPTED"},
    {"scontrol update nodename=node state=down reason=test", "NODE_FAIL"},
};

START_TEST(test_slurm_resubmits_after_node_loss) {
    open_slurm("", "", "", 1);
    start_evaluation(1, POINT(7));
    wait_for_number("job");
    run_shell(LOSSES[_i][0]);
    Outcome outcome = wait_for_outcome();
    ck_assert_msg(outcome.kind == OUTCOME_LOST, "%s", outcome.reason);
    assert_contains(outcome.reason, LOSSES[_i][1]);
    wait_for_exit(wait_for_number("pid"));
    run_shell("scontrol update nodename=node state=resume 2>/dev/null || true");
    write_file("go", "");
    assert_done(evaluate_point(1, POINT(7)), 7);
}
END_TEST

START_TEST(test_slurm_unlisted_job_is_lost) {
    open_slurm("", "", "--hold", 1);
    start_evaluation(1, POINT(7));
    run_shell("scancel $(cat study/trials/t1/.job); echo 999999 >study/trials/t1/.job");
    open_slurm("", "", "", 1);
    ck_assert_int_eq(evaluate_point(1, POINT(7)).kind, OUTCOME_LOST);
}
END_TEST

START_TEST(test_slurm_cancel_terminates_job) {
    open_slurm("", "", "", 1);
    start_evaluation(1, POINT(7));
    wait_for_number("job");
    evaluator_cancel(evaluator);
    wait_for_exit(wait_for_number("pid"));
    run_shell("until squeue -h -t all -j $(cat job) -o %T | grep CANCELLED; do sleep 0.1; done");
}
END_TEST

START_TEST(test_slurm_rejected_job_stops_run) {
    open_slurm("", "", "--partition=none", 1);
    start_evaluation(1, POINT(1));
    ck_assert_int_eq(evaluator_wait(evaluator, 60, &(Outcome){}, &last_error), GASURR_FAILED);
    assert_contains(last_error.message, "invalid partition");
}
END_TEST

static const char *const DIRECTORIES[] = {"100%j%%", "a\\b%j"};

START_TEST(test_slurm_escapes_output_path) {
    ck_assert(mkdir(DIRECTORIES[_i], 0777) == 0 && chdir(DIRECTORIES[_i]) == 0);
    setenv("SBATCH_ARRAY_INX", "1-3", 1);
    setenv("SBATCH_WAIT", "1", 1);
    open_slurm("", "", "", 1);
    start_evaluation(1, POINT(7));
    wait_for_number("job");
    write_file("go", "");
    assert_done(wait_for_outcome(), 7);
}
END_TEST

START_TEST(test_slurm_finds_job_without_recorded_id) {
    open_slurm("", "", "--hold", 1);
    start_evaluation(1, POINT(7));
    run_shell("mv study/trials/t1/.job id");
    open_slurm("", "", "--partition=none", 1);
    start_evaluation(1, POINT(7));
    Outcome outcome;
    ck_assert_int_eq(evaluator_wait(evaluator, 0.3, &outcome, nullptr), GASURR_OK);
    write_file("go", "");
    run_shell("scontrol release $(cat id)");
    assert_done(wait_for_outcome(), 7);
}
END_TEST

// Slurm looks at its time limits every 30 s.
START_TEST(test_slurm_time_limit_fails_trial) {
    open_slurm("", "", "--time=1", 1);
    start_evaluation(1, POINT(7));
    wait_for_number("job");
    run_shell("scontrol update jobid=$(cat job) endtime=now+1");
    assert_failed(wait_for_outcome(), "ended as TIMEOUT");
    run_shell("echo 999999 >study/trials/t1/.job"); // now only its log tells
    open_slurm("", "", "", 1);
    assert_failed(evaluate_point(1, POINT(7)), "ended as TIMEOUT");
}
END_TEST

// The solver handles SIGTERM by printing a partial value. Only a job step receives that signal.
static const char *const GRACE_COMMANDS[] = {"srun sh solver.sh 0 2>/dev/null; exit",
                                             "srun sh solver.sh 3; exit", "sh solver.sh 0; exit"};

START_TEST(test_slurm_preemption_with_grace_time_discards_signalled_result) {
    write_file("solver.sh", "trap 'echo 1; exit $1' TERM; echo $$ >../../../solver\n"
                            "until [ -e ../../../finish ]; do sleep 0.02; done; echo 7\n");
    write_file("go", "");
    open_slurm(GRACE_COMMANDS[_i], "files: [solver.sh], ", "--partition=grace", 1);
    start_evaluation(1, POINT(7));
    wait_for_number("solver");
    run_shell(
        "sbatch --partition=urgent --exclusive --output=/dev/null --wrap=true\n"
        "until scontrol show job $(cat job) | grep -q ' PreemptTime=[0-9]'; do sleep 0.1; done");
    if (_i < 2) {
        Outcome outcome = wait_for_outcome();
        ck_assert_int_eq(outcome.kind, OUTCOME_LOST);
        assert_contains(outcome.reason, "PREEMPTED");
        start_evaluation(1, POINT(7));
    }
    write_file("finish", "");
    assert_done(wait_for_outcome(), 7);
}
END_TEST

// Imports the environment of a real job step, as if gasurr ran in it.
START_TEST(test_slurm_trial_ignores_enclosing_allocation) {
    run_shell("srun --mem=100 --ntasks=2 --cpus-per-task=2 sh -c "
              "'[ $SLURM_PROCID = 1 ] || env | grep ^S[LR]U >variables'");
    SCRATCH(arena);
    char *variables = arena_strdup(&arena, read_file("variables"));
    assert_contains(variables, "SLURM_NTASKS=2");
    for (char *value; (value = strsep(&variables, "\n")) && *value;) {
        const char *name = strsep(&value, "=");
        setenv(name, value, 1);
    }
    write_file("go", "");
    open_slurm("[ \"$(srun echo task)\" = task ] || exit 9", "", "--mem-per-cpu=20", 1);
    assert_done(evaluate_point(1, POINT(7)), 7);
}
END_TEST

START_TEST(test_slurm_time_above_partition_limit_stops_run) {
    open_slurm("", "", "--partition=grace, --time=11", 1);
    start_evaluation(1, POINT(7));
    ck_assert_int_eq(evaluator_wait(evaluator, 60, &(Outcome){}, &last_error), GASURR_FAILED);
    assert_contains(last_error.message, "PartitionTimeLimit");
    run_shell("[ -z \"$(squeue --noheader --states=PENDING --partition=grace)\" ]");
    write_file("go", "");
    open_slurm("", "", "--partition=grace, --time=10", 1);
    assert_done(evaluate_point(1, POINT(7)), 7);
}
END_TEST

void add_tests(TCase *tests) {
    use_fixture(tests);
    tcase_add_loop_test(tests, test_slurm_preemption_with_grace_time_discards_signalled_result, 0,
                        COUNT_OF(GRACE_COMMANDS));
    tcase_add_test(tests, test_slurm_trial_ignores_enclosing_allocation);
    tcase_add_test(tests, test_slurm_time_above_partition_limit_stops_run);
    tcase_add_test(tests, test_slurm_reports_result_failure_and_timeout);
    tcase_add_test(tests, test_slurm_reattaches_after_restart);
    tcase_add_test(tests, test_slurm_unlisted_job_is_lost);
    tcase_add_test(tests, test_slurm_cancel_terminates_job);
    tcase_add_test(tests, test_slurm_rejected_job_stops_run);
    tcase_add_loop_test(tests, test_slurm_resubmits_after_node_loss, 0, COUNT_OF(LOSSES));
    tcase_add_loop_test(tests, test_slurm_escapes_output_path, 0, COUNT_OF(DIRECTORIES));
    tcase_add_test(tests, test_slurm_finds_job_without_recorded_id);
    tcase_add_test(tests, test_slurm_time_limit_fails_trial);
}
