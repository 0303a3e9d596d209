#include "evaluate/pattern.h"

#include "evaluate/files.h"
#include "system/clock.h"

#include <errno.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

// A file is searched backwards, in windows whose overlap bounds the length of a match.
constexpr size_t WINDOW_BYTES = 1 << 20;
constexpr size_t OVERLAP_BYTES = 1 << 16;

// PCRE2 limits the backtracking at each start offset, but not its sum over all offsets. So it gets
// a slice of offsets at a time, and the timeout is checked in between.
constexpr size_t SLICE_BYTES = 1 << 12;
constexpr double BASE_TIMEOUT_SECONDS = 3; // of CPU time
constexpr double TIMEOUT_SECONDS_PER_WINDOW = 0.5;

// PCRE2's default of 32 KB is too small to repeat a group over a few pages of text.
constexpr size_t JIT_STACK_BYTES = 64 << 20;

// Without UCP, the JIT of PCRE2 10.42 lets \S, \D and \W match ASCII alone in text that may be
// invalid, and would read 5 from "−5".
constexpr uint32_t COMPILE_OPTIONS =
    PCRE2_MULTILINE | PCRE2_USE_OFFSET_LIMIT | PCRE2_MATCH_INVALID_UTF | PCRE2_UCP;

static void free_pattern(void *code) {
    pcre2_code_free(code);
}

gasurr_status pattern_compile(const OutputSource *source, Pattern **code, Arena *arena,
                              gasurr_error *error) {
    int error_code;
    PCRE2_SIZE offset;
    pcre2_compile_context *context = pcre2_compile_context_create(nullptr);
    if (!context) {
        return error_no_memory(error);
    }
    pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
    *code = pcre2_compile((PCRE2_SPTR)source->pattern, PCRE2_ZERO_TERMINATED, COMPILE_OPTIONS,
                          &error_code, &offset, context);
    pcre2_compile_context_free(context);
    if (!*code) {
        PCRE2_UCHAR message[200];
        pcre2_get_error_message(error_code, message, sizeof message);
        return error_invalid(error, "%s: bad pattern '%.200s': %s, at character %zu",
                             source->source_location, source->pattern, (const char *)message,
                             offset);
    }
    TRY(arena_adopt(arena, *code, free_pattern) ? GASURR_OK : error_no_memory(error));
    uint32_t group_count;
    pcre2_pattern_info(*code, PCRE2_INFO_CAPTURECOUNT, &group_count);
    if (group_count == 0) {
        return error_invalid(error,
                             "%s: the pattern '%s' captures nothing; expected parentheses around "
                             "the number, as in 'gain\\s*=\\s*(\\S+)'",
                             source->source_location, source->pattern);
    }
    pcre2_jit_compile(*code, PCRE2_JIT_COMPLETE);
    return GASURR_OK;
}

typedef struct {
    const Pattern *code;
    pcre2_match_data *match;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    double deadline;
    Text *capture;
} Matcher;

static void matcher_free(Matcher *matcher) {
    pcre2_match_data_free(matcher->match);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
}

static void copy_first_group(const Matcher *matcher, const Text *window, size_t group_count) {
    const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(matcher->match);
    for (size_t i = 1; i < group_count; i++) {
        if (offsets[2 * i] != PCRE2_UNSET) {
            matcher->capture->size = 0;
            text_append_without_nul(matcher->capture, window->data + offsets[2 * i],
                                    offsets[2 * i + 1] - offsets[2 * i]);
            return;
        }
    }
}

// Finds each match that starts from `*from` to `last`, and advances `*from` past them all.
static gasurr_status search_slice(const Matcher *matcher, const Text *window, size_t *from,
                                  size_t last, gasurr_error *error) {
    pcre2_set_offset_limit(matcher->context, last);
    while (*from <= last) {
        int group_count = pcre2_match(matcher->code, (PCRE2_SPTR)window->data, window->size, *from,
                                      PCRE2_NOTEMPTY, matcher->match, matcher->context);
        if (group_count == PCRE2_ERROR_NOMATCH) {
            *from = last + 1;
        } else if (group_count > 0) {
            copy_first_group(matcher, window, (size_t)group_count);
            *from = max_size(*from + 1, pcre2_get_ovector_pointer(matcher->match)[1]);
        } else {
            PCRE2_UCHAR message[200];
            pcre2_get_error_message(group_count, message, sizeof message);
            return error_invalid(error, "%s; avoid a repeat inside a repeat, as in (a+)+",
                                 (const char *)message);
        }
    }
    return GASURR_OK;
}

static gasurr_status search_window(Matcher *matcher, const Text *window, size_t from, size_t to,
                                   gasurr_error *error) {
    while (from < to) {
        TRY(search_slice(matcher, window, &from, min_size(from + SLICE_BYTES, to), error));
        if (clock_get_thread_cpu_time() > matcher->deadline) {
            return error_invalid(error,
                                 "it took more than %.0f s; start it with ^ or with fixed text",
                                 BASE_TIMEOUT_SECONDS);
        }
    }
    matcher->deadline += TIMEOUT_SECONDS_PER_WINDOW;
    return GASURR_OK;
}

gasurr_status pattern_search(const Pattern *code, int fd, Text *capture, gasurr_error *error) {
    [[gnu::cleanup(matcher_free)]] Matcher matcher = {
        .code = code,
        .match = pcre2_match_data_create_from_pattern(code, nullptr),
        .context = pcre2_match_context_create(nullptr),
        .stack = pcre2_jit_stack_create(1 << 15, JIT_STACK_BYTES, nullptr),
        .deadline = clock_get_thread_cpu_time() + BASE_TIMEOUT_SECONDS,
        .capture = capture};
    if (!matcher.match || !matcher.context) {
        return error_no_memory(error);
    }
    pcre2_jit_stack_assign(matcher.context, nullptr, matcher.stack);
    SCRATCH(scratch);
    Text window = {.arena = &scratch};
    // Text that a later window has covered is truncated in this one, and could match spuriously.
    size_t searched_offset = (size_t)file_get_size(fd);
    for (size_t end = searched_offset; !capture->data; end -= WINDOW_BYTES - OVERLAP_BYTES) {
        size_t start = end - min_size(end, WINDOW_BYTES);
        window.size = 0;
        if (!file_read_range(fd, (off_t)start, end - start, &window)) {
            return error_failed(error, "cannot read a trial's output: %s", strerror(errno));
        }
        // A line that is truncated at the start is left to the next window.
        const char *line_end = start ? memchr(window.data, '\n', OVERLAP_BYTES / 2) : nullptr;
        size_t from = line_end ? (size_t)(line_end - window.data) : start ? OVERLAP_BYTES / 2 : 0;
        TRY(search_window(&matcher, &window, from, min_size(searched_offset - start, window.size),
                          error));
        searched_offset = start + from;
        if (start == 0) {
            break;
        }
    }
    return arena_check(capture->arena, error);
}
