#include "server/request_body.h"

#include "evaluate/files.h"
#include "sheet/grid.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

constexpr size_t MAX_PARAMETER_BYTES = 4 << 20;

size_t request_body_get_max_size(bool has_upload) {
    return has_upload ? MAX_SHEET_BYTES : MAX_PARAMETER_BYTES;
}

static void report_upload_error(RequestBody *body) {
    error_set(&body->error, GASURR_FAILED, "cannot buffer the upload: %s", strerror(errno));
}

void request_body_init(RequestBody *body, bool has_upload, Arena *arena) {
    *body = (RequestBody){.parameters.arena = arena,
                          .upload_fd = has_upload ? memfd_create("upload", MFD_CLOEXEC) : -1};
    if (has_upload && body->upload_fd < 0) {
        report_upload_error(body);
    }
}

// Returns the number of bytes that it consumed.
static size_t append_parameters(RequestBody *body, const char *data, size_t size) {
    const char *newline = body->upload_fd < 0 ? nullptr : memchr(data, '\n', size);
    size_t length = newline ? (size_t)(newline - data) + 1 : size;
    body->is_past_parameters = newline;
    text_append_without_nul(&body->parameters, data, length);
    if (body->parameters.size > MAX_PARAMETER_BYTES) {
        error_set(&body->error, GASURR_INVALID, "the parameters exceed %zu bytes",
                  MAX_PARAMETER_BYTES);
    } else {
        (void)arena_check(body->parameters.arena, &body->error);
    }
    return length;
}

void request_body_append(RequestBody *body, const char *data, size_t size) {
    for (size_t offset = 0; offset < size && body->error.status == GASURR_OK;) {
        ssize_t count = body->is_past_parameters
                            ? write(body->upload_fd, data + offset, size - offset)
                            : (ssize_t)append_parameters(body, data + offset, size - offset);
        if (count < 0) {
            report_upload_error(body);
        }
        offset += count;
    }
}

void request_body_close(RequestBody *body) {
    fd_close(&body->upload_fd);
}
