// Every option of the program: the one table behind parsing, --help and the man page.
#pragma once

#include "cli/cli.h"

#include <argp.h>

constexpr size_t MAX_OPTIONS = 40;
constexpr int KEY_MANUAL = 1; // the build makes the man page with it

// Those of `gasurr CONFIG`.
constexpr unsigned DEFAULT_COMMAND_OPTIONS =
    OPTIONS_CONFIG | OPTION_JSON | OPTION_FRESH | OPTION_KEEP;

// It ends with a key of 0.
extern const struct argp_option OPTIONS[];

// The bit of the option with this key; 0 for one that every command takes.
unsigned option_get_bit(int key);
