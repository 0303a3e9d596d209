// Spaces written as configs, without their outputs.
#pragma once

#include "config/config.h"
#include "support/suite.h"

#define CONFIG(name) [[gnu::cleanup(config_free)]] Config name = {}

#define REAL(name, rest) "- {name: " name ", type: real, min: 0, max: 1" rest "}\n"
#define INTEGER(name, max) "- {name: " name ", type: integer, min: 0, max: " max "}\n"
#define THREE(rest) REAL("a", rest) REAL("b", rest) REAL("c", rest)
#define SIX(rest) THREE(rest) REAL("d", rest) REAL("e", rest) REAL("f", rest)
#define TEN SIX("") REAL("g", "") REAL("h", "") REAL("i", "") REAL("j", "")
#define CONSTRAINTS "constraints:\n"

// The first variable is on line 2.
static inline gasurr_status parse_space(Config *config, const char *variables,
                                        gasurr_error *error) {
    SCRATCH(scratch);
    const char *text =
        arena_format(&scratch, "variables:\n%s\noutputs: [{name: y, goal: minimize}]", variables);
    return config_parse(config, text, (StringList){}, error);
}

static inline void load_space(Config *config, const char *variables) {
    gasurr_error error = {};
    ck_assert_msg(parse_space(config, variables, &error) == GASURR_OK, "%s", error.message);
}
