#include "server/response.h"

#include "base/json_writer.h"
#include "base/number.h"
#include "base/text_stream.h"

#include <string.h>

static const char JSON_TYPE[] = "application/json";

static const char *const SECURITY_HEADERS[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"}, // the URL holds the token
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

Response response_from_text(unsigned status_code, const char *content_type, const char *text) {
    return (Response){status_code, content_type, text, text ? strlen(text) : 0};
}

Response response_from_json(const char *json) {
    return response_from_text(MHD_HTTP_OK, JSON_TYPE, json);
}

Response response_from_error(unsigned status_code, const char *message, const char *details,
                             Arena *arena) {
    TextStream text;
    JsonWriter writer = {.file = text_stream_open(&text, arena)};
    if (!writer.file) {
        return (Response){};
    }
    json_open(&writer, nullptr, '{');
    json_put_text(&writer, "error", message);
    json_put_literal(&writer, "details", details ? details : "null");
    json_close(&writer, '}');
    return response_from_text(status_code, JSON_TYPE, text_stream_close(&text));
}

Response response_from_status(const gasurr_error *error, const char *details, Arena *arena) {
    bool is_client_error = error->status == GASURR_INVALID || error->status == GASURR_EXHAUSTED;
    return response_from_error(is_client_error ? MHD_HTTP_BAD_REQUEST
                                               : MHD_HTTP_INTERNAL_SERVER_ERROR,
                               error->message, details, arena);
}

enum MHD_Result response_queue(Response response, struct MHD_Connection *connection) {
    struct MHD_Response *reply =
        response.body ? MHD_create_response_from_buffer(response.size, (void *)response.body,
                                                        MHD_RESPMEM_MUST_COPY)
                      : nullptr;
    if (!reply) {
        return MHD_NO;
    }
    bool has_headers =
        MHD_add_response_header(reply, MHD_HTTP_HEADER_CONTENT_TYPE, response.content_type);
    for (size_t i = 0; has_headers && i < COUNT_OF(SECURITY_HEADERS); i++) {
        has_headers =
            MHD_add_response_header(reply, SECURITY_HEADERS[i][0], SECURITY_HEADERS[i][1]);
    }
    enum MHD_Result result =
        has_headers ? MHD_queue_response(connection, response.status_code, reply) : MHD_NO;
    MHD_destroy_response(reply);
    return result;
}
