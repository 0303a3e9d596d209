#include "evaluate/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>

void text_append(Text *text, const char *bytes, size_t size) {
    if (RESERVE(text->arena, text->data, text->capacity, text->size + size + 1)) {
        memcpy(text->data + text->size, bytes, size);
        text->size += size;
        text->data[text->size] = '\0';
    }
}

void text_append_without_nul(Text *text, const char *bytes, size_t size) {
    size_t start = text->size;
    text_append(text, bytes, size);
    for (size_t i = start; i < text->size; i++) {
        text->data[i] = text->data[i] ? text->data[i] : '?';
    }
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *formatted;
    int size = vasprintf(&formatted, format, arguments);
    va_end(arguments);
    if (size < 0) {
        text->arena->failed = true;
        return;
    }
    text_append(text, formatted, (size_t)size);
    free(formatted);
}

void text_append_quoted(Text *text, StringList arguments) {
    for (size_t i = 0; i < arguments.count; i++) {
        const char *argument = arguments.items[i];
        const char *quote =
            !*argument || strpbrk(argument, " \t\r\n\"'\\$`|&;<>()*?[]{}#~!") ? "'" : "";
        text_format(text, " %s", quote);
        for (; *argument; argument++) {
            text_append(text, *argument == '\'' ? "'\\''" : argument, *argument == '\'' ? 4 : 1);
        }
        text_format(text, "%s", quote);
    }
}

void text_replace_control_characters(char *text, bool keep_lines) {
    bool is_utf8 = !u8_check((const uint8_t *)text, strlen(text));
    for (unsigned char *byte = (unsigned char *)text; *byte; byte++) {
        if (strchr(BLANKS, *byte)) {
            *byte = keep_lines && *byte != '\r' ? *byte : ' ';
        } else if (*byte < ' ' || *byte == 0x7f || (*byte > 0x7f && !is_utf8)) {
            *byte = '?';
        }
    }
}

void text_remove_directory(char *text, const char *directory) {
    size_t size = strlen(directory);
    for (char *match = text; (match = strstr(match, directory)); match++) {
        if (match[size] == '/' && (match == text || !isalnum((unsigned char)match[-1]))) {
            memmove(match, match + size + 1, strlen(match + size));
        }
        if (!*match) {
            break;
        }
    }
}

bool text_has_any_prefix(const char *text, const char *const *prefixes) {
    while (prefixes && *prefixes && strncmp(text, *prefixes, strlen(*prefixes)) != 0) {
        prefixes++;
    }
    return prefixes && *prefixes;
}
