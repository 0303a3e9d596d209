// Splits a command into words by the shell's rules of quoting. Nothing is expanded.
#include "config/reader.h"

#include <string.h>

static const char WHITESPACE[] = " \t\r\n";
static const char FORMAT_CHARACTERS[] = "<>-+.0123456789dsfFeEgG";

typedef struct {
    Reader *reader;
    const Node *node;
    const char *from;
    char *to;
} Splitter;

// The length of a {name} or {name:format} at `text`, or 0. It is never split, whatever the name
// contains.
static size_t measure_placeholder(const Space *space, const char *text) {
    for (size_t i = 0; *text == '{' && i < space->variable_count; i++) {
        const char *name = space->names[i];
        if (text[1] != *name || strncmp(text + 1, name, strlen(name)) != 0) {
            continue;
        }
        const char *end = text + 1 + strlen(name);
        end += *end == ':' ? 1 + strspn(end + 1, FORMAT_CHARACTERS) : 0;
        if (*end == '}') {
            return end + 1 - text;
        }
    }
    return 0;
}

static gasurr_status report_shell_operator(const Splitter *splitter, const char *description,
                                           size_t length) {
    return node_invalid(splitter->node, splitter->reader->error,
                        "%s: \"%.*s\" needs a shell, and none is run. Put the line in a script, "
                        "with \"$1\" for the first value, and call it as in: sh run.sh {%s}",
                        splitter->node->key, (int)length, description,
                        splitter->reader->config->space.variables[0].name);
}

// Copies the escaped character. A backslash before a newline is a line continuation.
static void scan_escape(Splitter *splitter) {
    if (splitter->from[1] != '\n') {
        *splitter->to++ = splitter->from[1];
    }
    splitter->from += 2;
}

static gasurr_status scan_word(Splitter *splitter) {
    char quote = '\0';
    while (*splitter->from && (quote || !strchr(WHITESPACE, *splitter->from))) {
        const char *from = splitter->from;
        size_t placeholder_length = measure_placeholder(&splitter->reader->config->space, from);
        if (placeholder_length) {
            splitter->to = mempcpy(splitter->to, from, placeholder_length);
            splitter->from += placeholder_length;
        } else if (*from == quote || (!quote && strchr("'\"", *from))) {
            quote = quote ? '\0' : *from;
            splitter->from++;
        } else if (*from == '\\' && from[1] &&
                   (!quote || (quote == '"' && strchr("\"\\$`\n", from[1])))) {
            scan_escape(splitter);
        } else if (!quote && strchr("|&;<>`", *from)) {
            return report_shell_operator(splitter, from, strspn(from, "|&;<>`"));
        } else {
            *splitter->to++ = *splitter->from++;
        }
    }
    *splitter->to++ = '\0';
    return quote ? config_report_type_error(splitter->reader, splitter->node, "a closing quote")
                 : GASURR_OK;
}

// Skips whitespace, line continuations and comments. True if it passed a newline.
static bool skip_whitespace(Splitter *splitter) {
    bool line_ended = false;
    while (true) {
        const char *from = splitter->from;
        if (*from == '#') {
            splitter->from += strcspn(from, "\n");
        } else if (from[0] == '\\' && from[1] == '\n') {
            splitter->from += 2;
        } else if (*from && strchr(WHITESPACE, *from)) {
            line_ended |= *splitter->from++ == '\n';
        } else {
            return line_ended;
        }
    }
}

gasurr_status config_split_command(Reader *reader, const Node *node, StringList *words) {
    size_t length = strlen(node->text);
    Splitter splitter = {reader, node, node->text, NEW(reader->arena, char, length + 1)};
    const char **items = NEW(reader->arena, const char *, length / 2 + 1);
    TRY(arena_check(reader->arena, reader->error));
    *words = (StringList){0, items};
    skip_whitespace(&splitter);
    while (*splitter.from) {
        items[words->count++] = splitter.to;
        TRY(scan_word(&splitter));
        if (skip_whitespace(&splitter) && *splitter.from) {
            return node_invalid(node, reader->error,
                                "%s: \"%.*s\" starts a second command; join the lines with a "
                                "backslash, or put them in a script",
                                node->key, (int)strcspn(splitter.from, "\n"), splitter.from);
        }
    }
    return GASURR_OK;
}
