// gasurr serve: serves the browser interface until a signal arrives.
#include "base/number.h"
#include "cli/cli.h"
#include "server/server.h"

#include <signal.h>

static gasurr_status parse_port(const char *text, uint16_t *port, gasurr_error *error) {
    double value = 0;
    if (text &&
        !(number_parse(text, &value) && value >= 0 && value <= UINT16_MAX && value == (int)value)) {
        return error_invalid(error, "--port is \"%s\"; expected an integer from 0 to %d", text,
                             UINT16_MAX);
    }
    *port = (uint16_t)value;
    return GASURR_OK;
}

static gasurr_status run_server(const Invocation *invocation, gasurr_error *error) {
    uint16_t port;
    TRY(parse_port(invocation->port, &port, error));
    // The server's threads inherit the mask, so only sigwait() receives these.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    Server *server;
    TRY(server_start(invocation->study_options, port, &server, error));
    puts(server_get_url(server));
    fflush(stdout);
    if (!invocation->quiet) {
        fputs("Open this URL in a browser, and keep it private. Ctrl-C stops the server.\n",
              stderr);
    }
    sigwait(&signals, &(int){0});
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr); // a second signal ends it at once
    server_stop(server);
    return GASURR_OK;
}

const Command serve_command = {
    .name = "serve",
    .arguments = "CONFIG",
    .summary = "Serve a study, or a directory of them, to a browser",
    .options = OPTIONS_CONFIG | OPTION_PORT,
    .prints_data = true,
    .opens_study = true,
    .run = run_server,
};
