// A command's inputs: its arguments, its files and templates, and the request on stdin.
#pragma once

#include "evaluate/placeholders.h"

#include <sys/types.h>

typedef struct {
    const Config *config;
    const char **arguments; // with the program and its script resolved, and variables unexpanded
    const Template *templates;
    const mode_t *modes; // of each template
} Inputs;

// Reads the templates and validates all inputs.
[[nodiscard]] gasurr_status inputs_open(Inputs *inputs, const Config *config, Arena *arena,
                                        gasurr_error *error);

// If memory runs out, the arena is marked.
StringList inputs_build_arguments(const Inputs *inputs, const TemplateContext *context,
                                  Arena *arena);

// Populates a new trial's directory. `path` names it in messages.
[[nodiscard]] gasurr_status inputs_write(const Inputs *inputs, const TemplateContext *context,
                                         int directory_fd, const char *path, gasurr_error *error);
