#include "evaluate/slurm_queue.h"

#include "evaluate/files.h"
#include "evaluate/process.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

constexpr double CLIENT_TIMEOUT_SECONDS = 60; // for one call of squeue or scancel

constexpr double SCHEDULER_CYCLE_SECONDS = 90; // above the default sched_interval of 60
constexpr double IDLE_SECONDS = 10; // a listing unused for this long restarts its poll schedule

// The latest output of squeue for one cluster. It covers all of the user's jobs, so concurrent
// evaluators, such as the runs of a comparison, share it.
typedef struct Listing {
    struct Listing *next;
    const char *cluster; // "" for the default
    Arena arena;         // of `text`
    const char *text;
    gasurr_error error;
    double request_time, next_poll_time, first_use_time, last_use_time;
} Listing;

static struct {
    pthread_mutex_t mutex;
    Arena arena;
    Listing *first;
} listings = {.mutex = PTHREAD_MUTEX_INITIALIZER};

const SlurmTerminalState SLURM_NOT_LISTED = {"NOT_LISTED", OUTCOME_NONE, nullptr};

// In any other state, such as COMPLETING, SUSPENDED or REQUEUE_HOLD, a job is active. A log is
// searched in this order, since each of its messages may also say CANCELLED.
static const SlurmTerminalState TERMINAL_STATES[] = {
    {"COMPLETED", OUTCOME_NONE, nullptr},
    {"FAILED", OUTCOME_NONE, nullptr},
    {"TIMEOUT", OUTCOME_FAILED, "DUE TO TIME LIMIT"},
    {"DEADLINE", OUTCOME_FAILED, nullptr},
    {"OUT_OF_MEMORY", OUTCOME_FAILED, "oom-kill event"},
    {"OUT_OF_MEMORY", OUTCOME_FAILED, "oom_kill event"},
    {"OUT_OF_MEMORY", OUTCOME_FAILED, "Exceeded job memory limit"},
    {"PREEMPTED", OUTCOME_LOST, "DUE TO PREEMPTION"},
    {"NODE_FAIL", OUTCOME_LOST, "DUE TO NODE FAILURE"},
    {"BOOT_FAIL", OUTCOME_LOST, nullptr},
    {"CANCELLED", OUTCOME_LOST, " CANCELLED AT "},
};

const SlurmTerminalState *slurm_find_logged_state(const char *log) {
    for (size_t i = 0; i < COUNT_OF(TERMINAL_STATES); i++) {
        if (TERMINAL_STATES[i].log_message && strstr(log, TERMINAL_STATES[i].log_message)) {
            return &TERMINAL_STATES[i];
        }
    }
    return nullptr;
}

// Whether `text` starts with `word` and then `end`.
static bool starts_with(const char *text, const char *word, char end) {
    return strncmp(text, word, strlen(word)) == 0 && text[strlen(word)] == end;
}

static const SlurmTerminalState *find_terminal_state(const char *state) {
    for (size_t i = 0; i < COUNT_OF(TERMINAL_STATES); i++) {
        if (starts_with(state, TERMINAL_STATES[i].name, ' ')) {
            return &TERMINAL_STATES[i];
        }
    }
    return nullptr;
}

bool slurm_read_id(Job *job, Attempt *attempt, int directory_fd) {
    if (!attempt->slurm.id) {
        SCRATCH(scratch);
        SCOPED_FD file = file_open(directory_fd, ".job");
        const char *line = file_read_tail(file, 1, 200, &scratch); // ID or ID;CLUSTER
        const char *cluster = strchr(line, ';');
        if (isdigit((unsigned char)*line)) {
            attempt->slurm =
                (SlurmJob){.id = strtoul(line, nullptr, 10),
                           .id_time = clock_get_monotonic_time(),
                           .update_time = clock_get_monotonic_time(),
                           .cluster = cluster ? arena_strdup(&job->arena, cluster + 1) : nullptr};
        }
    }
    return attempt->slurm.id;
}

// Runs a client program on `cluster`, which is optional. `argv` ends with two nullptr entries; the
// first is reserved for --clusters.
static gasurr_status run_client(const char **argv, const char *cluster, Text *output,
                                gasurr_error *error) {
    size_t end = 0;
    while (argv[end]) {
        end++;
    }
    argv[end] =
        cluster && *cluster ? arena_format(output->arena, "--clusters=%s", cluster) : nullptr;
    TRY(arena_check(output->arena, error));
    SCOPED_FD out = memfd_create("stdout", MFD_CLOEXEC);
    SCOPED_FD log = memfd_create("stderr", MFD_CLOEXEC);
    if (out < 0 || log < 0) {
        return error_failed(error, "cannot run %s: %s", argv[0], strerror(errno));
    }
    // These variables could filter jobs out of the listing.
    static const char *const UNSET_PREFIXES[] = {"SQUEUE_", "SCANCEL_", "SLURM_CLUSTERS=", nullptr};
    pid_t pid;
    ProcessOptions options = {
        .argv = argv, .fd_count = 3, .fds = {-1, out, log}, .unset_prefixes = UNSET_PREFIXES};
    TRY(process_start(&options, &pid, error));
    process_wait_until(pid, clock_get_monotonic_time() + CLIENT_TIMEOUT_SECONDS);
    int status = process_kill_and_reap(pid);
    if (status != 0 || !file_read_range(out, 0, (size_t)file_get_size(out), output)) {
        return error_failed(error, "%s failed with %s%s", argv[0],
                            process_describe_status(status, output->arena),
                            file_format_stderr_suffix(log, output->arena));
    }
    return GASURR_OK;
}

// Whether `reason` says that the job's request violates a limit or can never be satisfied.
static bool is_permanent_reason(const char *reason, bool has_started_job, double age_seconds) {
    static const char *const PATTERNS[] = {
        "PartitionTimeLimit", "BadConstraints",   "DependencyNeverSatisfied",
        "InvalidAccount",     "InvalidQOS",       "AccountNotAllowed",
        "QOSNotAllowed",      "MaxMemPerLimit",   "QOSMin*",
        "*Max*PerJob",        "*Max*PerJobLimit", "*Max*PerNode"};
    for (size_t i = 0; i < COUNT_OF(PATTERNS); i++) {
        if (fnmatch(PATTERNS[i], reason, 0) == 0) {
            return true;
        }
    }
    // Slurm also reports these while nodes are down or drained. PartitionConfig is moreover the
    // reason from submission until the scheduler's next cycle assigns a specific one.
    return !has_started_job &&
           (strcmp(reason, "PartitionNodeLimit") == 0 ||
            (strcmp(reason, "PartitionConfig") == 0 && age_seconds > SCHEDULER_CYCLE_SECONDS));
}

// `fields` is the rest of the job's line, which ends with "|PARTITIONS REASON".
static void parse_pending_reason(SlurmJob *job, const char *fields, bool has_started_job) {
    const char *separator = memrchr(fields, '|', strcspn(fields, "\n"));
    if (separator) {
        const char *reason = separator + strcspn(separator, " \n");
        // With several partitions, the reason may apply to only one of them.
        bool has_one_partition = !memchr(separator, ',', (size_t)(reason - separator));
        reason += *reason == ' ';
        snprintf(job->pending_reason, sizeof job->pending_reason, "%.*s",
                 (int)strcspn(reason, "\n"), reason);
        job->is_unschedulable =
            has_one_partition && is_permanent_reason(job->pending_reason, has_started_job,
                                                     job->update_time - job->id_time);
    }
}

// Matches by name and id, since Slurm reuses ids. An active job with the trial's name and directory
// matches too: a failed sbatch may still have submitted it. `prefix` starts each line of that name.
static void parse_listing(Attempt *attempt, SlurmController *controller, const char *listing,
                          const char *prefix) {
    SlurmJob *job = &attempt->slurm;
    const SlurmTerminalState *terminal_state = &SLURM_NOT_LISTED;
    const char *active_state = nullptr;
    unsigned long active_id = 0;
    bool is_newly_revoked = false;
    for (const char *line = listing; (line = strstr(line, prefix)); line++) {
        char *rest;
        unsigned long id = strtoul(line + strlen(prefix), &rest, 10);
        const char *state = rest + strcspn(rest, " ");
        state += strspn(state, " ");
        const char *directory = state + strcspn(state, " ");
        const SlurmTerminalState *listed_state = find_terminal_state(state);
        if (starts_with(state, "REVOKED", ' ')) { // the sibling's line has the same id
            is_newly_revoked |= id == job->id && job->cluster && !job->is_revoked;
        } else if (listed_state) {
            terminal_state = id == job->id ? listed_state : terminal_state;
        } else if (id == job->id ||
                   (!active_id && *directory && starts_with(directory + 1, attempt->path, '|'))) {
            active_id = id;
            active_state = state;
        }
    }
    job->id_time = job->id ? job->id_time : job->update_time;
    job->id = active_id ? active_id : job->id;
    job->is_revoked |= is_newly_revoked;
    job->is_active = active_id || is_newly_revoked;
    job->is_pending = active_state && starts_with(active_state, "PENDING", ' ');
    job->terminal_state = job->is_active ? nullptr : terminal_state;
    job->end_time = job->is_active ? 0 : job->end_time;
    job->was_listed |= job->terminal_state != &SLURM_NOT_LISTED;
    if (job->is_pending) {
        parse_pending_reason(job, active_state, controller->has_started_job);
    }
    if (job->is_active) {
        controller->submit_deadline = clock_get_monotonic_time() + SLURM_TIMEOUT_SECONDS;
    }
}

// Jobs are not selected by id, as squeue fails for a single id that the controller has purged.
static gasurr_status run_squeue(Listing *listing, gasurr_error *error) {
    const char *argv[] = {"squeue",       "--me",         "--all",
                          "--federation", "--states=all", "--format=%j %i %T %Z|%P %r",
                          nullptr,        nullptr};
    arena_free(&listing->arena);
    Text output = {.arena = &listing->arena};
    TRY(run_client(argv, listing->cluster, &output, error));
    listing->text = text_get_string(&output);
    // A host that ignores SIGCHLD hides the exit status, and no output must not mean no jobs.
    return strstr(listing->text, "NAME JOBID") ? GASURR_OK
                                               : error_failed(error, "squeue printed no job list");
}

// The caller holds the mutex. nullptr if memory ran out.
static const Listing *get_listing(const char *cluster, double min_time) {
    Listing *listing = listings.first;
    while (listing && strcmp(listing->cluster, cluster) != 0) {
        listing = listing->next;
    }
    if (!listing) {
        const char *name = arena_strdup(&listings.arena, cluster);
        listing = NEW(&listings.arena, Listing, 1);
        if (!name || !listing) {
            return nullptr;
        }
        *listing = (Listing){.next = listings.first, .cluster = name, .last_use_time = -INFINITY};
        listings.first = listing;
    }
    double now = clock_get_monotonic_time();
    if (now > listing->last_use_time + IDLE_SECONDS) {
        listing->first_use_time = listing->next_poll_time = now;
    }
    if (now >= listing->next_poll_time || listing->request_time < min_time) {
        listing->request_time = now;
        listing->error.status = run_squeue(listing, &listing->error);
        now = clock_get_monotonic_time();
        // Frequent at first, so that a misconfiguration shows early; then rare, to limit the load.
        listing->next_poll_time = now + clamp((now - listing->first_use_time) / 4, 1, 30);
    }
    listing->last_use_time = now;
    return listing;
}

static gasurr_status apply_listing(ExecutorState *state, const Job *job, const Listing *listing,
                                   gasurr_error *error) {
    Attempt *attempt = &state->attempts[job->slot];
    SlurmController *controller = &state->slurm;
    if (listing->request_time > controller->backoff_time) {
        controller->backoff_time = 0;
    }
    if (listing->request_time <= fmax(attempt->slurm.update_time, job->start_time)) {
        return GASURR_OK;
    }
    attempt->slurm.update_time = listing->request_time;
    attempt->slurm.is_active = attempt->slurm.is_unschedulable = false;
    if (listing->error.status != GASURR_OK) { // tolerates a controller that restarts
        double elapsed = listing->request_time - fmax(controller->response_time, state->open_time);
        return elapsed < SLURM_TIMEOUT_SECONDS ? GASURR_OK : error_copy(error, &listing->error);
    }
    controller->response_time = listing->request_time;
    SCRATCH(scratch);
    const char *prefix = arena_format(&scratch, "\ngasurr-%s ", job->id);
    TRY(arena_check(&scratch, error));
    parse_listing(attempt, controller, listing->text, prefix);
    return GASURR_OK;
}

gasurr_status slurm_update_job(ExecutorState *state, const Job *job, double min_time,
                               gasurr_error *error) {
    const SlurmJob *slurm = &state->attempts[job->slot].slurm;
    // --clusters overrides --federation, so the sibling of a revoked job is searched in all.
    const char *cluster = slurm->is_revoked ? "all" : slurm->cluster ? slurm->cluster : "";
    pthread_mutex_lock(&listings.mutex);
    const Listing *listing = get_listing(cluster, min_time);
    gasurr_status status =
        listing ? apply_listing(state, job, listing, error) : error_no_memory(error);
    pthread_mutex_unlock(&listings.mutex);
    return status;
}

bool slurm_cancel_job(const Attempt *attempt) {
    SCRATCH(scratch);
    const char *argv[] = {"scancel", arena_format(&scratch, "%lu", attempt->slurm.id), nullptr,
                          nullptr};
    return run_client(argv, attempt->slurm.cluster, &(Text){.arena = &scratch}, nullptr) ==
           GASURR_OK;
}

void slurm_cancel_jobs(ExecutorState *state, bool pending_only) {
    Evaluator *evaluator = state->evaluator;
    for (size_t i = 0; i < evaluator->options.jobs; i++) {
        if (job_is_running(&evaluator->jobs[i])) {
            SCOPED_FD directory_fd = attempt_open_directory(&state->attempts[i]);
            slurm_read_id(&evaluator->jobs[i], &state->attempts[i], directory_fd);
        }
    }
    double now = clock_get_monotonic_time();
    for (size_t i = 0; i < evaluator->options.jobs; i++) {
        const Attempt *attempt = &state->attempts[i];
        if (job_is_running(&evaluator->jobs[i]) &&
            slurm_update_job(state, &evaluator->jobs[i], now, nullptr) == GASURR_OK &&
            attempt->slurm.is_active && (attempt->slurm.is_pending || !pending_only) &&
            slurm_cancel_job(attempt)) {
            SCOPED_FD directory_fd = attempt_open_directory(attempt);
            if (attempt_read_status(directory_fd) < 0) { // else it finished first
                attempt_rotate_directory(attempt, "cancelled");
            }
        }
    }
}
