// The only path from the program to a terminal. Control characters in users' text are escaped.
#pragma once

#include "base/error.h"

#include <stdio.h>

// Replaces stdout or stderr with a stream that writes C0 and C1 controls, DEL and bidirectional
// controls as \u001b, which keeps JSON valid, and bytes that are not UTF-8 as \xff. Tabs and line
// endings pass.
[[nodiscard]] gasurr_status terminal_install_filter(FILE **stream, gasurr_error *error);

// The columns that `text` occupies once it is escaped.
size_t terminal_measure_text(const char *text);

// Whether stdout or stderr is a terminal that interprets control sequences.
bool terminal_is_interactive(const FILE *stream);

size_t terminal_get_width(void); // of stderr

typedef enum { STYLE_PLAIN = 0, STYLE_BOLD = 1, STYLE_CYAN = 36 } TerminalStyle; // SGR codes

// No effect unless the stream is interactive, or under NO_COLOR.
void terminal_set_style(FILE *stream, TerminalStyle style);

// Erases the current line of stderr, if it is interactive.
void terminal_clear_line(void);
