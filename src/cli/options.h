// Turns the command line into a command and its options.
#pragma once

#include "cli/cli.h"

typedef struct {
    const Command *const *commands;
    size_t command_count;
    const Command *command; // nullptr for `gasurr CONFIG`
    Invocation invocation;
    gasurr_study_options study;
    Arena arena;
} CommandLine;

// Takes a line with only its commands set. It prints and exits on --help, --version and bad usage.
[[nodiscard]] gasurr_status options_parse_command_line(CommandLine *line, int argc, char **argv,
                                                       gasurr_error *error);
