#include "cli/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unictype.h>
#include <unistd.h>
#include <unistr.h>
#include <uniwidth.h>

typedef struct {
    FILE *target;       // the original stream
    uint8_t pending[4]; // an incomplete character, or a CR; either may span two writes
    size_t pending_size;
} Filter;

static Filter filters[2]; // of stdout and stderr

static bool needs_escape(ucs4_t character) {
    return (uc_is_cntrl(character) && character != '\n' && character != '\t') ||
           uc_is_property_bidi_control(character);
}

// Writes the first pending character, and returns its size; 0 if it needs more bytes.
static size_t write_character(const Filter *filter) {
    ucs4_t character;
    int size = u8_mbtoucr(&character, filter->pending, filter->pending_size);
    if (size == -2 || (character == '\r' && filter->pending_size == 1)) {
        return 0;
    }
    if (size < 0) {
        fprintf(filter->target, "\\x%02x", filter->pending[0]);
        return 1;
    }
    if (needs_escape(character) && !(character == '\r' && filter->pending[1] == '\n')) {
        fprintf(filter->target, "\\u%04x", character);
    } else {
        fwrite(filter->pending, 1, (size_t)size, filter->target);
    }
    return (size_t)size;
}

static ssize_t write_escaped(void *cookie, const char *bytes, size_t size) {
    Filter *filter = cookie;
    for (size_t i = 0; i < size; i++) {
        filter->pending[filter->pending_size++] = (uint8_t)bytes[i];
        for (size_t written; filter->pending_size && (written = write_character(filter));) {
            filter->pending_size -= written;
            memmove(filter->pending, filter->pending + written, filter->pending_size);
        }
    }
    return fflush(filter->target) == 0 && !ferror(filter->target) ? (ssize_t)size : 0;
}

gasurr_status terminal_install_filter(FILE **stream, gasurr_error *error) {
    bool is_stderr = *stream == stderr;
    Filter *filter = &filters[is_stderr];
    FILE *filtered = fopencookie(filter, "w", (cookie_io_functions_t){.write = write_escaped});
    if (!filtered) {
        return error_no_memory(error);
    }
    filter->target = *stream;
    setvbuf(filter->target, nullptr, _IOFBF, BUFSIZ); // write_escaped() flushes it
    setvbuf(filtered, nullptr,
            is_stderr               ? _IONBF
            : isatty(STDOUT_FILENO) ? _IOLBF
                                    : _IOFBF,
            BUFSIZ);
    *stream = filtered;
    return GASURR_OK;
}

size_t terminal_measure_text(const char *text) {
    size_t width = 0;
    for (const uint8_t *next = (const uint8_t *)text; *next;) {
        ucs4_t character;
        int size = u8_strmbtouc(&character, next);
        width += size < 0                  ? strlen("\\xff")
                 : needs_escape(character) ? strlen("\\u001b")
                 : uc_is_cntrl(character)  ? strlen("\\n")
                                           : (size_t)abs(uc_width(character, "UTF-8"));
        next += size < 0 ? 1 : size;
    }
    return width;
}

bool terminal_is_interactive(const FILE *stream) {
    const char *type = getenv("TERM");
    return isatty(stream == stderr ? STDERR_FILENO : STDOUT_FILENO) &&
           !(type && strcmp(type, "dumb") == 0);
}

size_t terminal_get_width(void) {
    struct winsize size = {};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return size.ws_col ? size.ws_col : 80;
}

// Bypasses the filter.
static void write_control_sequence(FILE *stream, const char *sequence) {
    FILE *target = filters[stream == stderr].target;
    if (target && terminal_is_interactive(stream)) {
        fflush(stream);
        fputs(sequence, target);
        fflush(target);
    }
}

void terminal_set_style(FILE *stream, TerminalStyle style) {
    const char *no_color = getenv("NO_COLOR");
    if (!no_color || !*no_color) {
        char sequence[16];
        snprintf(sequence, sizeof sequence, "\033[%dm", (int)style);
        write_control_sequence(stream, sequence);
    }
}

void terminal_clear_line(void) {
    write_control_sequence(stderr, "\r\033[K");
}
