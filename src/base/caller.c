#include "base/caller.h"

static const struct {
    const char *library, *cli;
} NAMES[] = {
    [CALLER_FRESH] = {"the `fresh` option", "--fresh"},
    [CALLER_KEEP] = {"the `keep` option", "--keep"},
    [CALLER_DATA] = {"the `data` argument", "--data"},
    [CALLER_DIRECTORY] = {"the `folder` option", "--out"},
    [CALLER_OVERRIDES] = {"`overrides`", "--set"},
    [CALLER_ENCODING] = {"the `encoding` option", "--encoding"},
    [CALLER_CORRECT] = {"the `correct` option", "--correct"},
    [CALLER_PENDING] = {"the `pending` option", "`ask --pending`"},
    [CALLER_MAP] = {"the `map` entry", "--map"},
    [CALLER_HIDDEN] = {"the `hidden` option", "--hidden"},
};

static bool is_cli;

const char *caller_get_option_name(CallerOption option) {
    return is_cli ? NAMES[option].cli : NAMES[option].library;
}

void caller_use_cli_names(void) {
    is_cli = true;
}
