#include "server/access.h"

#include "base/number.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

gasurr_status access_create_token(AccessToken *token, gasurr_error *error) {
    unsigned char bytes[TOKEN_LENGTH / 2];
    if (getentropy(bytes, sizeof bytes) != 0) {
        return error_failed(error, "cannot create an access token: %s", strerror(errno));
    }
    for (size_t i = 0; i < sizeof bytes; i++) {
        snprintf(&token->text[2 * i], 3, "%02x", bytes[i]);
    }
    return GASURR_OK;
}

// Its time is independent of the position of the first difference.
static bool is_token(const AccessToken *token, const char *text, size_t length) {
    unsigned difference = length != TOKEN_LENGTH;
    for (size_t i = 0; i < min_size(length, TOKEN_LENGTH); i++) {
        difference |= (unsigned char)(text[i] ^ token->text[i]);
    }
    return difference == 0;
}

// Any port is accepted, since the near end of an SSH tunnel may have another.
static bool is_loopback_host(const char *host) {
    static const char *const NAMES[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; host && i < COUNT_OF(NAMES); i++) {
        if (strncasecmp(host, NAMES[i], strlen(NAMES[i])) == 0) {
            const char *port = host + strlen(NAMES[i]);
            return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
        }
    }
    return false;
}

static bool is_same_origin(const char *origin, const char *host) {
    constexpr char SCHEME[] = "http://";
    return strncmp(origin, SCHEME, strlen(SCHEME)) == 0 &&
           strcasecmp(origin + strlen(SCHEME), host) == 0;
}

const char *access_check_request(const AccessToken *token, struct MHD_Connection *connection,
                                 const char **path) {
    const char *host =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST);
    const char *origin =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_ORIGIN);
    if (!is_loopback_host(host)) {
        return "the Host header is not 127.0.0.1 or localhost";
    }
    if (origin && !is_same_origin(origin, host)) {
        return "the Origin header names another site";
    }
    *path += **path == '/';
    size_t segment_length = strcspn(*path, "/");
    if (is_token(token, *path, segment_length)) {
        *path += segment_length + ((*path)[segment_length] == '/');
        return nullptr;
    }
    const char *parameter = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "token");
    return parameter && is_token(token, parameter, strlen(parameter))
               ? nullptr
               : "the access token is missing or wrong; open the URL that `gasurr serve` printed";
}
