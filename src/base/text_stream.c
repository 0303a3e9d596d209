#include "base/text_stream.h"

#include <stdlib.h>
#include <string.h>

FILE *text_stream_open(TextStream *stream, Arena *arena) {
    *stream = (TextStream){.arena = arena};
    stream->file = open_memstream(&stream->buffer, &stream->size);
    arena->failed |= !stream->file;
    return stream->file;
}

char *text_stream_close(TextStream *stream) {
    bool is_complete = !ferror(stream->file);
    is_complete &= fclose(stream->file) == 0;
    char *text = is_complete ? arena_strdup(stream->arena, stream->buffer) : nullptr;
    stream->arena->failed |= !text;
    free(stream->buffer);
    return text;
}

void text_write_escaped(FILE *file, const char *text) {
    for (; *text; text++) {
        fputs(*text == '\n' ? "\\n" : *text == '\t' ? "\\t" : (char[]){*text, '\0'}, file);
    }
}

const char *text_escape(const char *text, Arena *arena) {
    TextStream stream;
    if (!strpbrk(text, "\n\t") || !text_stream_open(&stream, arena)) {
        return text;
    }
    text_write_escaped(stream.file, text);
    const char *escaped = text_stream_close(&stream);
    return escaped ? escaped : text;
}
