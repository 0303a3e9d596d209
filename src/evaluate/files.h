// File utilities. Where one returns false, errno holds the cause.
#pragma once

#include "evaluate/text.h"

#include <sys/types.h>

// Declares a file descriptor that is closed at the end of its scope.
#define SCOPED_FD [[gnu::cleanup(fd_close)]] int

// Closes `*fd` unless it is -1, and sets it to -1. Preserves errno.
void fd_close(int *fd);

// Creates a directory and its missing parents.
[[nodiscard]] bool file_make_directories(const char *path);

// Each `name` is relative to the open `directory_fd`, which may be AT_FDCWD.
bool file_exists(int directory_fd, const char *name);
[[nodiscard]] bool file_write(int directory_fd, const char *name, const Text *content, mode_t mode);
[[nodiscard]] bool file_copy(const char *source_path, int directory_fd, const char *name);

// Whether another open file description holds an exclusive flock() on it.
bool file_is_locked(int directory_fd, const char *name);

// A Unix time; 0 if the file is missing.
double file_get_modification_time(int directory_fd, const char *name);

// Opens a regular file for reading, or returns -1. Never blocks on a FIFO.
int file_open(int directory_fd, const char *name);

// Appends up to `size` bytes from `offset` on.
bool file_read_range(int fd, off_t offset, size_t size, Text *text);

// The text of a file of up to 16 MB; else "".
const char *file_read_text(int directory_fd, const char *name, Arena *arena);

// -1 on failure.
off_t file_get_size(int fd);

// Up to `count` last lines, within `limit` bytes and without trailing whitespace. A truncated line
// starts with "...". "" if there are none or `fd` is -1.
const char *file_read_tail(int fd, size_t count, size_t limit, Arena *arena);

// Appends the tail of a program's stderr under a heading, if there is any.
void file_append_stderr_tail(int fd, Text *text);

// "; stderr ends: LINE", or "".
const char *file_format_stderr_suffix(int fd, Arena *arena);
