// Text formatting shared by the commands.
#pragma once

#include "base/text_stream.h"
#include "cli/cli.h"
#include "cli/terminal.h"

// Prints `title` in bold, after an empty line.
void display_print_heading(const char *title);

// Prints UTF-8 text with newlines and tabs escaped, then spaces up to `width` columns.
void display_print_padded(const char *text, size_t width);

// The label, or the number as written into `buffer`; "" if it is inactive.
const char *display_format_value(const gasurr_variable *variable, double value, NumberText *buffer);
