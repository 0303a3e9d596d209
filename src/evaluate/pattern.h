// An output's regular expression, and the search for its last match in a file of any size.
#pragma once

#include "evaluate/text.h"

typedef struct pcre2_real_code_8 Pattern;

// The arena owns the compiled pattern.
[[nodiscard]] gasurr_status pattern_compile(const OutputSource *source, Pattern **code,
                                            Arena *arena, gasurr_error *error);

// Captures the first group of the last match, and leaves `capture` without data if there is none.
// GASURR_INVALID says why the search was aborted.
[[nodiscard]] gasurr_status pattern_search(const Pattern *code, int fd, Text *capture,
                                           gasurr_error *error);
