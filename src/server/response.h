// An HTTP response, independent of its connection.
#pragma once

#include "base/arena.h"

#include <microhttpd.h>

typedef struct {
    unsigned status_code;
    const char *content_type;
    const char *body; // nullptr if memory ran out
    size_t size;
} Response;

// These refer to their text, which must last until response_queue().
Response response_from_text(unsigned status_code, const char *content_type, const char *text);
Response response_from_json(const char *json);

// {"error": MESSAGE, "details": DETAILS}. `details` is JSON, or nullptr.
Response response_from_error(unsigned status_code, const char *message, const char *details,
                             Arena *arena);

// The same with the status code that suits the error.
Response response_from_status(const gasurr_error *error, const char *details, Arena *arena);

// Copies the body, and adds the security headers.
enum MHD_Result response_queue(Response response, struct MHD_Connection *connection);
