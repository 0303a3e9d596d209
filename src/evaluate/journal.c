#include "evaluate/journal.h"

#include "evaluate/files.h"
#include "evaluate/process.h"
#include "evaluate/response.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static const char RELAY_SCRIPT[] =
    "read -r _ <&3; /usr/bin/timeout \"$1\" /bin/cat || kill -s KILL -- \"-$2\"";

void journal_format_path(char path[PATH_MAX], const char *study_directory, size_t number) {
    snprintf(path, PATH_MAX, "%s/workers/%zu", study_directory, number);
}

gasurr_status journal_open(Journal *journal, const char *path, pid_t worker_pid, int worker_stdout,
                           double timeout, gasurr_error *error) {
    snprintf(journal->path, sizeof journal->path, "%s", path);
    bool has_directory = file_make_directories(dirname(journal->path));
    snprintf(journal->path, sizeof journal->path, "%s", path);
    unlink(path); // an earlier relay may still have it open
    journal->worker_pid = worker_pid;
    journal->fd = has_directory ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    int pipe_fds[2];
    if (journal->fd < 0 || flock(journal->fd, LOCK_EX) != 0 || pipe2(pipe_fds, O_CLOEXEC) != 0) {
        return error_failed(error, "cannot create %s: %s", path, strerror(errno));
    }
    SCOPED_FD read_end = pipe_fds[0];
    journal->relay_pipe = pipe_fds[1];
    NumberText seconds = number_format(timeout), pid = number_format(worker_pid);
    ProcessOptions options = {.argv =
                                  (const char *[]){"/bin/sh", "-c", RELAY_SCRIPT, "gasurr-relay",
                                                   seconds.text, pid.text, nullptr},
                              .fd_count = 4,
                              .fds = {worker_stdout, journal->fd, -1, read_end}};
    return process_start(&options, &journal->relay_pid, error);
}

// A journal with a gap could be misread, so it is deleted after a failed write.
static void check_write(Journal *journal, bool succeeded) {
    if (!succeeded) {
        unlink(journal->path);
        fd_close(&journal->fd);
    }
}

void journal_begin_trial(Journal *journal, const char *path, const Text *request) {
    if (journal->fd >= 0) {
        check_write(journal, ftruncate(journal->fd, 0) == 0 && rename(journal->path, path) == 0);
        snprintf(journal->path, sizeof journal->path, "%s", path);
        check_write(journal, dprintf(journal->fd, "%d %s\n%s", journal->worker_pid,
                                     process_get_host_name().text, request->data) > 0);
    }
}

void journal_append(Journal *journal, const char *bytes, size_t size) {
    check_write(journal, journal->fd < 0 || write(journal->fd, bytes, size) == (ssize_t)size);
}

void journal_close(Journal *journal, bool keep_file) {
    if (journal->relay_pid) {
        process_kill_and_reap(journal->relay_pid);
    }
    fd_close(&journal->relay_pipe);
    fd_close(&journal->fd);
    if (*journal->path && !keep_file) {
        unlink(journal->path);
    }
    journal->path[0] = '\0';
    journal->relay_pid = 0;
}

JournalEntry journal_read(const char *path, const Config *config, const double *x, Arena *arena) {
    bool is_running = file_is_locked(AT_FDCWD, path); // first, so that no output is missed
    SCOPED_FD fd = file_open(AT_FDCWD, path);
    Text text = {.arena = arena};
    if (fd < 0 || !file_read_range(
                      fd, 0, min_size((size_t)file_get_size(fd), 16 * MAX_RESPONSE_BYTES), &text)) {
        return (JournalEntry){};
    }
    char *output = text.data;
    char *host = strsep(&output, "\n");
    const char *request = strsep(&output, "\n");
    if (!output || !response_matches_request(request, &config->space, x)) {
        return (JournalEntry){};
    }
    pid_t pid = (pid_t)strtol(host, &host, 10);
    bool is_local = pid > 1 && *host && strcmp(host + 1, process_get_host_name().text) == 0;
    bool is_unique = response_count_valid_lines(output, &config->outputs) == 1;
    output += strspn(output, BLANKS);
    const char *line = strsep(&output, "\n"); // an unterminated line may be truncated
    bool is_valid = is_unique && output && response_count_valid_lines(line, &config->outputs);
    return (JournalEntry){is_valid ? line : nullptr, is_running, is_running && is_local ? pid : 0};
}
