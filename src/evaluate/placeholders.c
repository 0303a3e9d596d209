#include "evaluate/placeholders.h"

#include "evaluate/format.h"
#include "sheet/candidate_table.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

constexpr size_t MAX_NAME_LENGTH = 100;
constexpr size_t MAX_BRACES = 1'000'000;         // each is compared with every name
constexpr size_t MAX_EXPANDED_BYTES = 256 << 20; // of the placeholders in one source
constexpr size_t MAX_FORMATS = 2000;             // each is tried on thousands of values
constexpr size_t MAX_NUMBER_LENGTH = 25;         // without a format

// Character comparisons. Beyond them, unknown braces are taken as literal text.
constexpr size_t MAX_SPELLING_OPERATIONS = 100'000'000;

typedef struct {
    const char *end; // just past the closing brace; nullptr if this is no placeholder
    size_t variable;
    Format format;
} Placeholder;

// Every source ends with a null byte, so a comparison never reads past it.
static Placeholder match_name(const char *brace, const char *name) {
    Placeholder placeholder = {.format.precision = -1};
    size_t size = strlen(name);
    if (strncmp(brace + 1, name, size) == 0) {
        const char *end = brace + 1 + size;
        end = *end == ':' ? format_parse(end + 1, &placeholder.format) : end;
        placeholder.end = *end == '}' ? end + 1 : nullptr;
    }
    return placeholder;
}

// The longest name wins, since one may hold a colon or a brace.
static Placeholder match_names(const char *brace, const char *const *names, size_t count) {
    Placeholder best = {};
    size_t best_length = 0;
    for (size_t i = 0; i < count; i++) {
        if (*names[i] != brace[1]) {
            continue;
        }
        Placeholder placeholder = match_name(brace, names[i]);
        if (placeholder.end && strlen(names[i]) > best_length) {
            best_length = strlen(names[i]);
            best = placeholder;
            best.variable = i;
        }
    }
    return best;
}

static Placeholder match_variable(const char *brace, const Space *space) {
    return match_names(brace, space->names, space->variable_count);
}

// Its `variable` is the index among the other columns of the candidates.
static Placeholder match_candidate_column(const char *brace, const Config *config) {
    const CandidateTable *table = config->candidate_table;
    return table ? match_names(brace, table->column_names, table->column_count) : (Placeholder){};
}

static Placeholder match_predefined(const char *brace) {
    Placeholder placeholder = match_name(brace, "trial");
    return placeholder.end ? placeholder : match_name(brace, "config_dir");
}

static const char *find_brace(const char *from, const char *end) {
    return memchr(from, '{', (size_t)(end - from));
}

// Appends the expansion of the placeholder at `brace`, or the brace itself. Returns what follows.
static const char *expand_placeholder(Text *text, const char *brace,
                                      const TemplateContext *context) {
    const Space *space = &context->config->space;
    Placeholder placeholder = match_variable(brace, space);
    if (placeholder.end && context->x) {
        format_append(text, &placeholder.format, &space->variables[placeholder.variable],
                      context->x[placeholder.variable]);
        return placeholder.end;
    }
    const char *predefined[][2] = {{"config_dir", context->config->directory},
                                   {"trial", context->trial}};
    for (size_t i = 0; i < COUNT_OF(predefined); i++) {
        placeholder = match_name(brace, predefined[i][0]);
        if (placeholder.end && predefined[i][1]) {
            format_append(text, &placeholder.format, &(Variable){.labels = &predefined[i][1]}, 0);
            return placeholder.end;
        }
    }
    placeholder = match_candidate_column(brace, context->config);
    gasurr_candidate_cell cells[GASURR_MAX_CANDIDATE_CELLS];
    if (placeholder.end &&
        candidate_table_get_cells(context->config->candidate_table, space, context->x, cells)) {
        format_append(text, &placeholder.format,
                      &(Variable){.labels = &cells[placeholder.variable].text}, 0);
        return placeholder.end;
    }
    text_append(text, brace, 1);
    return brace + 1;
}

void placeholders_expand(Text *text, const char *source, size_t size,
                         const TemplateContext *context) {
    const char *end = source + size;
    for (const char *brace; (brace = find_brace(source, end));) {
        text_append(text, source, (size_t)(brace - source));
        source = expand_placeholder(text, brace, context);
    }
    text_append(text, source, (size_t)(end - source));
}

const char *placeholders_expand_argument(const char *argument, const TemplateContext *context,
                                         Arena *arena) {
    Text text = {.arena = arena};
    if (argument) {
        placeholders_expand(&text, argument, strlen(argument), context);
    }
    return text.data;
}

bool placeholders_has_variable(const char *argument, const Config *config) {
    for (; (argument = strchr(argument, '{')); argument++) {
        if (match_variable(argument, &config->space).end ||
            match_candidate_column(argument, config).end) {
            return true;
        }
    }
    return false;
}

void placeholders_find_digits(const char *source, size_t size, const Space *space, size_t *digits) {
    const char *brace = source;
    for (size_t i = 0; i < MAX_BRACES && (brace = find_brace(brace, source + size)); i++, brace++) {
        Placeholder placeholder = match_variable(brace, space);
        size_t count = placeholder.end ? format_get_significant_digits(&placeholder.format) : 0;
        if (count && (!digits[placeholder.variable] || count < digits[placeholder.variable])) {
            digits[placeholder.variable] = count;
        }
    }
}

// Prefixes the message with the location of `brace`.
static gasurr_status add_error_location(const Template *source, const char *brace,
                                        gasurr_error *error) {
    if (!error) {
        return GASURR_INVALID;
    }
    size_t line = 1;
    for (const char *position = source->data; position < brace; position++) {
        line += *position == '\n';
    }
    char number[24] = "";
    if (source->is_template) {
        snprintf(number, sizeof number, ":%zu", line);
    }
    return error_invalid(error, "%s%s: %.*s: %s", source->location, number,
                         (int)min_size(strcspn(brace, "}\n") + 1, MAX_NAME_LENGTH), brace,
                         error->message);
}

// State accumulated over all sources.
typedef struct {
    const Config *config;
    const Space *space;
    size_t *max_length;   // for each variable, of a value in bytes; 0 while it is unused
    Placeholder *formats; // already checked
    size_t format_count, brace_count, spelling_operations;
} Validator;

static size_t compute_max_length(const Variable *variable) {
    if (variable->item_count) { // every order has the same length
        return strlen(variable_format(variable, 0, &(NumberText){}));
    }
    size_t max_length = MAX_NUMBER_LENGTH;
    for (size_t i = 0; variable->labels && i < variable->level_count; i++) {
        max_length = max_size(max_length, strlen(variable->labels[i]));
    }
    return max_length;
}

static gasurr_status check_format(Validator *validator, Placeholder placeholder,
                                  gasurr_error *error) {
    if (!placeholder.format.conversion && placeholder.format.precision < 0) {
        return GASURR_OK;
    }
    for (size_t i = 0; i < validator->format_count; i++) {
        const Placeholder *checked = &validator->formats[i];
        if (checked->variable == placeholder.variable &&
            checked->format.conversion == placeholder.format.conversion &&
            checked->format.precision == placeholder.format.precision) {
            return GASURR_OK;
        }
    }
    if (validator->format_count == MAX_FORMATS) {
        return error_invalid(error, "too many different formats; expected at most %zu",
                             MAX_FORMATS);
    }
    validator->formats[validator->format_count++] = placeholder;
    return format_check(&placeholder.format, &validator->space->variables[placeholder.variable],
                        error);
}

// Adds to `*expanded_size` the maximum size of the placeholder at `brace`, if it is one.
static gasurr_status check_brace(Validator *validator, const char *brace, size_t *expanded_size,
                                 gasurr_error *error) {
    if (++validator->brace_count > MAX_BRACES) {
        return error_invalid(error, "too many braces; expected at most %zu in all templates",
                             MAX_BRACES);
    }
    Placeholder placeholder = match_variable(brace, validator->space);
    bool is_variable = placeholder.end;
    if (is_variable) {
        size_t *max_length = &validator->max_length[placeholder.variable];
        *max_length = *max_length
                          ? *max_length
                          : compute_max_length(&validator->space->variables[placeholder.variable]);
        *expanded_size += *max_length;
    } else {
        placeholder = match_candidate_column(brace, validator->config);
        *expanded_size += placeholder.end ? validator->config->candidate_table->max_text_length : 0;
        placeholder = placeholder.end ? placeholder : match_predefined(brace);
    }
    if (!placeholder.end) {
        return GASURR_OK;
    }
    if (*expanded_size > MAX_EXPANDED_BYTES) {
        return error_invalid(error, "the expanded values are too long; expected at most %zu MB",
                             MAX_EXPANDED_BYTES >> 20);
    }
    TRY(format_check_size(&placeholder.format, error));
    return is_variable ? check_format(validator, placeholder, error) : GASURR_OK;
}

static gasurr_status check_braces(Validator *validator, const Template *source,
                                  gasurr_error *error) {
    const char *end = source->data + source->size;
    size_t expanded_size = 0;
    for (const char *position = source->data; (position = find_brace(position, end)); position++) {
        if (check_brace(validator, position, &expanded_size, error) != GASURR_OK) {
            return add_error_location(source, position, error);
        }
    }
    return GASURR_OK;
}

// The unused variable nearest to an unknown name, or nullptr. Templates and inline scripts have
// literal braces, so there the edit distance must be small. In a plain argument any will do.
static const char *suggest_variable(const char *name, bool is_plain_argument,
                                    Validator *validator) {
    const Space *space = validator->space;
    const char *suggestion = nullptr;
    size_t min_distance = SIZE_MAX;
    for (size_t i = 0;
         i < space->variable_count && validator->spelling_operations < MAX_SPELLING_OPERATIONS;
         i++) {
        const char *candidate = space->variables[i].name;
        if (validator->max_length[i]) {
            continue;
        }
        validator->spelling_operations += (1 + strlen(name)) * strlen(candidate);
        size_t distance = compute_edit_distance(name, candidate);
        if (distance < min_distance &&
            (is_plain_argument || distance <= min_size(strlen(candidate) / 2, 2))) {
            min_distance = distance;
            suggestion = candidate;
        }
    }
    return suggestion;
}

static gasurr_status check_spelling(Validator *validator, const Template *source,
                                    gasurr_error *error) {
    const Space *space = validator->space;
    const char *end = source->data + source->size;
    bool is_plain_argument = !source->is_template && !strpbrk(source->data, " \n$\"");
    for (const char *position = source->data; (position = find_brace(position, end)); position++) {
        char name[MAX_NAME_LENGTH];
        size_t size = strcspn(position + 1, "{}\n");
        if (!size || size >= sizeof name || position[size + 1] != '}' ||
            match_variable(position, space).end || match_predefined(position).end ||
            match_candidate_column(position, validator->config).end ||
            (position > source->data && position[-1] == '$')) {
            continue;
        }
        snprintf(name, sizeof name, "%.*s", (int)strcspn(position + 1, ":}"), position + 1);
        const char *suggestion = suggest_variable(name, is_plain_argument, validator);
        if (suggestion) {
            error_set(error, GASURR_INVALID,
                      "unknown placeholder; did you mean {%s}, which is used nowhere?", suggestion);
            return add_error_location(source, position, error);
        }
    }
    return GASURR_OK;
}

gasurr_status placeholders_check(const Template *sources, size_t count, const Config *config,
                                 gasurr_error *error) {
    SCRATCH(scratch);
    const Space *space = &config->space;
    Validator validator = {.config = config,
                           .space = space,
                           .max_length = NEW(&scratch, size_t, space->variable_count),
                           .formats = NEW(&scratch, Placeholder, MAX_FORMATS)};
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < count; i++) {
        TRY(check_braces(&validator, &sources[i], error));
    }
    for (size_t i = 0; i < count; i++) {
        TRY(check_spelling(&validator, &sources[i], error));
    }
    return GASURR_OK;
}
