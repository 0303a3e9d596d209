// Preserves the response that a worker writes after its runner has been killed.
//
// STUDY/workers/NUMBER holds the worker's process id and host, the request of that trial, and the
// bytes that the runner has read since. A relay process shares the worker's stdout pipe and the
// file's lock. It is idle until the runner dies, and then appends the remaining output.
#pragma once

#include "evaluate/text.h"

#include <limits.h>
#include <sys/types.h>

// Initialise it as {.fd = -1, .relay_pipe = -1}. Without journal_open(), writes do nothing.
typedef struct {
    char path[PATH_MAX]; // "" for none
    int fd;
    int relay_pipe; // its closing activates the relay
    pid_t relay_pid, worker_pid;
} Journal;

void journal_format_path(char path[PATH_MAX], const char *study_directory, size_t number);

// Creates the journal at `path` and starts the relay, which kills the worker `timeout` seconds
// after it is activated; 0 means never.
[[nodiscard]] gasurr_status journal_open(Journal *journal, const char *path, pid_t worker_pid,
                                         int worker_stdout, double timeout, gasurr_error *error);

// Moves the journal to `path`, and replaces its contents with the request.
void journal_begin_trial(Journal *journal, const char *path, const Text *request);
void journal_append(Journal *journal, const char *bytes, size_t size);

// Stops the relay, and deletes the file unless `keep_file` is set.
void journal_close(Journal *journal, bool keep_file);

typedef struct {
    const char *response; // nullptr unless there is exactly one
    bool is_running;      // more output may follow
    pid_t worker_pid;     // if it is running on this host; else 0
} JournalEntry;

// Reads the journal that a killed runner left at `path`. Empty unless its request is for `x`.
JournalEntry journal_read(const char *path, const Config *config, const double *x, Arena *arena);
