// Starts and terminates child processes, safely in a multithreaded host.
#pragma once

#include "base/arena.h"
#include "system/clock.h"

#include <limits.h>
#include <sys/types.h>

constexpr size_t MAX_INHERITED_FDS = 6;

typedef struct {
    const char *const *argv;           // ends with nullptr; the program is searched on PATH
    const char *directory;             // optional working directory
    size_t fd_count;                   // at least 3; every other descriptor is closed
    int fds[MAX_INHERITED_FDS];        // become its descriptors 0, 1, ...; -1 for /dev/null
    const char *const *unset_prefixes; // optional, ends with nullptr: environment variables to omit
} ProcessOptions;

// The process leads a new session, so no Ctrl-C or hang-up from the terminal reaches it.
[[nodiscard]] gasurr_status process_start(const ProcessOptions *options, pid_t *pid,
                                          gasurr_error *error);

// The process stays a zombie, which keeps its id from being reused.
bool process_has_exited(pid_t pid);

// Whether every thread of the process and of its descendants is blocked on stdin, or waits without
// a timeout for another of them. False if /proc does not say.
bool process_is_idle(pid_t pid);

typedef struct {
    char text[HOST_NAME_MAX + 1];
} HostName;

HostName process_get_host_name(void);

// Waits for the process to exit, until the deadline or a signal.
bool process_wait_until(pid_t pid, double deadline);

// Kills the process group and reaps the process. Returns its exit status, or 128 plus its signal.
int process_kill_and_reap(pid_t pid);

// Such as "exit status 139 (SIGSEGV)".
const char *process_describe_status(int status, Arena *arena);
