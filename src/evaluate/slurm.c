// Runs a command as a Slurm job. The result is read from the trial directory, as for a local
// command; the queue only explains a job that terminated without one.
#include "evaluate/files.h"
#include "evaluate/process.h"
#include "evaluate/program.h"
#include "evaluate/slurm_queue.h"
#include "sheet/warnings.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

constexpr double FILE_DELAY_SECONDS = 90; // a network file system may show a new file this late

gasurr_status slurm_check(const Objective *objective, gasurr_error *error) {
    SCRATCH(scratch);
    static const char *const PROGRAMS[] = {"sbatch", "squeue", "scancel"};
    for (size_t i = 0; i < COUNT_OF(PROGRAMS); i++) {
        if (!program_find_on_path(PROGRAMS[i], &scratch)) {
            return error_invalid(error, "%s: the Slurm executor needs %s, which is not on PATH",
                                 objective->source_location, PROGRAMS[i]);
        }
    }
    static const char *const REJECTED_OPTIONS[] = {"--wait", "-W", "--quiet", "-Q"};
    for (size_t i = 0; i < objective->slurm_options.count; i++) {
        for (size_t k = 0; k < COUNT_OF(REJECTED_OPTIONS); k++) {
            if (strcmp(objective->slurm_options.items[i], REJECTED_OPTIONS[k]) == 0) {
                return error_invalid(error,
                                     "%s: remove the option %s; sbatch must print the job's "
                                     "id and return at once",
                                     objective->source_location, REJECTED_OPTIONS[k]);
            }
        }
    }
    return GASURR_OK;
}

// Slurm reads the whole path as a pattern: % starts a symbol, unless there is a backslash anywhere.
static const char *format_output_option(const char *path, Arena *arena) {
    char escape = strchr(path, '\\') ? '\\' : '%';
    Text option = {.arena = arena};
    text_format(&option, "--output=");
    for (; *path; path++) {
        text_append(&option, (char[]){*path, *path}, *path == escape ? 2 : 1);
    }
    text_format(&option, "/.slurm.log");
    return option.data;
}

static const char **build_sbatch_argv(const ExecutorState *state, Job *job) {
    const char *path = state->attempts[job->slot].path;
    const char *const fixed_options[] = {"--parsable",
                                         "--no-requeue",
                                         "--open-mode=append",
                                         format_output_option(path, &job->arena),
                                         arena_format(&job->arena, "--job-name=gasurr-%s", job->id),
                                         arena_format(&job->arena, "--chdir=%s", path),
                                         ".supervise"};
    const StringList lists[] = {{1, (const char *const[]){"sbatch"}},
                                state->evaluator->config->objective.slurm_options,
                                {COUNT_OF(fixed_options), fixed_options}};
    return attempt_build_argv(state, job, lists, COUNT_OF(lists));
}

// Whether `variable`, as NAME=VALUE, describes the allocation in which gasurr itself runs. sbatch
// would export it to the trial's job, where srun reads it as an option.
static bool is_allocation_variable(const char *variable) {
    static const char *const ALLOCATION[] = {"SLURM_",
                                             "SLURMD_",
                                             "SRUN_",
                                             "PMI_",
                                             "PMIX_",
                                             "CUDA_VISIBLE_DEVICES=",
                                             "ROCR_VISIBLE_DEVICES=",
                                             "GPU_DEVICE_ORDINAL=",
                                             "ZE_AFFINITY_MASK=",
                                             nullptr};
    static const char *const CLIENT_SETTINGS[] = {
        "SLURM_CONF",     "SLURM_CLUSTERS=", "SLURM_JWT=",  "SLURM_MPI_TYPE=", "SLURM_TIME_FORMAT=",
        "SLURM_ACCOUNT=", "SLURM_ROOT=",     "SLURM_HOME=", "PMIX_MCA_",       nullptr};
    return text_has_any_prefix(variable, ALLOCATION) &&
           !text_has_any_prefix(variable, CLIENT_SETTINGS);
}

// The prefixes of the environment variables that sbatch must not inherit.
static const char **list_unset_variables(Arena *arena) {
    static const char *const ALWAYS[] = {"SBATCH_WAIT=", "SBATCH_ARRAY_INX=", "SBATCH_ERROR="};
    size_t variable_count = 0;
    for (bool is_nested = getenv("SLURM_JOB_ID"); is_nested && environ[variable_count];) {
        variable_count++;
    }
    const char **prefixes = NEW(arena, const char *, COUNT_OF(ALWAYS) + variable_count + 1);
    if (prefixes) {
        const char **next = mempcpy(prefixes, ALWAYS, sizeof ALWAYS);
        for (size_t i = 0; i < variable_count; i++) {
            if (is_allocation_variable(environ[i])) {
                *next++ = environ[i];
            }
        }
    }
    return prefixes;
}

// sbatch writes the id directly to .job, so it survives if the runner is killed meanwhile.
// A rejected submission is retried after the next poll.
static gasurr_status slurm_launch(ExecutorState *state, Job *job, int directory_fd, int lock,
                                  gasurr_error *error) {
    Attempt *attempt = &state->attempts[job->slot];
    SlurmController *controller = &state->slurm;
    attempt->slurm = (SlurmJob){.update_time = clock_get_monotonic_time()};
    if (controller->backoff_time > 0) {
        return GASURR_OK;
    }
    Text script = {.arena = &job->arena};
    text_append(&script, SUPERVISOR_SCRIPT, strlen(SUPERVISOR_SCRIPT));
    const char **argv = build_sbatch_argv(state, job);
    const char **unset_prefixes = list_unset_variables(&job->arena);
    TRY(arena_check(&job->arena, error));
    SCOPED_FD out = openat(directory_fd, ".job", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    SCOPED_FD log =
        openat(directory_fd, ".sbatch.log", O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (out < 0 || log < 0 || !file_write(directory_fd, ".supervise", &script, 0666)) {
        return error_failed(error, "cannot write in %s: %s", attempt->path, strerror(errno));
    }
    pid_t pid;
    ProcessOptions options = {argv, attempt->path, 4, {-1, out, log, lock}, unset_prefixes};
    TRY(process_start(&options, &pid, error));
    while (!process_wait_until(pid, INFINITY)) {
    }
    process_kill_and_reap(pid);
    fsync(out);
    if (slurm_read_id(job, attempt, directory_fd)) {
        controller->submit_deadline = clock_get_monotonic_time() + SLURM_TIMEOUT_SECONDS;
        controller->submit_error[0] = '\0';
    } else {
        controller->backoff_time = attempt->slurm.update_time = clock_get_monotonic_time();
        snprintf(controller->submit_error, sizeof controller->submit_error,
                 "sbatch rejected trial %s:\n%s", job->id,
                 file_read_tail(log, 5, 900, &job->arena));
    }
    return GASURR_OK;
}

// Every job has the same options. So once Slurm has accepted one, a rejection is likely transient:
// it comes from a limit on queued jobs, or from a controller that is busy or down.
static gasurr_status retry_submission(ExecutorState *state, Job *job, int directory_fd,
                                      gasurr_error *error) {
    const Attempt *attempt = &state->attempts[job->slot];
    const SlurmController *controller = &state->slurm;
    if (controller->backoff_time > 0) {
        return GASURR_OK;
    }
    if (*controller->submit_error && clock_get_monotonic_time() > controller->submit_deadline) {
        return error_failed(error, "%s", controller->submit_error);
    }
    if (!attempt->slurm.terminal_state) {
        return GASURR_OK; // squeue has yet to confirm that there is no such job
    }
    SCOPED_FD lock = -1;
    TRY(attempt_lock(attempt, directory_fd, &lock, error));
    return slurm_launch(state, job, directory_fd, lock, error);
}

// For a job that terminated with neither an exit status nor a reason.
static void handle_missing_status(Job *job, Attempt *attempt, int log) {
    SlurmJob *slurm = &attempt->slurm;
    slurm->end_time = slurm->end_time > 0 ? slurm->end_time : clock_get_monotonic_time();
    bool has_just_ended = slurm->was_listed || !attempt->reattached;
    if (has_just_ended && clock_get_monotonic_time() < slurm->end_time + FILE_DELAY_SECONDS) {
        return;
    }
    if (log < 0 && slurm->terminal_state != &SLURM_NOT_LISTED) {
        job_fail(job, OUTCOME_FAILED, "Slurm job %lu wrote nothing; do the nodes share %s?",
                 slurm->id, attempt->path);
    } else {
        job_fail(job, OUTCOME_LOST, "Slurm job %lu left no exit status%s", slurm->id,
                 file_format_stderr_suffix(log, &job->arena));
    }
}

// For a job that terminated without success. Its log outlives the controller's record, and reports
// a memory limit where the state is only FAILED or CANCELLED.
static void handle_terminal_state(const ExecutorState *state, Job *job, int directory_fd,
                                  int status) {
    Attempt *attempt = &state->attempts[job->slot];
    SCRATCH(scratch);
    SCOPED_FD log = file_open(directory_fd, ".slurm.log");
    const SlurmTerminalState *logged =
        slurm_find_logged_state(file_read_tail(log, 20, 4000, &scratch));
    const SlurmTerminalState *terminal_state = attempt->slurm.terminal_state;
    if (logged && (terminal_state->kind == OUTCOME_NONE || logged->kind == OUTCOME_FAILED)) {
        terminal_state = logged;
    }
    if (terminal_state->kind != OUTCOME_NONE) {
        job_fail(job, terminal_state->kind, "Slurm job %lu ended as %s", attempt->slurm.id,
                 terminal_state->name);
    } else if (status > 0) {
        attempt_check_status(state, job, directory_fd, status);
    } else {
        handle_missing_status(job, attempt, log);
    }
}

// Reports an unusual pending reason, and stops the run if the job can never start.
static gasurr_status handle_pending(ExecutorState *state, Job *job, gasurr_error *error) {
    const Attempt *attempt = &state->attempts[job->slot];
    SlurmJob slurm = attempt->slurm;
    const char *reason = slurm.pending_reason;
    if (slurm.is_unschedulable && attempt->reattached && slurm_cancel_job(attempt)) {
        // An earlier run submitted it, perhaps with other options.
        job_fail(job, OUTCOME_LOST, "Slurm job %lu could not start (%s)", slurm.id, reason);
    } else if (slurm.is_unschedulable) {
        slurm_cancel_jobs(state, true);
        return error_failed(error,
                            "Slurm job %lu of trial %s can never start (%s). Correct the "
                            "executor's options at %s, and run again",
                            slurm.id, job->id, reason,
                            state->evaluator->config->objective.source_location);
    } else if (*reason && strcmp(reason, state->slurm.reported_reason) != 0 &&
               !text_has_any_prefix(
                   reason, (const char *const[]){"None", "Priority", "Resources", nullptr})) {
        memcpy(state->slurm.reported_reason, reason, sizeof slurm.pending_reason);
        Warnings warnings = {.arena = &job->arena};
        warnings_add(&warnings, "a Slurm job is pending (%s)", reason);
        warnings_emit(&warnings);
    }
    return GASURR_OK;
}

static gasurr_status slurm_poll_job(ExecutorState *state, Job *job, int directory_fd,
                                    bool *succeeded, gasurr_error *error) {
    Attempt *attempt = &state->attempts[job->slot];
    job->wake_time = clock_get_monotonic_time() +
                     clamp((clock_get_monotonic_time() - job->start_time) / 20, 0.1, 2);
    if (!slurm_read_id(job, attempt, directory_fd) && attempt_is_locked(directory_fd)) {
        attempt->slurm.terminal_state = nullptr; // the sbatch of a killed run is still running
        attempt->slurm.update_time = clock_get_monotonic_time();
        return GASURR_OK;
    }
    state->slurm.has_started_job =
        state->slurm.has_started_job || file_exists(directory_fd, ".started");
    if (attempt_read_status(directory_fd) != 0) {
        TRY(slurm_update_job(state, job, 0, error));
    }
    int status = attempt_read_status(directory_fd);
    if (status == 0) {
        *succeeded = attempt_check_status(state, job, directory_fd, status);
    } else if (!attempt->slurm.id && !file_exists(directory_fd, ".started")) {
        return retry_submission(state, job, directory_fd, error);
    } else if (attempt->slurm.terminal_state) {
        // A nonzero status counts only now: pre-emption may have caused it.
        handle_terminal_state(state, job, directory_fd, status);
    } else if (attempt->slurm.is_pending) {
        return handle_pending(state, job, error);
    }
    return GASURR_OK;
}

static void slurm_cancel(ExecutorState *state) {
    slurm_cancel_jobs(state, false);
}

const Executor slurm_executor = {
    .launch = slurm_launch, .poll = slurm_poll_job, .cancel = slurm_cancel};
