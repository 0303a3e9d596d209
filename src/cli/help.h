// Help text and man page, generated from the tables of commands and options.
#pragma once

#include "cli/options.h"

// Of the line's command, or else of the whole program.
void help_print_usage(const CommandLine *line);

// The man page, in roff.
void help_print_manual(const CommandLine *line);
