// Expands {name} and {name:10.3f} in a command's arguments and templates.
#pragma once

#include "evaluate/text.h"

constexpr size_t MAX_TEMPLATE_BYTES = 256 << 20; // in total

// The values of placeholders. One without a value is left unexpanded.
typedef struct {
    const Config *config; // for {config_dir}
    const char *trial;    // optional
    const double *x;      // optional
} TemplateContext;

// Appends `source` with every known name replaced.
void placeholders_expand(Text *text, const char *source, size_t size,
                         const TemplateContext *context);

// The same for one argument. nullptr stays nullptr.
const char *placeholders_expand_argument(const char *argument, const TemplateContext *context,
                                         Arena *arena);

// Whether an argument depends on the point.
bool placeholders_has_variable(const char *argument, const Config *config);

// Lowers each variable's entry of `digits` to the significant digits of its formats in `source`. An
// entry of 0 means no limit.
void placeholders_find_digits(const char *source, size_t size, const Space *space, size_t *digits);

// A text that may contain placeholders.
typedef struct {
    const char *location; // for messages: a template's path, or else "file:line"
    const char *data;
    size_t size;
    bool is_template;
} Template;

// Rejects a format that would lose digits, and a likely misspelling of a variable that none of the
// sources uses.
[[nodiscard]] gasurr_status placeholders_check(const Template *sources, size_t count,
                                               const Config *config, gasurr_error *error);
