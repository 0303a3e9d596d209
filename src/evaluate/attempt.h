// One attempt at a command, and the executors that run it. Its directory holds everything that a
// later runner needs to reattach to it:
//
//   stdin, stdout, stderr   the request, and the command's output
//   .lock                   locked while its local supervisor, or its sbatch, is running
//   .started, .status       written by the supervisor
//   .job                    the output of sbatch
#pragma once

#include "evaluate/driver.h"

#include <sys/types.h>

typedef struct SlurmTerminalState SlurmTerminalState;

// Times are monotonic.
typedef struct {
    unsigned long id;    // 0 while none is known
    const char *cluster; // if sbatch named one
    double id_time;      // when `id` became known
    double update_time;  // only a listing that was requested later applies to the job
    bool is_active;      // the last listing showed it queued or running
    bool is_pending;
    bool is_unschedulable; // pending for a reason that waiting does not resolve
    char pending_reason[128];
    bool is_revoked; // `cluster` passed it to a sibling in its federation
    bool was_listed;
    const SlurmTerminalState *terminal_state; // if it has terminated or is not listed
    double end_time; // when it was first found terminated without an exit status
} SlurmJob;

typedef struct {
    double response_time;    // of the last successful squeue
    double submit_deadline;  // 0 until Slurm has accepted or listed a job of this run
    char submit_error[1000]; // "" unless the last sbatch returned no id
    double backoff_time;     // of that error, until the next poll; nonzero suspends submissions
    bool has_started_job;
    char reported_reason[128]; // the pending reason of the last warning
} SlurmController;

typedef struct {
    const char *path;     // of the directory, absolute
    StringList arguments; // expanded
    bool reattached;
    size_t poll_count;    // polls that found it running
    pid_t supervisor_pid; // if it is a child of this process
    SlurmJob slurm;
} Attempt;

// What the executors share.
typedef struct {
    Evaluator *evaluator;
    Attempt *attempts; // for each slot
    int supervisor_fd; // a memfd that holds SUPERVISOR_IMAGE, or -1
    double open_time;
    SlurmController slurm;
} ExecutorState;

// `directory_fd` is the attempt's directory.
typedef struct {
    // Starts the attempt, which inherits `lock_fd`.
    gasurr_status (*launch)(ExecutorState *state, Job *job, int directory_fd, int lock_fd,
                            gasurr_error *error);
    // Finishes the job as failed or lost, or schedules the next poll, or sets `*succeeded`.
    gasurr_status (*poll)(ExecutorState *state, Job *job, int directory_fd, bool *succeeded,
                          gasurr_error *error);
    // Terminates every running job.
    void (*cancel)(ExecutorState *state);
} Executor;

extern const Executor local_executor, slurm_executor;

// The text of supervise.sh, and the compiled supervisor.c.
extern const char SUPERVISOR_SCRIPT[];
extern const unsigned char SUPERVISOR_IMAGE[];
extern const size_t SUPERVISOR_SIZE;

// Whether Slurm's programs are installed, and the options for sbatch can work.
[[nodiscard]] gasurr_status slurm_check(const Objective *objective, gasurr_error *error);

// -1 if the directory is missing.
int attempt_open_directory(const Attempt *attempt);

// Concatenates `lists`, the supervisor's arguments and nullptr. nullptr if memory ran out.
const char **attempt_build_argv(const ExecutorState *state, Job *job, const StringList *lists,
                                size_t count);

// The lock is held until every duplicate of `*lock_fd` is closed, which the caller must do.
[[nodiscard]] gasurr_status attempt_lock(const Attempt *attempt, int directory_fd, int *lock_fd,
                                         gasurr_error *error);
bool attempt_is_locked(int directory_fd);

// The recorded exit status, or -1.
int attempt_read_status(int directory_fd);

// Whether a recorded status means that the timeout terminated the command.
bool attempt_has_timed_out(const ExecutorState *state, int directory_fd, int status);

// True for a recorded status of 0. Any other finishes the job as failed.
bool attempt_check_status(const ExecutorState *state, Job *job, int directory_fd, int status);

// The number of earlier attempts, named DIRECTORY.SUFFIX-1, DIRECTORY.SUFFIX-2 and so on.
size_t attempt_count_rotated(const Attempt *attempt, const char *suffix);

// Renames the directory to the next such name.
bool attempt_rotate_directory(const Attempt *attempt, const char *suffix);
