// Reads the outputs that a command left in its directory, in bounded memory.
#pragma once

#include "evaluate/pattern.h"
#include "evaluate/placeholders.h"
#include "evaluate/response.h"

typedef struct {
    const Config *config;
    Pattern **patterns; // for each output; nullptr where it has none
} OutputParser;

// Compiles the patterns.
[[nodiscard]] gasurr_status output_parser_open(OutputParser *parser, const Config *config,
                                               Arena *arena, gasurr_error *error);

// The expanded path of the file that holds an output, or nullptr if memory ran out.
const char *output_parser_get_path(const TemplateContext *context, size_t output, Arena *arena);

// Fills in `buffer`, and appends a line to `log` for each source read. GASURR_INVALID says why a
// required output could not be read.
[[nodiscard]] gasurr_status output_parser_read(const OutputParser *parser,
                                               const TemplateContext *context, int directory_fd,
                                               OutputBuffer buffer, Text *log, gasurr_error *error);
