// Builds a string with stdio, and leaves it in an arena. If memory runs out, either call gives
// nullptr and marks the arena.
#pragma once

#include "base/arena.h"

#include <stdio.h>

typedef struct {
    Arena *arena;
    FILE *file;
    char *buffer;
    size_t size;
} TextStream;

[[nodiscard]] FILE *text_stream_open(TextStream *stream, Arena *arena);
[[nodiscard]] char *text_stream_close(TextStream *stream);

// Writes newlines and tabs as \n and \t, so that a user's text stays within its line of a message.
void text_write_escaped(FILE *file, const char *text);

// The same as a string. It is `text` itself if nothing needs escaping, or if memory runs out.
const char *text_escape(const char *text, Arena *arena);
