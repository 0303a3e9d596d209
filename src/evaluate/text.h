// A string builder in an arena, and sanitising of other programs' output for messages.
#pragma once

#include "config/config.h"

// Initialise it as {.arena = arena}. When memory runs out, the arena is marked.
typedef struct {
    Arena *arena;
    char *data; // ends with a null byte, once anything has been added
    size_t size, capacity;
} Text;

void text_append(Text *text, const char *bytes, size_t size);

// The same, with each NUL replaced by "?", since it would terminate the string.
void text_append_without_nul(Text *text, const char *bytes, size_t size);

[[gnu::format(printf, 2, 3)]] void text_format(Text *text, const char *format, ...);

// Appends the arguments with shell quoting, each after a space.
void text_append_quoted(Text *text, StringList arguments);

// Never nullptr.
static inline const char *text_get_string(const Text *text) {
    return text->data ? text->data : "";
}

// Replaces control characters, and non-ASCII bytes unless the text is valid UTF-8. Tabs and
// newlines stay if `keep_lines` is set, and otherwise become spaces.
void text_replace_control_characters(char *text, bool keep_lines);

// Makes each path in `text` that is inside the absolute `directory` relative to it.
void text_remove_directory(char *text, const char *directory);

// `prefixes` ends with nullptr, or is nullptr.
bool text_has_any_prefix(const char *text, const char *const *prefixes);

constexpr char BLANKS[] = " \t\r\n";
