// The names of options in error messages, as the caller knows them.
#pragma once

typedef enum {
    CALLER_FRESH,
    CALLER_KEEP,
    CALLER_DATA,
    CALLER_DIRECTORY,
    CALLER_OVERRIDES,
    CALLER_ENCODING,
    CALLER_CORRECT,
    CALLER_PENDING,
    CALLER_MAP,
    CALLER_HIDDEN,
} CallerOption;

// Such as "the `fresh` option" for C and Python, and "--fresh" for the CLI.
const char *caller_get_option_name(CallerOption option);

// The CLI calls this before any other function. The shared library does not export it.
void caller_use_cli_names(void);
