// Runs a command on this host, under a supervisor that holds the attempt's lock.
#include "evaluate/attempt.h"
#include "evaluate/files.h"
#include "evaluate/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

constexpr double REATTACHED_POLL_SECONDS = 0.05;
constexpr double CANCEL_TIMEOUT_SECONDS = 5; // above the supervisor's grace period before SIGKILL

typedef struct {
    pid_t supervisor_pid, group_id; // 0 if unknown, or on another host
} ProcessIds;

static ProcessIds read_process_ids(int directory_fd) {
    SCRATCH(scratch);
    char *rest;
    ProcessIds ids = {.supervisor_pid = (pid_t)strtol(
                          file_read_text(directory_fd, ".lock", &scratch), &rest, 10)};
    ids.group_id = (pid_t)strtol(rest, &rest, 10);
    const char *local_suffix = arena_format(&scratch, " %s\n", process_get_host_name().text);
    return local_suffix && strcmp(rest, local_suffix) == 0 && ids.supervisor_pid > 1 &&
                   ids.group_id > 1
               ? ids
               : (ProcessIds){};
}

static bool load_supervisor_image(ExecutorState *state) {
    if (state->supervisor_fd < 0) {
        state->supervisor_fd = memfd_create("gasurr-supervisor", MFD_CLOEXEC);
        if (state->supervisor_fd >= 0 && write(state->supervisor_fd, SUPERVISOR_IMAGE,
                                               SUPERVISOR_SIZE) != (ssize_t)SUPERVISOR_SIZE) {
            fd_close(&state->supervisor_fd);
        }
    }
    return state->supervisor_fd >= 0;
}

// Starts the compiled supervisor, or the script where a memfd cannot be executed.
static gasurr_status start_supervisor(ExecutorState *state, Job *job, int lock_fd, int hangup_fd,
                                      gasurr_error *error) {
    Attempt *attempt = &state->attempts[job->slot];
    bool is_loaded = load_supervisor_image(state);
    ProcessOptions options = {.directory = attempt->path,
                              .fd_count = 6,
                              .fds = {-1, -1, -1, lock_fd, hangup_fd, state->supervisor_fd}};
    options.argv = attempt_build_argv(
        state, job, &(StringList){1, (const char *const[]){"/proc/self/fd/5"}}, 1);
    if (is_loaded && options.argv &&
        process_start(&options, &attempt->supervisor_pid, nullptr) == GASURR_OK) {
        return GASURR_OK;
    }
    const char *const shell[] = {"/bin/bash", "--posix",         "--norc",
                                 "-c",        SUPERVISOR_SCRIPT, "supervise"};
    options.argv = attempt_build_argv(state, job, &(StringList){COUNT_OF(shell), shell}, 1);
    options.fd_count = 5;
    TRY(arena_check(&job->arena, error));
    return process_start(&options, &attempt->supervisor_pid, error);
}

static gasurr_status local_launch(ExecutorState *state, Job *job, int, int lock_fd,
                                  gasurr_error *error) {
    // Only the supervisor holds the write end, so the pipe hangs up when it exits.
    int pipe_fds[2];
    if (pipe2(pipe_fds, O_CLOEXEC) != 0) {
        return error_failed(error, "cannot start the command: %s", strerror(errno));
    }
    gasurr_status status = start_supervisor(state, job, lock_fd, pipe_fds[1], error);
    close(pipe_fds[1]);
    if (status != GASURR_OK) {
        close(pipe_fds[0]);
        return status;
    }
    job->fd = pipe_fds[0];
    job->events = POLLIN;
    job->wake_time = INFINITY;
    return GASURR_OK;
}

// If the supervisor was killed, its command must not keep running unsupervised.
static void reap_supervisor(Job *job, Attempt *attempt, int directory_fd) {
    fd_close(&job->fd);
    process_kill_and_reap(attempt->supervisor_pid);
    attempt->supervisor_pid = 0;
    pid_t group_id =
        attempt_read_status(directory_fd) < 0 ? read_process_ids(directory_fd).group_id : 0;
    if (group_id) {
        kill(-group_id, SIGKILL);
    }
}

static gasurr_status local_poll(ExecutorState *state, Job *job, int directory_fd, bool *succeeded,
                                gasurr_error *) {
    Attempt *attempt = &state->attempts[job->slot];
    if (attempt->supervisor_pid) {
        reap_supervisor(job, attempt, directory_fd);
    } else if (attempt_is_locked(directory_fd)) {
        attempt->poll_count++;
        job->wake_time = clock_get_monotonic_time() + REATTACHED_POLL_SECONDS;
        return GASURR_OK;
    }
    int status = attempt_read_status(directory_fd);
    // What killed the runner, such as a shutdown, has probably killed this too.
    bool killed_with_runner = attempt->reattached && !attempt->poll_count &&
                              !attempt_has_timed_out(state, directory_fd, status) &&
                              (status == 128 + SIGKILL || status == 128 + SIGTERM);
    if (status < 0 || killed_with_runner) {
        job_fail(job, OUTCOME_LOST, "its process no longer exists");
    } else {
        *succeeded = attempt_check_status(state, job, directory_fd, status);
    }
    return GASURR_OK;
}

// False if the supervisor cannot be signalled.
static bool signal_supervisor(const Attempt *attempt) {
    SCOPED_FD directory_fd = attempt_open_directory(attempt);
    pid_t pid = attempt->supervisor_pid           ? attempt->supervisor_pid
                : attempt_is_locked(directory_fd) ? read_process_ids(directory_fd).supervisor_pid
                                                  : 0;
    return pid && kill(pid, SIGTERM) == 0;
}

static void wait_for_cancellation(Job *job, Attempt *attempt, double deadline) {
    SCOPED_FD directory_fd = attempt_open_directory(attempt);
    while (attempt_is_locked(directory_fd) && clock_get_monotonic_time() < deadline) {
        poll(nullptr, 0, 5);
    }
    if (attempt->supervisor_pid) {
        reap_supervisor(job, attempt, directory_fd);
    }
    // An attempt that has finished meanwhile stays, for the next run to read.
    if (!attempt_is_locked(directory_fd) && attempt_read_status(directory_fd) < 0) {
        attempt_rotate_directory(attempt, "cancelled");
    }
}

static void local_cancel(ExecutorState *state) {
    Evaluator *evaluator = state->evaluator;
    double deadline = 0;
    for (size_t i = 0; i < evaluator->options.jobs; i++) {
        if (job_is_running(&evaluator->jobs[i]) && signal_supervisor(&state->attempts[i])) {
            deadline = clock_get_monotonic_time() + CANCEL_TIMEOUT_SECONDS;
        }
    }
    for (size_t i = 0; i < evaluator->options.jobs; i++) {
        if (job_is_running(&evaluator->jobs[i])) {
            wait_for_cancellation(&evaluator->jobs[i], &state->attempts[i], deadline);
        }
    }
}

const Executor local_executor = {
    .launch = local_launch, .poll = local_poll, .cancel = local_cancel};
