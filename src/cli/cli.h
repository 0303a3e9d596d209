// The command interface. Each command has its own file, and an entry in main.c's table.
#pragma once

#include "base/arena.h"
#include "base/number_format.h"

#include <gasurr/gasurr.h>

// The bit of each option in Command.options.
typedef enum {
    OPTION_SET = 1 << 0,
    OPTION_SEED = 1 << 1,
    OPTION_BUDGET = 1 << 2,
    OPTION_JOBS = 1 << 3,
    OPTION_OUT = 1 << 4,
    OPTION_JSON = 1 << 5,
    OPTION_QUIET = 1 << 6,
    OPTION_FRESH = 1 << 7,
    OPTION_KEEP = 1 << 8,
    OPTION_DATA = 1 << 9,
    OPTION_TEST = 1 << 10,
    OPTION_MODEL = 1 << 11,
    OPTION_TRY = 1 << 12,
    OPTION_SHEET = 1 << 13,
    OPTION_ENCODING = 1 << 14,
    OPTION_COUNT = 1 << 15,
    OPTION_PENDING = 1 << 16,
    OPTION_DRY_RUN = 1 << 17,
    OPTION_CORRECT = 1 << 18,
    OPTION_REPLICATE = 1 << 19,
    OPTION_MAP = 1 << 20,
    OPTION_HIDDEN_ROWS = 1 << 21,
    OPTION_PORT = 1 << 22,
    OPTION_FROM = 1 << 25,
    OPTION_MAXIMIZE = 1 << 26,
    OPTION_MINIMIZE = 1 << 27,
    // Those of every command whose first argument is a config.
    OPTIONS_CONFIG =
        OPTION_SET | OPTION_SEED | OPTION_BUDGET | OPTION_JOBS | OPTION_OUT | OPTION_QUIET,
} Option;

// The command line, parsed. An option that was not given is zero.
typedef struct {
    gasurr_study *study; // opened from the first argument, with OPTIONS_CONFIG
    const gasurr_study_options *study_options;
    const char *const *arguments; // one for each word of Command.arguments
    bool json, quiet, try_point, pending, dry_run, correct, replicate;
    const char *data, *test, *sheet, *encoding, *count, *hidden, *port;
    const char *from;
    struct {
        size_t count;
        const char *const *items;
    } models, map, maximize, minimize;
} Invocation;

typedef struct {
    const char *name;
    const char *arguments; // such as "CONFIG POINTS"; a last one in brackets may be nullptr
    const char *summary;   // one short line for --help
    unsigned options;      // any other is rejected
    bool prints_data;      // stdout is CSV, YAML or a path, which a pipe receives unescaped
    bool opens_study;      // from `study_options`; then main() does not
    // main() prints the error, and exits with 2 for GASURR_INVALID and 1 for any other failure.
    gasurr_status (*run)(const Invocation *invocation, gasurr_error *error);
} Command;

extern const Command run_command;
extern const Command compare_command;
extern const Command ask_command;
extern const Command tell_command;
extern const Command status_command;
extern const Command export_command;
extern const Command report_command;
extern const Command fit_command;
extern const Command predict_command;
extern const Command check_command;
extern const Command init_command;
extern const Command serve_command;
