#include "system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr size_t CHUNK_SIZE = 1 << 16;

static gasurr_status read_all(int file, const char *path, size_t max_size, Arena *arena,
                              Bytes *bytes, gasurr_error *error) {
    // A pipe's size is unknown until it has been read.
    struct stat info;
    size_t file_size = fstat(file, &info) == 0 ? info.st_size : 0;
    size_t capacity = 0;
    *bytes = (Bytes){};
    while (file_size <= max_size && bytes->size <= max_size) {
        size_t read_end = (file_size > bytes->size ? file_size : bytes->size) + CHUNK_SIZE;
        if (!RESERVE(arena, bytes->data, capacity, read_end + 1)) {
            return error_no_memory(error);
        }
        ssize_t count =
            TEMP_FAILURE_RETRY(read(file, bytes->data + bytes->size, read_end - bytes->size));
        if (count < 0) {
            return error_invalid(error, "cannot read %s: %s", path, strerror(errno));
        }
        bytes->size += count;
        bytes->data[bytes->size] = '\0';
        if (count == 0) {
            return GASURR_OK;
        }
    }
    return error_invalid(error, "%s is too large; expected at most %zu MB", path, max_size >> 20);
}

gasurr_status file_read(const char *path, size_t max_size, Arena *arena, Bytes *bytes,
                        gasurr_error *error) {
    int file = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                      : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return error_invalid(error, "cannot read %s: %s", path, strerror(errno));
    }
    gasurr_status status = read_all(file, path, max_size, arena, bytes, error);
    close(file);
    return status;
}
