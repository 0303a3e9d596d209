#include "evaluate/output_parser.h"

#include "evaluate/files.h"

#include <errno.h>
#include <string.h>

gasurr_status output_parser_open(OutputParser *parser, const Config *config, Arena *arena,
                                 gasurr_error *error) {
    *parser = (OutputParser){config, NEW(arena, Pattern *, config->outputs.count)};
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < config->outputs.count; i++) {
        if (config->objective.sources[i].pattern) {
            TRY(pattern_compile(&config->objective.sources[i], &parser->patterns[i], arena, error));
        }
    }
    return GASURR_OK;
}

static const char *get_source_file(const Objective *objective, size_t output) {
    const OutputSource *source = &objective->sources[output];
    return source->file                            ? source->file
           : objective->result && !source->pattern ? objective->result
                                                   : "stdout";
}

const char *output_parser_get_path(const TemplateContext *context, size_t output, Arena *arena) {
    return placeholders_expand_argument(get_source_file(&context->config->objective, output),
                                        context, arena);
}

// The state of one call of output_parser_read().
typedef struct {
    const OutputParser *parser;
    const TemplateContext *context;
    int directory_fd;
    OutputBuffer buffer;
    Text *log;
    Arena *scratch;
    bool *output_mask; // the outputs of the current source
    bool *visited;
} ParseState;

static gasurr_status read_pattern(const ParseState *state, size_t output, int fd, const char *file,
                                  gasurr_error *error) {
    const Config *config = state->parser->config;
    const char *pattern = config->objective.sources[output].pattern;
    const char *name = config->outputs.items[output].name;
    Text capture = {.arena = state->scratch};
    gasurr_status status = pattern_search(state->parser->patterns[output], fd, &capture, error);
    if (status == GASURR_INVALID) {
        return error_invalid(error, "the pattern of %s, '%.200s', was aborted on %s: %s", name,
                             pattern, file, error->message);
    }
    TRY(status);
    if (!capture.data) {
        return error_invalid(error, "the pattern of %s, '%s', matches nothing in %s", name, pattern,
                             file);
    }
    text_replace_control_characters(capture.data, false);
    if (!response_store_token(capture.data, &config->outputs, output, state->buffer)) {
        return error_invalid(error, "the pattern of %s found `%.100s` in %s; expected a number",
                             name, capture.data, file);
    }
    text_format(state->log, "read %s from %s\n", name, file);
    return arena_check(state->buffer.arena, error);
}

static gasurr_status read_response(const ParseState *state, int fd, const char *file,
                                   gasurr_error *error) {
    const char *response = file_read_tail(fd, 1, MAX_RESPONSE_BYTES + 1, state->scratch);
    if (strcmp(response, "}") == 0) { // indented JSON, which opens at the start of a line
        response = file_read_tail(fd, SIZE_MAX, MAX_RESPONSE_BYTES, state->scratch);
        for (const char *later; (later = strstr(response, "\n{"));) {
            response = later + 1;
        }
    }
    TRY(arena_check(state->scratch, error));
    if (strlen(response) > MAX_RESPONSE_BYTES) {
        return error_invalid(error, "the response in %s is too long; expected at most %zu MB", file,
                             MAX_RESPONSE_BYTES >> 20);
    }
    if (!*response) {
        return error_invalid(error, "no response: %s is empty", file);
    }
    text_format(state->log, "read the last line of %s\n", file);
    return response_parse(response, &state->parser->config->outputs, state->output_mask,
                          state->buffer, error);
}

// A file of its own may hold a curve on any number of lines, unless it is a JSON object.
static gasurr_status read_curve(const ParseState *state, size_t output, int fd, const char *file,
                                gasurr_error *error) {
    const char *text = file_read_tail(fd, SIZE_MAX, MAX_RESPONSE_BYTES, state->scratch);
    TRY(arena_check(state->scratch, error));
    if (strchr(text, '{')) {
        return read_response(state, fd, file, error);
    }
    text_format(state->log, "read %s\n", file);
    response_store_token(text, &state->parser->config->outputs, output, state->buffer);
    return arena_check(state->buffer.arena, error);
}

static gasurr_status read_source(const ParseState *state, size_t output, gasurr_error *error) {
    const char *path = output_parser_get_path(state->context, output, state->scratch);
    TRY(arena_check(state->scratch, error));
    // A reason is shown in reports, which must not disclose local paths.
    const char *file = *path == '/' ? basename(path) : path;
    SCOPED_FD fd = file_open(state->directory_fd, path);
    if (fd < 0) {
        return error_invalid(error, "cannot read the output file %s: %s", file, strerror(errno));
    }
    size_t curve = response_find_lone_curve(&state->parser->config->outputs, state->output_mask);
    return state->parser->patterns[output] ? read_pattern(state, output, fd, file, error)
           : curve != SIZE_MAX && strcmp(path, "stdout") != 0
               ? read_curve(state, curve, fd, file, error)
               : read_response(state, fd, file, error);
}

// Selects the outputs that share a source with `first`. Returns whether any of them is required.
static bool select_outputs(const ParseState *state, size_t first) {
    const Config *config = state->parser->config;
    Pattern *const *patterns = state->parser->patterns;
    const char *file = get_source_file(&config->objective, first);
    bool is_required = false;
    for (size_t i = 0; i < config->outputs.count; i++) {
        state->output_mask[i] =
            i == first || (!patterns[first] && !patterns[i] &&
                           strcmp(get_source_file(&config->objective, i), file) == 0);
        state->visited[i] |= state->output_mask[i];
        is_required |= state->output_mask[i] && output_is_required(&config->outputs.items[i]);
    }
    return is_required;
}

gasurr_status output_parser_read(const OutputParser *parser, const TemplateContext *context,
                                 int directory_fd, OutputBuffer buffer, Text *log,
                                 gasurr_error *error) {
    size_t count = parser->config->outputs.count;
    SCRATCH(scratch);
    ParseState state = {parser,
                        context,
                        directory_fd,
                        buffer,
                        log,
                        &scratch,
                        NEW(&scratch, bool, count),
                        NEW(&scratch, bool, count)};
    TRY(arena_check(&scratch, error));
    gasurr_status result = GASURR_OK;
    // Patterns go first, because response_parse() compares a line with their values.
    for (size_t step = 0; step < 2 * count; step++) {
        size_t i = step % count;
        if (state.visited[i] || parser->config->outputs.items[i].formula ||
            (step < count && !parser->patterns[i])) {
            continue;
        }
        bool is_required = select_outputs(&state, i);
        gasurr_error source_error;
        gasurr_status status = read_source(&state, i, &source_error);
        if (status == GASURR_INVALID && (!is_required || result != GASURR_OK)) {
            text_format(log, "not read: %s\n", source_error.message);
        } else if (status != GASURR_OK) {
            result = error_copy(error, &source_error);
        }
    }
    return result;
}
