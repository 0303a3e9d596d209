#include "base/caller.h"
#include "cli/interrupt.h"
#include "cli/options.h"
#include "cli/terminal.h"

#include <argp.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

constexpr int EXIT_USAGE = 2;
constexpr int EXIT_SIGNAL = 128;

static const Command *const COMMANDS[] = {
    &run_command,     &compare_command, &ask_command,    &tell_command,
    &status_command,  &export_command,  &report_command, &fit_command,
    &predict_command, &check_command,   &init_command,   &serve_command,
};

// `fit` and `compare` read one table several times, so a repeated warning is dropped.
static void print_warning(const char *message, void *user) {
    static const char *printed[64];
    size_t i = 0;
    for (; i < COUNT_OF(printed) && printed[i]; i++) {
        if (strcmp(printed[i], message) == 0) {
            return;
        }
    }
    printed[i % COUNT_OF(printed)] = arena_strdup(user, message);
    terminal_clear_line(); // of a progress bar
    fprintf(stderr, "gasurr: warning: %s\n", message);
}

static gasurr_status dispatch_command(CommandLine *line, gasurr_error *error) {
    const Command *command = line->command;
    Invocation *invocation = &line->invocation;
    if (!command || (command->options & OPTION_SET && !command->opens_study)) {
        TRY(gasurr_study_open(&line->study, &invocation->study, error));
    }
    if (!command) {
        command =
            gasurr_study_plan(invocation->study)->has_comparison ? &compare_command : &run_command;
    }
    if (isatty(STDOUT_FILENO) || !(invocation->json || command->prints_data)) {
        TRY(terminal_install_filter(&stdout, error));
    }
    TRY(command->run(invocation, error));
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return error_failed(error, "cannot write the output: %s", strerror(errno));
    }
    return GASURR_OK;
}

int main(int argc, char **argv) {
    argp_err_exit_status = EXIT_USAGE;
    caller_use_cli_names();
    CommandLine line = {.commands = COMMANDS, .command_count = COUNT_OF(COMMANDS)};
    gasurr_set_warning_handler(print_warning, &line.arena);
    gasurr_error error;
    gasurr_status status = terminal_install_filter(&stderr, &error);
    status = status == GASURR_OK ? options_parse_command_line(&line, argc, argv, &error) : status;
    status = status == GASURR_OK ? dispatch_command(&line, &error) : status;
    if (status != GASURR_OK) {
        fflush(stdout);
        fprintf(stderr, "gasurr: %s\n", error.message);
    }
    interrupt_install_handlers(nullptr);
    gasurr_study_close(line.invocation.study);
    arena_free(&line.arena);
    if (interrupt_get_signal()) {
        return EXIT_SIGNAL + interrupt_get_signal();
    }
    return status == GASURR_OK        ? EXIT_SUCCESS
           : status == GASURR_INVALID ? EXIT_USAGE
                                      : EXIT_FAILURE;
}
