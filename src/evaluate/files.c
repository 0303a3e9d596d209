#include "evaluate/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

void fd_close(int *fd) {
    int saved_errno = errno;
    if (*fd >= 0) {
        close(*fd);
    }
    *fd = -1;
    errno = saved_errno;
}

// Without the fsync, a power failure could lose the directory and its synced contents.
static bool make_directory(const char *path) {
    if (mkdir(path, 0777) != 0) {
        return errno == EEXIST;
    }
    SCOPED_FD directory_fd = open(path, O_PATH | O_CLOEXEC);
    SCOPED_FD parent_fd = directory_fd < 0 ? -1 : openat(directory_fd, "..", O_RDONLY | O_CLOEXEC);
    if (parent_fd >= 0) {
        fsync(parent_fd); // some file systems cannot
    }
    return true;
}

bool file_make_directories(const char *path) {
    char prefix[PATH_MAX];
    for (size_t end = 0; path[end];) {
        end += 1 + strcspn(path + end + 1, "/");
        snprintf(prefix, sizeof prefix, "%.*s", (int)end, path);
        if (!file_exists(AT_FDCWD, prefix) && !make_directory(prefix)) {
            return false;
        }
    }
    return true;
}

bool file_exists(int directory_fd, const char *name) {
    return faccessat(directory_fd, name, F_OK, 0) == 0;
}

static int create_file(int directory_fd, const char *name, mode_t mode) {
    return openat(directory_fd, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
                  (mode & 0777) | 0200);
}

// A network file system may report a full disk only on closing.
static bool close_after_write(int fd, ssize_t last_written) {
    if (last_written < 0) {
        fd_close(&fd);
    }
    return fd >= 0 && close(fd) == 0;
}

bool file_write(int directory_fd, const char *name, const Text *content, mode_t mode) {
    int fd = create_file(directory_fd, name, mode);
    ssize_t written = 0;
    for (size_t offset = 0; fd >= 0 && written >= 0 && offset < content->size; offset += written) {
        written = write(fd, content->data + offset, content->size - offset);
    }
    return close_after_write(fd, written);
}

bool file_copy(const char *source_path, int directory_fd, const char *name) {
    SCOPED_FD source_fd = file_open(AT_FDCWD, source_path);
    struct stat status;
    if (source_fd < 0 || fstat(source_fd, &status) != 0) {
        return false;
    }
    int fd = create_file(directory_fd, name, status.st_mode);
    ssize_t written = 1;
    while (fd >= 0 && written > 0) {
        written = sendfile(fd, source_fd, nullptr, 1 << 30);
    }
    return close_after_write(fd, written);
}

int file_open(int directory_fd, const char *name) {
    int fd = openat(directory_fd, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0 && !S_ISREG(status.st_mode)) {
        fd_close(&fd);
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    }
    return fd;
}

bool file_is_locked(int directory_fd, const char *name) {
    SCOPED_FD fd = file_open(directory_fd, name);
    return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

double file_get_modification_time(int directory_fd, const char *name) {
    struct stat status = {};
    fstatat(directory_fd, name, &status, 0);
    return (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec;
}

off_t file_get_size(int fd) {
    struct stat status;
    return fd >= 0 && fstat(fd, &status) == 0 ? status.st_size : -1;
}

bool file_read_range(int fd, off_t offset, size_t size, Text *text) {
    if (!RESERVE(text->arena, text->data, text->capacity, text->size + size + 1)) {
        return false;
    }
    ssize_t read_size = pread(fd, text->data + text->size, size, offset);
    text->size += read_size > 0 ? read_size : 0;
    text->data[text->size] = '\0';
    return read_size >= 0;
}

const char *file_read_text(int directory_fd, const char *name, Arena *arena) {
    SCOPED_FD fd = file_open(directory_fd, name);
    off_t size = file_get_size(fd);
    Text text = {.arena = arena};
    if (size > 0 && size <= 16 << 20) {
        file_read_range(fd, 0, (size_t)size, &text);
    }
    return text_get_string(&text);
}

// The size of the file without trailing whitespace.
static size_t get_trimmed_size(int fd) {
    char block[4096];
    for (off_t end = file_get_size(fd); end > 0;) {
        size_t size = min_size((size_t)end, sizeof block);
        if (pread(fd, block, size, end - (off_t)size) != (ssize_t)size) {
            break;
        }
        for (; size; size--, end--) {
            if (!strchr(BLANKS, block[size - 1])) {
                return (size_t)end;
            }
        }
    }
    return 0;
}

// A progress bar ends its lines with a carriage return alone.
static bool is_line_end(const char *position) {
    return position[0] == '\n' || (position[0] == '\r' && position[1] != '\n');
}

const char *file_read_tail(int fd, size_t count, size_t limit, Arena *arena) {
    size_t end = get_trimmed_size(fd);
    size_t size = min_size(end, limit);
    Text text = {.arena = arena};
    text_append(&text, "...", size < end ? 3 : 0);
    if (!size || !file_read_range(fd, (off_t)(end - size), size, &text)) {
        return "";
    }
    size_t start = text.size;
    for (; start && (!is_line_end(text.data + start - 1) || --count); start--) {
        // A null byte would hide the rest of its line.
        text.data[start - 1] = text.data[start - 1] ? text.data[start - 1] : '?';
    }
    return text.data + start;
}

void file_append_stderr_tail(int fd, Text *text) {
    const char *tail = file_read_tail(fd, 12, 1500, text->arena);
    text_format(text, "%s", *tail ? "tail of its stderr:\n" : "");
    while (*tail) {
        size_t size = strcspn(tail, "\r\n");
        text_format(text, "  | %.*s\n", (int)size, tail);
        tail += size + strspn(tail + size, "\r\n");
    }
}

const char *file_format_stderr_suffix(int fd, Arena *arena) {
    const char *line = file_read_tail(fd, 1, 300, arena);
    const char *suffix = *line ? arena_format(arena, "; stderr ends: %s", line) : nullptr;
    return suffix ? suffix : "";
}
