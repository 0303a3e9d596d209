// The body of a request to the API: one line of JSON parameters, and then an uploaded file if the
// route takes one.
#pragma once

#include "evaluate/text.h"

typedef struct {
    Text parameters;
    bool is_past_parameters;
    int upload_fd;      // of an anonymous file in memory, or -1
    gasurr_error error; // the first; the rest of the body is then discarded
} RequestBody;

// The largest Content-Length to accept.
size_t request_body_get_max_size(bool has_upload);

void request_body_init(RequestBody *body, bool has_upload, Arena *arena);
void request_body_append(RequestBody *body, const char *data, size_t size);
void request_body_close(RequestBody *body);
