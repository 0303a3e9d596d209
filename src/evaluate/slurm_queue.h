// The state of jobs according to Slurm's controller, through squeue and scancel. Neither needs
// accounting.
#pragma once

#include "evaluate/attempt.h"

// How long squeue may fail, or sbatch reject every job, before the run stops.
constexpr double SLURM_TIMEOUT_SECONDS = 1800;

struct SlurmTerminalState {
    const char *name;
    OutcomeKind kind;        // OUTCOME_NONE where the recorded exit status decides
    const char *log_message; // optional: the text that reports this state in .slurm.log
};

// The state of a job that squeue does not list.
extern const SlurmTerminalState SLURM_NOT_LISTED;

// The terminal state that `log` reports, or nullptr.
const SlurmTerminalState *slurm_find_logged_state(const char *log);

// Reads the job's id from .job, unless it is known. False if there is none.
bool slurm_read_id(Job *job, Attempt *attempt, int directory_fd);

// Updates the job's SlurmJob from the listing that all evaluators of the process share. Runs squeue
// if a poll is due, or the listing is older than `min_time`. Fails after SLURM_TIMEOUT_SECONDS
// without a response.
[[nodiscard]] gasurr_status slurm_update_job(ExecutorState *state, const Job *job, double min_time,
                                             gasurr_error *error);

// False if scancel fails.
bool slurm_cancel_job(const Attempt *attempt);

// Cancels the jobs that squeue confirms as this run's. The next run reattaches to any other.
void slurm_cancel_jobs(ExecutorState *state, bool pending_only);
