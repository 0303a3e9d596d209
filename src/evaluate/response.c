#include "evaluate/response.h"

#include "sheet/csv_writer.h"
#include "sheet/curve_text.h"
#include "sheet/localized_number.h"
#include "sheet/recorded_text.h"
#include "space/point_json.h"

#include <fnmatch.h>
#include <jansson.h>
#include <math.h>
#include <string.h>
#include <unistr.h>

constexpr char DIGITS[] = "0123456789";
constexpr char SEPARATORS[] = " \t\r\n,;[]()";

void response_append_request(Text *text, const Space *space, const double *x) {
    SCRATCH(scratch);
    const char *line = point_json_format(space, x, &scratch);
    text->arena->failed |= !line;
    text_format(text, "%s\n", line ? line : "");
}

bool response_matches_request(const char *text, const Space *space, const double *x) {
    SCRATCH(scratch);
    constexpr size_t FLAGS = JSON_DECODE_INT_AS_REAL | JSON_DISABLE_EOF_CHECK;
    json_auto_t *expected = json_loads(point_json_format(space, x, &scratch), FLAGS, nullptr);
    json_auto_t *actual = json_loads(text, FLAGS, nullptr);
    return json_equal(expected, actual);
}

bool response_store_token(const char *token, const Outputs *outputs, size_t index,
                          OutputBuffer buffer) {
    token += strspn(token, BLANKS);
    if (outputs->items[index].curve) {
        curve_text_evaluate(&outputs->items[index], &token, buffer.arena, &buffer.numbers[index],
                            nullptr);
        buffer.texts[index] = arena_strdup(buffer.arena, token);
        return true;
    }
    size_t size = strcspn(token, BLANKS);
    double value;
    bool is_number =
        !token[size + strspn(token + size, BLANKS)] && fortran_number_parse(token, size, &value);
    bool is_required = output_is_required(&outputs->items[index]);
    // NaN and infinity are blanks.
    bool is_text = !is_required && *token && !recorded_text_is_canonical(token) &&
                   (!is_number || strpbrk(token, DIGITS));
    buffer.numbers[index] = is_text ? recorded_text_get_value(token) : is_number ? value : NAN;
    buffer.texts[index] = is_text ? arena_strdup(buffer.arena, token) : nullptr;
    return is_number || !is_required;
}

// Copies the string at `json` with everything that Jansson rejects replaced, and returns its end.
// A byte that is not UTF-8 is read as Latin-1.
static const char *sanitize_string(Text *text, const char *json) {
    text_append(text, json++, 1);
    while (*json && *json != '"') {
        ucs4_t character;
        int size = u8_strmbtouc(&character, (const uint8_t *)json);
        if (size < 0 || character < ' ') {
            text_format(text, "\\u%04x", (unsigned char)*json++);
        } else if (*json == '\\') {
            char escape[13] = {};
            memcpy(escape, json, strnlen(json, sizeof escape - 1));
            bool is_pair = !fnmatch("?ud[89ab]??\\\\ud[c-f]??", escape, FNM_CASEFOLD);
            bool is_invalid = !fnmatch("?u@(0000|d[89a-f][[:xdigit:]][[:xdigit:]])*", escape,
                                       FNM_CASEFOLD | FNM_EXTMATCH);
            size_t length = is_pair ? 12 : is_invalid ? 6 : strnlen(json, 2);
            text_append(text, is_invalid && !is_pair ? "\\ufffd" : json, length);
            json += length;
        } else {
            text_append(text, json, (size_t)size);
            json += size;
        }
    }
    text_append(text, json, *json != '\0');
    return json + (*json != '\0');
}

// Rewrites `json` so that no field's content can fail the whole response. Each bare number becomes
// a string that starts with NUL, which keeps its spelling and admits NaN, Infinity and 1e999.
static void sanitize_json(Text *text, const char *json) {
    while (*json) {
        if (*json == '"') {
            json = sanitize_string(text, json);
            continue;
        }
        size_t size = max_size(strcspn(json, " \t\r\n,:{}[]\""), 1);
        double value;
        if (fortran_number_parse(json, size, &value)) {
            text_format(text, "\"\\u0000%.*s\"", (int)size, json);
        } else {
            text_append(text, json, size);
        }
        json += size;
    }
}

// Arrays within the array are flattened, as NumPy's columns need.
// NOLINTNEXTLINE(misc-no-recursion): Jansson bounds the depth.
static void append_array(Text *text, const json_t *value) {
    const char *token = json_string_value(value);
    if (!json_is_array(value)) {
        text_format(text, "%s%s", text->size ? ", " : "",
                    !token ? "null" : token + (!*token && json_string_length(value)));
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        append_array(text, json_array_get(value, i));
    }
}

// False if the output is required and `field` is neither a number nor null.
static bool store_field(const json_t *field, const Outputs *outputs, size_t index,
                        OutputBuffer buffer) {
    if (outputs->items[index].curve && json_is_array(field)) {
        SCRATCH(scratch);
        Text values = {.arena = &scratch};
        append_array(&values, field);
        buffer.arena->failed |= scratch.failed;
        return response_store_token(text_get_string(&values), outputs, index, buffer);
    }
    const char *text = json_string_value(field);
    bool is_required = output_is_required(&outputs->items[index]);
    bool is_bare = text && !*text && json_string_length(field);
    if (is_bare || (text && is_required)) {
        return response_store_token(text + is_bare, outputs, index, buffer);
    }
    // A quoted number is one only if it prints the same.
    bool is_number =
        text ? recorded_text_is_canonical(text) : json_is_boolean(field) && !is_required;
    buffer.numbers[index] = !is_number ? NAN
                            : text     ? recorded_text_get_value(text)
                                       : json_is_true(field);
    buffer.texts[index] = is_number ? nullptr : arena_strdup(buffer.arena, text);
    return !is_required || json_is_null(field);
}

static gasurr_status report_missing_number(const char *response, const char *name,
                                           gasurr_error *error) {
    return error_invalid(error, "the response `%.200s` has no number for \"%s\"", response, name);
}

static bool is_selected(const Outputs *outputs, const bool *output_mask, size_t index) {
    return !outputs->items[index].formula && (!output_mask || output_mask[index]);
}

static gasurr_status parse_object(const char *response, const Outputs *outputs,
                                  const bool *output_mask, OutputBuffer buffer,
                                  gasurr_error *error) {
    SCRATCH(scratch);
    Text sanitized = {.arena = &scratch};
    sanitize_json(&sanitized, response);
    TRY(arena_check(&scratch, error));
    json_error_t json_error;
    json_auto_t *object = json_loads(sanitized.data, JSON_ALLOW_NUL, &json_error);
    if (!object) {
        const char *context = strstr(json_error.text, " near '\"\\u0000");
        return error_invalid(error, "the response `%.200s` is not JSON: %.*s", response,
                             context ? (int)(context - json_error.text) : -1, json_error.text);
    }
    for (size_t i = 0; i < outputs->count; i++) {
        const char *name = outputs->items[i].name;
        if (is_selected(outputs, output_mask, i) &&
            !store_field(json_object_get(object, name), outputs, i, buffer)) {
            return report_missing_number(response, name, error);
        }
    }
    return arena_check(buffer.arena, error);
}

typedef struct {
    size_t count; // 0 if the line has other text or an empty field
    char **tokens;
    bool has_bare_comma;      // a separator that may be inside a number, as in 12,75
    bool has_digit_group;     // the same for a space, as in 1 234
    bool has_other_separator; // than a comma alone
} NumberLine;

static void classify_separator(NumberLine *line, const char *left, const char *separator) {
    size_t digit_count = strspn(separator + 1, DIGITS);
    if (*separator == ',' && digit_count) {
        line->has_bare_comma |= !strchr(left, '.') || separator[1 + digit_count] != '.';
    }
    size_t size = strspn(separator, SEPARATORS);
    line->has_other_separator |= separator[size] && (*separator != ',' || size > 1);
    left += *left == '-';
    line->has_digit_group |=
        *separator == ' ' && digit_count == 3 && strlen(left) <= 3 && !left[strspn(left, DIGITS)];
}

static bool is_boolean(const char *token) {
    return strcmp(token, "true") == 0 || strcmp(token, "false") == 0;
}

// Stops after `capacity` tokens.
static NumberLine split_numbers(const char *response, size_t capacity, Arena *arena) {
    NumberLine line = {.tokens = NEW(arena, char *, capacity)};
    bool is_list = *response == '[';
    while (line.tokens && line.count < capacity) {
        size_t delimiter_count = !line.count;
        for (; *response && strchr(SEPARATORS, *response); response++) {
            delimiter_count += *response == ',' || *response == ';';
        }
        size_t size = strcspn(response, SEPARATORS);
        if (!size) {
            break;
        }
        double value;
        char *token = arena_format(arena, "%.*s", (int)size, response);
        if (!token || delimiter_count > 1 ||
            !(fortran_number_parse(token, size, &value) || (is_list && is_boolean(token)))) {
            return (NumberLine){.tokens = line.tokens};
        }
        line.tokens[line.count++] = token;
        response += size;
        if (*response && !is_list) {
            classify_separator(&line, token, response);
        }
    }
    return line;
}

// Of the selected outputs from `begin` to `end`.
static size_t count_tokens(const Outputs *outputs, const bool *output_mask, size_t begin,
                           size_t end) {
    size_t count = 0;
    for (size_t i = begin; i < end; i++) {
        count += is_selected(outputs, output_mask, i) * max_size(outputs->items[i].curve_length, 1);
    }
    return count;
}

// The tokens of a curve, as one.
static const char *join_tokens(char *const *tokens, size_t count, Arena *arena) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        text_format(&text, "%s ", tokens[i]);
    }
    return text_get_string(&text);
}

size_t response_find_lone_curve(const Outputs *outputs, const bool *output_mask) {
    size_t count = 0, index = SIZE_MAX;
    for (size_t i = 0; i < outputs->count; i++) {
        count += is_selected(outputs, output_mask, i);
        index = is_selected(outputs, output_mask, i) && outputs->items[i].curve ? i : index;
    }
    return count == 1 ? index : SIZE_MAX;
}

// Whether a line with a number for every output may instead be fewer, localised numbers. It is not
// if it repeats the values that the other outputs' own sources gave.
static bool is_ambiguous(const NumberLine *line, const Outputs *outputs, const bool *output_mask,
                         const double *numbers) {
    bool agrees = true;
    char **token = line->tokens;
    for (size_t i = 0; output_mask && i < outputs->count; i++) {
        double value;
        agrees &= output_mask[i] || outputs->items[i].formula ||
                  (fortran_number_parse(*token, strlen(*token), &value) && value == numbers[i]);
        token += count_tokens(outputs, nullptr, i, i + 1);
    }
    return !agrees && (line->has_bare_comma || line->has_digit_group);
}

static gasurr_status parse_numbers(const char *response, const Outputs *outputs,
                                   const bool *output_mask, OutputBuffer buffer,
                                   gasurr_error *error) {
    SCRATCH(scratch);
    NumberLine line = split_numbers(
        response, outputs->value_count > outputs->count ? strlen(response) : outputs->count + 1,
        &scratch);
    TRY(arena_check(&scratch, error));
    size_t expected = count_tokens(outputs, output_mask, 0, outputs->count);
    bool has_all = line.count == count_tokens(outputs, nullptr, 0, outputs->count);
    size_t curve = response_find_lone_curve(outputs, output_mask);
    if (curve != SIZE_MAX && line.count > 0 && line.count != expected && !has_all) {
        response_store_token(response, outputs, curve, buffer); // its length then fails the trial
        return arena_check(buffer.arena, error);
    }
    if (!line.tokens || (line.count != expected && !has_all) ||
        (has_all && is_ambiguous(&line, outputs, output_mask, buffer.numbers)) ||
        (line.has_bare_comma && line.has_other_separator)) {
        bool has_curve = outputs->value_count > outputs->count && line.count > 0;
        return error_invalid(
            error, "the response is `%.200s`%s; expected a JSON object or %zu number%s%s", response,
            has_curve ? arena_format(&scratch, ", with %zu numbers", line.count) : "", expected,
            expected == 1 ? "" : "s",
            line.has_bare_comma || line.has_digit_group
                ? ", with a decimal point and no digit grouping"
                : "");
    }
    for (size_t i = 0, next = 0; i < outputs->count; i++) {
        size_t count = count_tokens(outputs, has_all ? nullptr : output_mask, i, i + 1);
        next += count;
        if (!is_selected(outputs, output_mask, i)) {
            continue;
        }
        const char *token = count == 1 ? line.tokens[next - 1]
                                       : join_tokens(&line.tokens[next - count], count, &scratch);
        if (is_boolean(token) && !output_is_required(&outputs->items[i])) {
            token = *token == 't' ? "1" : "0";
        }
        if (!response_store_token(token, outputs, i, buffer)) {
            return report_missing_number(response, outputs->items[i].name, error);
        }
    }
    if (buffer.binding) {
        *buffer.binding = BINDING_OUTPUT_ORDER;
    }
    return arena_check(buffer.arena, error);
}

gasurr_status response_parse(const char *response, const Outputs *outputs, const bool *output_mask,
                             OutputBuffer buffer, gasurr_error *error) {
    text_skip_prefix(&response, BYTE_ORDER_MARK);
    response += strspn(response, BLANKS);

    return (*response == '{' ? parse_object : parse_numbers)(response, outputs, output_mask, buffer,
                                                             error);
}

size_t response_count_valid_lines(const char *text, const Outputs *outputs) {
    SCRATCH(scratch);
    OutputBuffer buffer = {.numbers = NEW(&scratch, double, outputs->count),
                           .texts = NEW(&scratch, const char *, outputs->count),
                           .arena = &scratch};
    size_t count = 0;
    for (char *rest = arena_strdup(&scratch, text); rest && !scratch.failed;) {
        count +=
            response_parse(strsep(&rest, "\n"), outputs, nullptr, buffer, nullptr) == GASURR_OK;
    }
    return count;
}
