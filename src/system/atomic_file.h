// Replaces a file atomically, by writing a temporary file and renaming it.
#pragma once

#include "base/error.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    FILE *stream; // of the temporary file
    const char *path;
    char temporary_path[PATH_MAX + 32];
} AtomicFile;

// The file's directory must exist.
[[nodiscard]] gasurr_status atomic_file_open(AtomicFile *atomic_file, const char *path,
                                             gasurr_error *error);

// Returns `status`, that of the writing, or its own error. After an error the old file is
// unchanged.
[[nodiscard]] gasurr_status atomic_file_commit(AtomicFile *atomic_file, gasurr_status status,
                                               gasurr_error *error);

// GASURR_FAILED, with the cause that errno holds.
[[nodiscard]] static inline gasurr_status report_write_error(const char *path,
                                                             gasurr_error *error) {
    return error_failed(error, "cannot write %s: %s", path, strerror(errno));
}
