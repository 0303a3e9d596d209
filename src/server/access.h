// Decides whether a request may be answered, from its URL and headers alone.
#pragma once

#include "base/error.h"

#include <microhttpd.h>

constexpr size_t TOKEN_LENGTH = 48;

typedef struct {
    char text[TOKEN_LENGTH + 1];
} AccessToken;

[[nodiscard]] gasurr_status access_create_token(AccessToken *token, gasurr_error *error);

// The token is the query parameter `token`, or else the first segment of `*path`, which is then
// removed. It is no cookie, since a browser sends those to every port of a host. Returns the reason
// for a refusal, or nullptr.
const char *access_check_request(const AccessToken *token, struct MHD_Connection *connection,
                                 const char **path);
