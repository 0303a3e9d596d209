// Scripts stand in for Slurm's programs, to reach what a healthy cluster of one node does not.
// No job runs: each test writes what a job would leave, and what squeue would list.
#include "support/evaluator_fixture.h"

#include "evaluate/files.h"

#include <gasurr/lab.h>

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define TRIAL "study/trials/t1/"

// `sbatch` answers as the script given; $n counts its calls.
static void open_mock(const char *sbatch, size_t jobs) {
    SCRATCH(arena);
    char root[4096];
    ck_assert(getcwd(root, sizeof root));
    setenv("TOP", root, 1);
    setenv("PATH", arena_format(&arena, "%s:/usr/bin:/bin", root), 1);
    write_file("sbatch", arena_format(&arena,
                                      "#!/bin/sh\ncd \"$TOP\"; echo >>submitted\n"
                                      "n=$(wc -l <submitted)\n%s\n",
                                      sbatch));
    write_file("squeue", "#!/bin/sh\necho >>polled; [ ! -e down ] || exit 1\n"
                         "echo NAME JOBID STATE WORK_DIR\n"
                         "sed \"s|@|$TOP/study/trials|; /|/!s/$/|normal None/\" "
                         "\"queue${6#--clusters}\" || true\n");
    write_file("scancel", "#!/bin/sh\necho \"$@\" >>cancelled\n");
    open_config(X_TO_Y "objective: {command: 'echo {x}', executor: slurm}", jobs);
}

static size_t count_lines(const char *path) {
    return strlen(read_file(path));
}

// Nothing ends up to and including so many polls.
static void assert_waits(size_t polls) {
    while (count_lines("polled") < polls) {
        Outcome outcome;
        ck_assert_msg(evaluator_wait(evaluator, 0.05, &outcome, &last_error) == GASURR_OK, "%s",
                      last_error.message);
        ck_assert_msg(outcome.kind == OUTCOME_NONE, "%s", outcome.reason);
    }
}

static void assert_succeeds(size_t submissions) {
    write_file(TRIAL "stdout", "7\n");
    write_file(TRIAL ".status", "0\n");
    assert_done(wait_for_outcome(), 7);
    ck_assert_uint_eq(count_lines("submitted"), submissions);
}

// The state in squeue, if any; Slurm's log; and what becomes of a command that was killed.
static const struct {
    const char *state, *log;
    OutcomeKind kind;
    const char *reason;
} TERMINAL_CASES[] = {
    {"TIMEOUT", "", OUTCOME_FAILED, "TIMEOUT"},
    {"DEADLINE", "", OUTCOME_FAILED, "DEADLINE"},
    {"OUT_OF_MEMORY", "", OUTCOME_FAILED, "OUT_OF_MEMORY"},
    {"FAILED", "", OUTCOME_FAILED, "SIGKILL"},
    {"BOOT_FAIL", "", OUTCOME_LOST, "BOOT_FAIL"},
    {"NODE_FAIL", "", OUTCOME_LOST, "NODE_FAIL"},
    {"PREEMPTED", "JOB 1 ON n CANCELLED AT 12:00", OUTCOME_LOST, "PREEMPTED"},
    {"CANCELLED", "", OUTCOME_LOST, "CANCELLED"},
    {"CANCELLED", "Exceeded job memory limit\nJOB 1 ON n CANCELLED AT 12:00", OUTCOME_FAILED,
     "OUT_OF_MEMORY"},
    {nullptr, "Detected 1 oom-kill event(s)", OUTCOME_FAILED, "OUT_OF_MEMORY"},
    {nullptr, "JOB 1 ON n CANCELLED AT 12:00 DUE TO PREEMPTION", OUTCOME_LOST, "PREEMPTED"},
    {nullptr, "JOB 1 ON n CANCELLED AT 12:00 DUE TO JOB REQUEUE", OUTCOME_LOST, "CANCELLED"},
    {nullptr, "", OUTCOME_FAILED, "SIGKILL"},
};

static void list_first_job(const char *state) {
    SCRATCH(arena);
    write_file("queue", state ? arena_format(&arena, "gasurr-t1 1 %s @/t1\n", state) : "");
}

START_TEST(test_slurm_maps_terminal_state_to_outcome) {
    open_mock("echo $n", 1);
    start_evaluation(1, POINT(7));
    list_first_job(TERMINAL_CASES[_i].state);
    write_file(TRIAL ".slurm.log", TERMINAL_CASES[_i].log);
    write_file(TRIAL ".status", "137\n");
    Outcome outcome = wait_for_outcome();
    ck_assert_int_eq(outcome.kind, TERMINAL_CASES[_i].kind);
    assert_contains(outcome.reason, TERMINAL_CASES[_i].reason);
}

static const char *const ACTIVE_STATES[] = {
    "PENDING",     "RUNNING",   "SUSPENDED", "COMPLETING",   "CONFIGURING",
    "RESIZING",    "REQUEUED",  "STOPPED",   "REQUEUE_HOLD", "RESV_DEL_HOLD",
    "REQUEUE_FED", "SIGNALING", "STAGE_OUT", "SPECIAL_EXIT", "YET_TO_BE_NAMED"};

START_TEST(test_slurm_waits_for_active_state) {
    open_mock("echo $n", 1);
    start_evaluation(1, POINT(7));
    list_first_job(ACTIVE_STATES[_i]);
    write_file(TRIAL ".status", "137\n");
    assert_waits(1);
    assert_succeeds(1);
}

START_TEST(test_slurm_reads_delayed_result) {
    open_mock("echo $n", 1);
    start_evaluation(1, POINT(7));
    list_first_job(_i ? "COMPLETED" : nullptr);
    assert_waits(1);
    assert_succeeds(1);
}

START_TEST(test_slurm_keeps_job_while_squeue_fails) {
    signal(SIGCHLD, _i ? SIG_IGN : SIG_DFL);
    open_mock("echo $n", 1);
    start_evaluation(1, POINT(7));
    write_file("down", "");
    open_mock("echo $n", 1);
    start_evaluation(1, POINT(7));
    assert_waits(1);
    assert_succeeds(1);
}

START_TEST(test_slurm_finds_job_after_sbatch_timeout) {
    open_mock("echo 'gasurr-t1 5 PENDING @/t1' >queue; echo Socket timed out >&2; exit 1", 1);
    start_evaluation(1, POINT(7));
    assert_waits(2);
    assert_succeeds(1);
}

START_TEST(test_slurm_prefers_active_duplicate_job) {
    open_mock("echo $n", 1);
    start_evaluation(1, POINT(7));
    write_file("queue", "gasurr-t1 1 CANCELLED @/t1\ngasurr-t1 5 RUNNING @/t1\n");
    assert_waits(1);
    assert_succeeds(1);
}

START_TEST(test_slurm_ignores_unrelated_job) {
    open_mock("echo $n", 1);
    start_evaluation(1, POINT(7));
    write_file("queue", "other 1 RUNNING @/t1\ngasurr-t1 5 RUNNING /copy/trials/t1\n");
    evaluator_cancel(evaluator);
    ck_assert(!file_exists(AT_FDCWD, "cancelled"));
}

START_TEST(test_slurm_retries_after_submit_limit) {
    open_mock("[ $n != 2 ] || { echo AssocMaxSubmitJobLimit >&2; exit 1; }; echo $n", 3);
    list_first_job("RUNNING");
    for (size_t i = 1; i <= 3; i++) {
        start_evaluation(i, POINT(7));
    }
    ck_assert_uint_eq(count_lines("submitted"), 2);
    assert_waits(2);
    ck_assert(*read_file("study/trials/t2/.job") && *read_file("study/trials/t3/.job"));
    assert_succeeds(4);
}

START_TEST(test_slurm_resubmits_after_initial_rejection) {
    open_mock("echo Unable to contact slurm controller >&2; exit 1", 1);
    write_file("down", "");
    start_evaluation(1, POINT(7));
    ck_assert_int_eq(evaluator_wait(evaluator, 60, &(Outcome){}, &last_error), GASURR_FAILED);
    assert_contains(last_error.message, "Unable to contact");
    unlink("down");
    open_mock("echo $n", 1);
    start_evaluation(1, POINT(7));
    assert_waits(2);
    assert_succeeds(2);
}

START_TEST(test_slurm_polls_each_cluster) {
    open_mock("echo \"8;c$n\"", 2);
    start_evaluation(1, POINT(7));
    start_evaluation(2, POINT(7));
    write_file("queue=c1", "gasurr-t1 8 RUNNING @/t1\n");
    write_file("queue=c2", "gasurr-t2 8+0 RUNNING @/t2\n");
    evaluator_cancel(evaluator);
    ck_assert_str_eq(read_file("cancelled"), "8 --clusters=c1\n8 --clusters=c2\n");
}

START_TEST(test_slurm_rejects_quiet_option) {
    open_mock("", 1);
    assert_contains(
        get_check_error(X_TO_Y
                        "objective: {command: 'echo {x}', executor: {type: slurm, options: [-Q]}}"),
        "remove the option -Q");
}

// The origin's record is revoked; the sibling's state, if any, decides.
START_TEST(test_slurm_follows_sibling_of_revoked_job) {
    open_mock(_i == 2 ? "echo '1;origin'" : "echo 1", 1);
    start_evaluation(1, POINT(7));
    write_file("queue=origin", "gasurr-t1 1 REVOKED @/t1\n");
    const char *listing = _i == 2 ? "queue=all" : "queue";
    write_file(listing, "gasurr-t1 1 RUNNING @/t1\ngasurr-t1 1 REVOKED @/t1\n");
    write_file(TRIAL ".status", "137\n");
    assert_waits(2);
    write_file(listing, _i ? "gasurr-t1 1 TIMEOUT @/t1\ngasurr-t1 1 REVOKED @/t1\n"
                           : "gasurr-t1 1 REVOKED @/t1\n");
    assert_failed(wait_for_outcome(), _i ? "TIMEOUT" : "SIGKILL");
}

static const char *const PERMANENT_REASONS[] = {
    "PartitionTimeLimit", "PartitionNodeLimit", "QOSMaxWallDurationPerJobLimit",
    "AssocMaxMemPerJob",  "QOSMinGRES",         "DependencyNeverSatisfied"};

static void list_pending_job(const char *partitions, const char *reason) {
    SCRATCH(arena);
    write_file("queue",
               arena_format(&arena, "gasurr-t1 1 PENDING @/t1|%s %s\n", partitions, reason));
}

START_TEST(test_slurm_unschedulable_job_stops_run) {
    open_mock("echo $n", 1);
    start_evaluation(1, POINT(7));
    list_pending_job("normal", PERMANENT_REASONS[_i]);
    ck_assert_int_eq(evaluator_wait(evaluator, 60, &(Outcome){}, &last_error), GASURR_FAILED);
    assert_contains(last_error.message, PERMANENT_REASONS[_i]);
    ck_assert_str_eq(read_file("cancelled"), "1\n");
}

START_TEST(test_slurm_reattached_unschedulable_job_is_lost) {
    open_mock("echo $n", 1);
    start_evaluation(1, POINT(7));
    list_pending_job("normal", "PartitionTimeLimit");
    open_mock("echo $n", 1);
    ck_assert_int_eq(evaluate_point(1, POINT(7)).kind, OUTCOME_LOST);
    ck_assert_str_eq(read_file("cancelled"), "1\n");
}

static const char *const TRANSIENT_REASONS[][2] = {
    {"normal", "QOSMaxJobsPerUserLimit"},
    {"normal", "ReqNodeNotAvail, Reserved for maintenance"},
    {"normal", "PartitionConfig"},
    {"short,long", "PartitionTimeLimit"}};

static void record_warning(const char *message, void *) {
    write_file("warning", message);
}

START_TEST(test_slurm_reports_transient_pending_reason) {
    gasurr_set_warning_handler(record_warning, nullptr);
    open_mock("echo $n", 1);
    start_evaluation(1, POINT(7));
    list_pending_job(TRANSIENT_REASONS[_i][0], TRANSIENT_REASONS[_i][1]);
    assert_waits(1);
    assert_contains(read_file("warning"), TRANSIENT_REASONS[_i][1]);
    assert_succeeds(1);
}

// As the runs of a comparison do.
START_TEST(test_slurm_evaluators_share_one_poll) {
    open_mock("echo 1", 1);
    list_first_job("TIMEOUT");
    Evaluator *evaluators[8];
    SCRATCH(arena);
    for (size_t i = 0; i < COUNT_OF(evaluators); i++) {
        EvaluatorOptions options = {.directory = arena_format(&arena, "run%zu", i)};
        ck_assert_int_eq(evaluator_open(&config, &options, &evaluators[i], nullptr), GASURR_OK);
        ck_assert_int_eq(evaluator_start(evaluators[i], 1, "t1", POINT(7), nullptr), GASURR_OK);
    }
    for (size_t i = 0; i < COUNT_OF(evaluators); i++) {
        Outcome outcome;
        ck_assert_int_eq(evaluator_wait(evaluators[i], 60, &outcome, nullptr), GASURR_OK);
        assert_failed(outcome, "TIMEOUT");
        evaluator_close(evaluators[i]);
    }
    ck_assert_uint_le(count_lines("polled"), 2);
}

void add_tests(TCase *tests) {
    use_fixture(tests);
    tcase_add_loop_test(tests, test_slurm_follows_sibling_of_revoked_job, 0, 3);
    tcase_add_loop_test(tests, test_slurm_unschedulable_job_stops_run, 0,
                        COUNT_OF(PERMANENT_REASONS));
    tcase_add_test(tests, test_slurm_reattached_unschedulable_job_is_lost);
    tcase_add_loop_test(tests, test_slurm_reports_transient_pending_reason, 0,
                        COUNT_OF(TRANSIENT_REASONS));
    tcase_add_test(tests, test_slurm_evaluators_share_one_poll);
    tcase_add_loop_test(tests, test_slurm_maps_terminal_state_to_outcome, 0,
                        COUNT_OF(TERMINAL_CASES));
    tcase_add_loop_test(tests, test_slurm_waits_for_active_state, 0, COUNT_OF(ACTIVE_STATES));
    tcase_add_loop_test(tests, test_slurm_reads_delayed_result, 0, 2);
    tcase_add_loop_test(tests, test_slurm_keeps_job_while_squeue_fails, 0, 2);
    tcase_add_test(tests, test_slurm_finds_job_after_sbatch_timeout);
    tcase_add_test(tests, test_slurm_prefers_active_duplicate_job);
    tcase_add_test(tests, test_slurm_ignores_unrelated_job);
    tcase_add_test(tests, test_slurm_retries_after_submit_limit);
    tcase_add_test(tests, test_slurm_resubmits_after_initial_rejection);
    tcase_add_test(tests, test_slurm_polls_each_cluster);
    tcase_add_test(tests, test_slurm_rejects_quiet_option);
}
