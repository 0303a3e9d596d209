#include "evaluate/recovery.h"

#include "evaluate/attempt_outputs.h"
#include "evaluate/files.h"
#include "evaluate/journal.h"

#include <fcntl.h>

static gasurr_status read_attempt(const Evaluator *evaluator, Job *job, const Attempt *attempt,
                                  int directory_fd, gasurr_error *error) {
    int exit_status = attempt_read_status(directory_fd);
    if (exit_status != 0) {
        bool is_running = attempt_is_locked(directory_fd) ||
                          *file_read_text(directory_fd, ".job", &job->arena); // submitted to Slurm
        job->outcome.kind = exit_status < 0 && is_running ? OUTCOME_NONE : OUTCOME_LOST;
        return GASURR_OK;
    }
    OutputParser parser;
    TRY(output_parser_open(&parser, evaluator->config, &job->arena, error));
    return attempt_read_outputs(evaluator, job, attempt, &parser, directory_fd,
                                &(Text){.arena = &job->arena}, error);
}

static gasurr_status read_trial(const Evaluator *evaluator, Job *job, double *end_time,
                                gasurr_error *error) {
    const char *directory = evaluator->options.directory;
    Attempt attempt = {.path = arena_format(&job->arena, "%s/trials/%s", directory, job->id)};
    TRY(job_reset(evaluator, job, error));
    SCOPED_FD directory_fd = attempt_open_directory(&attempt);
    if (directory_fd >= 0) {
        *end_time = file_get_modification_time(directory_fd, ".status");
        return read_attempt(evaluator, job, &attempt, directory_fd, error);
    }
    char path[PATH_MAX];
    journal_format_path(path, directory, job->outcome.number);
    JournalEntry entry =
        job->x ? journal_read(path, evaluator->config, job->x, &job->arena) : (JournalEntry){};
    *end_time = file_get_modification_time(AT_FDCWD, path);
    job->outcome.kind = entry.is_running ? OUTCOME_NONE : OUTCOME_LOST;
    if (entry.response) {
        job_parse_response(evaluator, job, entry.response);
    }
    return arena_check(&job->arena, error);
}

gasurr_status recovery_read_outcome(const Config *config, const char *study_directory,
                                    size_t number, const gasurr_record *record, Arena *arena,
                                    Outcome *outcome, double *end_time, gasurr_error *error) {
    Evaluator evaluator = {.config = config, .options.directory = study_directory};
    Job job = {.arena = *arena, .id = record->id, .x = record->x, .outcome.number = number};
    gasurr_status status = read_trial(&evaluator, &job, end_time, error);
    *arena = job.arena;
    *outcome = job.outcome;
    return status;
}
