#include "store/directory.h"

#include "base/caller.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static gasurr_status report_locked(const char *directory, gasurr_error *error) {
    return error_failed(
        error,
        "another gasurr is already running in %s. Wait for it, or choose another directory with %s",
        directory, caller_get_option_name(CALLER_DIRECTORY));
}

gasurr_status directory_rotate(const char *directory, gasurr_error *error) {
    if (directory_is_locked(directory)) {
        return report_locked(directory, error);
    }
    for (size_t number = 1;; number++) {
        SCRATCH(scratch);
        char *name = arena_format(&scratch, "%s.%zu", directory, number);
        TRY(arena_check(&scratch, error));
        if (access(name, F_OK) != 0) {
            return rename(directory, name) == 0 ? GASURR_OK
                                                : error_failed(error, "cannot rename %s to %s: %s",
                                                               directory, name, strerror(errno));
        }
    }
}

// The lock has a file to itself, because closing any descriptor of the store would drop SQLite's
// locks. The file means nothing unless it is locked.
static int open_lock_file(const char *directory, int flags) {
    SCRATCH(scratch);
    char *path = arena_format(&scratch, "%s/run.lock", directory);
    return path ? open(path, flags | O_CLOEXEC, 0666) : -1;
}

gasurr_status directory_lock(const char *directory, int *lock, gasurr_error *error) {
    *lock = open_lock_file(directory, O_RDWR | O_CREAT);
    if (*lock < 0) {
        return error_failed(error, "cannot write in the directory %s: %s", directory,
                            strerror(errno));
    }
    // An open file description lock works on NFS, and also excludes another handle in this process.
    if (fcntl(*lock, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0) {
        return GASURR_OK;
    }
    gasurr_status status =
        errno == EAGAIN || errno == EACCES
            ? report_locked(directory, error)
            : error_failed(error, "cannot lock the directory %s: %s", directory, strerror(errno));
    close(*lock);
    *lock = -1;
    return status;
}

void directory_unlock(int *lock) {
    if (*lock >= 0) {
        // A child that the caller has forked shares the lock, so closing would not release it.
        fcntl(*lock, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
        close(*lock);
    }
    *lock = -1;
}

bool directory_is_locked(const char *directory) {
    int lock_fd = open_lock_file(directory, O_RDONLY);
    if (lock_fd < 0) {
        return false;
    }
    struct flock lock = {.l_type = F_WRLCK};
    bool locked = fcntl(lock_fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(lock_fd);
    return locked;
}

gasurr_status directory_check_store(const char *directory, const char *store_path,
                                    gasurr_error *error) {
    // A run creates its lock file only after the tables. SQLite treats a 1-byte file as empty.
    int lock = open_lock_file(directory, O_PATH);
    struct stat file;
    if (lock >= 0 && close(lock) == 0 && stat(store_path, &file) == 0 && file.st_size <= 1) {
        return error_invalid(error,
                             "%s is damaged: it is empty, though a run has used it. Restore a "
                             "backup, or use %s or %s to start another study",
                             store_path, caller_get_option_name(CALLER_FRESH),
                             caller_get_option_name(CALLER_DIRECTORY));
    }
    return GASURR_OK;
}
