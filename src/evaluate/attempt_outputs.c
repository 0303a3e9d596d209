// The command may have freed space again before it exited, so the only trace of a failed write is a
// file that ends at a block boundary.
#include "evaluate/attempt_outputs.h"

#include "evaluate/files.h"

#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

constexpr double LOW_SPACE_BYTES = 1 << 30;
constexpr size_t MAX_BLOCK_BYTES = 4096; // network file systems report their transfer size

// An intact file may have such a size too. It is accepted on a second attempt, unless it ends
// within a line and space is low.
static bool is_suspect(int fd, const Attempt *attempt) {
    off_t size = file_get_size(fd);
    struct statvfs disk;
    if (size < 0 || fstatvfs(fd, &disk) != 0 ||
        (size_t)size % min_size(max_size(disk.f_frsize, 512), MAX_BLOCK_BYTES)) {
        return false;
    }
    bool is_first = attempt_count_rotated(attempt, "lost") == 0;
    bool is_low = disk.f_blocks && (double)disk.f_bavail * (double)disk.f_frsize < LOW_SPACE_BYTES;
    char last_byte;
    bool is_unterminated = size && pread(fd, &last_byte, 1, size - 1) == 1 && last_byte != '\n';
    return is_unterminated ? is_first || is_low : is_first && is_low;
}

gasurr_status attempt_read_outputs(const Evaluator *evaluator, Job *job, const Attempt *attempt,
                                   const OutputParser *parser, int directory_fd, Text *log,
                                   gasurr_error *error) {
    TemplateContext context = {evaluator->config, job->id, job->x};
    SCRATCH(scratch);
    // supervisor.c writes stdout itself, and records this line if every write succeeded.
    bool is_stdout_complete = strstr(file_read_text(directory_fd, ".status", &scratch), "complete");
    for (size_t i = 0; i < evaluator->config->outputs.count; i++) {
        const char *path = output_parser_get_path(&context, i, &scratch);
        if (!path || (is_stdout_complete && strcmp(path, "stdout") == 0)) {
            continue;
        }
        SCOPED_FD fd = file_open(directory_fd, path);
        if (is_suspect(fd, attempt)) {
            job_fail(job, OUTCOME_LOST, "%s ends at a block boundary, as on a full disk",
                     basename(path));
            return GASURR_OK;
        }
    }
    gasurr_error parse_error;
    gasurr_status status = output_parser_read(parser, &context, directory_fd,
                                              job_get_output_buffer(job), log, &parse_error);
    return job_finish_parsing(evaluator, job, status, &parse_error, error);
}
