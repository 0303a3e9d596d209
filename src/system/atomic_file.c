#include "system/atomic_file.h"

#include <unistd.h>

gasurr_status atomic_file_open(AtomicFile *atomic_file, const char *path, gasurr_error *error) {
    atomic_file->path = path;
    snprintf(atomic_file->temporary_path, sizeof atomic_file->temporary_path, "%s.%d.part", path,
             gettid());
    atomic_file->stream = fopen(atomic_file->temporary_path, "we");
    return atomic_file->stream ? GASURR_OK : report_write_error(path, error);
}

gasurr_status atomic_file_commit(AtomicFile *atomic_file, gasurr_status status,
                                 gasurr_error *error) {
    bool is_complete = !ferror(atomic_file->stream);
    is_complete &= fclose(atomic_file->stream) == 0;
    if (status == GASURR_OK &&
        !(is_complete && rename(atomic_file->temporary_path, atomic_file->path) == 0)) {
        status = report_write_error(atomic_file->path, error);
    }
    if (status != GASURR_OK) {
        unlink(atomic_file->temporary_path);
    }
    return status;
}
