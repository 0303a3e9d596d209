#include "evaluate/process.h"

#include "base/number.h"
#include "evaluate/files.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// `copies` get numbers above every target, so that no dup2() overwrites the source of another.
static int add_descriptor_actions(const ProcessOptions *options,
                                  posix_spawn_file_actions_t *actions, int *copies) {
    for (int i = 0; i < (int)options->fd_count; i++) {
        int fd = options->fds[i];
        copies[i] = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, (int)MAX_INHERITED_FDS);
        if (fd >= 0 && copies[i] < 0) {
            return errno;
        }
        int error_number =
            fd < 0 ? posix_spawn_file_actions_addopen(actions, i, "/dev/null", O_RDWR, 0)
                   : posix_spawn_file_actions_adddup2(actions, copies[i], i);
        if (error_number) {
            return error_number;
        }
    }
    return posix_spawn_file_actions_addclosefrom_np(actions, (int)options->fd_count);
}

static char **build_environment(const char *const *unset_prefixes, Arena *arena) {
    size_t count = 0;
    while (environ && environ[count]) {
        count++;
    }
    char **variables = NEW(arena, char *, count + 1);
    for (size_t i = 0, next = 0; variables && i < count; i++) {
        if (!text_has_any_prefix(environ[i], unset_prefixes)) {
            variables[next++] = environ[i];
        }
    }
    return variables;
}

static int spawn_process(const ProcessOptions *options, const posix_spawn_file_actions_t *actions,
                         pid_t *pid) {
    SCRATCH(scratch);
    char **variables = build_environment(options->unset_prefixes, &scratch);
    if (!variables) {
        return ENOMEM;
    }
    // The host's blocked and ignored signals would otherwise be inherited.
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int error_number = posix_spawnp(pid, options->argv[0], actions, &attributes,
                                    (char *const *)options->argv, variables);
    posix_spawnattr_destroy(&attributes);
    return error_number;
}

gasurr_status process_start(const ProcessOptions *options, pid_t *pid, gasurr_error *error) {
    int copies[MAX_INHERITED_FDS] = {-1, -1, -1, -1, -1, -1};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error_number = add_descriptor_actions(options, &actions, copies);
    if (!error_number && options->directory) {
        error_number = posix_spawn_file_actions_addchdir_np(&actions, options->directory);
    }
    error_number = error_number ? error_number : spawn_process(options, &actions, pid);
    posix_spawn_file_actions_destroy(&actions);
    for (size_t i = 0; i < MAX_INHERITED_FDS; i++) {
        fd_close(&copies[i]);
    }
    if (error_number) {
        return error_failed(error, "cannot start %s: %s%s", options->argv[0],
                            strerror(error_number),
                            error_number == ENOEXEC || error_number == ENOENT
                                ? "; if it is a script, check its first line, such as #!/bin/sh"
                                : "");
    }
    return GASURR_OK;
}

bool process_has_exited(pid_t pid) {
    siginfo_t info = {};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static char *read_thread_file(int threads_fd, const char *thread, const char *name, Arena *arena) {
    const char *path = arena_format(arena, "%s/%s", thread, name);
    SCOPED_FD fd = path ? file_open(threads_fd, path) : -1;
    Text text = {.arena = arena};
    return file_read_range(fd, 0, 4096, &text) ? text.data : nullptr;
}

static bool is_thread_idle(int threads_fd, const char *thread) {
    SCRATCH(scratch);
    char *call = read_thread_file(threads_fd, thread, "syscall", &scratch);
    char *children = read_thread_file(threads_fd, thread, "children", &scratch);
    if (!call || !children || !isdigit((unsigned char)*call)) {
        return false;
    }
    unsigned long fields[5]; // the system call's number and first arguments
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        fields[i] = strtoul(call, &call, 0);
    }
    bool is_idle = (fields[0] == SYS_read && fields[1] == STDIN_FILENO) ||
                   (fields[0] == SYS_futex && !fields[4]) || fields[0] == SYS_wait4 ||
                   fields[0] == SYS_waitid;
    for (pid_t child; is_idle && (child = (pid_t)strtol(children, &children, 10));) {
        is_idle = process_is_idle(child);
    }
    return is_idle;
}

bool process_is_idle(pid_t pid) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = opendir(path);
    if (!threads) {
        return false;
    }
    bool is_idle = true;
    for (const struct dirent *entry; is_idle && (entry = readdir(threads));) {
        is_idle = *entry->d_name == '.' || is_thread_idle(dirfd(threads), entry->d_name);
    }
    closedir(threads);
    return is_idle;
}

HostName process_get_host_name(void) {
    HostName name = {};
    gethostname(name.text, sizeof name.text - 1);
    return name;
}

bool process_wait_until(pid_t pid, double deadline) {
    for (int interval_ms = 1; !process_has_exited(pid); interval_ms += interval_ms < 50) {
        if (clock_get_monotonic_time() >= deadline || poll(nullptr, 0, interval_ms) < 0) {
            return false;
        }
    }
    return true;
}

int process_kill_and_reap(pid_t pid) {
    int status = 0;
    kill(-pid, SIGKILL);
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

const char *process_describe_status(int status, Arena *arena) {
    const char *signal = status > 128 ? sigabbrev_np(status - 128) : nullptr;
    const char *text = signal ? arena_format(arena, "exit status %d (signal SIG%s)", status, signal)
                              : arena_format(arena, "exit status %d", status);
    return text ? text : "";
}
