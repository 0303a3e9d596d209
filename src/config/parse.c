// Builds the tree from libyaml's events, within limits on size and nesting.
#include "base/names.h"
#include "base/number.h"
#include "config/directives.h"
#include "config/escapes.h"
#include "config/node.h"

#include <stdio.h>
#include <string.h>
#include <yaml.h>

constexpr size_t MAX_MAPPING_KEYS = 1000; // of one mapping
constexpr size_t MAX_ANCHORS = 1000;

typedef struct {
    const char *name;
    Node node;
    size_t expanded_size;
} Anchor;

typedef struct {
    yaml_parser_t yaml;
    yaml_event_t event; // the current one
    const char *text, *source;
    bool has_line_numbers;
    Anchor *anchors;
    size_t anchor_count, anchor_capacity;
    Tree *tree;
    Arena *arena;
    gasurr_error *error;
} Parser;

// The items of a list or mapping, as they grow.
typedef struct {
    Node *items;
    size_t count, capacity;
} Items;

static Node make_node(const Parser *parser, size_t lines_before) {
    return (Node){.text = "",
                  .source = parser->source,
                  .line = parser->has_line_numbers ? lines_before + 1 : 0};
}

// The most common cause of the problem that libyaml reports.
static const char *get_syntax_hint(const Parser *parser) {
    const char *problem = parser->yaml.problem;
    if (strstr(problem, "cannot start any token") || strstr(problem, "tab")) {
        return "indent with spaces, not tabs, and quote text that starts with a symbol";
    }
    if (strstr(problem, "escape")) {
        return "put text with a backslash in single quotes";
    }
    if (strstr(parser->text, "\u00A0")) {
        return "the text has no-break spaces, as pasted text often does; use plain ones";
    }
    return "check the indentation and brackets, and quote text with : , { } [ ]";
}

static gasurr_status report_syntax_error(const Parser *parser) {
    const yaml_parser_t *yaml = &parser->yaml;
    if (yaml->error == YAML_MEMORY_ERROR) {
        return error_no_memory(parser->error);
    }
    Node location = make_node(parser, yaml->problem_mark.line);
    if (yaml->error == YAML_READER_ERROR) {
        for (size_t i = 0; location.line && i < yaml->problem_offset; i++) {
            location.line += parser->text[i] == '\n';
        }
        return node_invalid(&location, parser->error, "%s; expected a text file saved as UTF-8",
                            yaml->problem);
    }
    char context[160] = "";
    if (yaml->context && parser->has_line_numbers) {
        snprintf(context, sizeof context, " %s from line %zu", yaml->context,
                 yaml->context_mark.line + 1);
    }
    return node_invalid(&location, parser->error, "not valid YAML at column %zu: %s%s; %s",
                        yaml->problem_mark.column + 1, yaml->problem, context,
                        get_syntax_hint(parser));
}

static gasurr_status read_next_event(Parser *parser) {
    yaml_event_delete(&parser->event);
    return yaml_parser_parse(&parser->yaml, &parser->event) ? GASURR_OK
                                                            : report_syntax_error(parser);
}

static gasurr_status add_expanded_size(Parser *parser, const Node *node, size_t expanded_size) {
    return node_add_error_location(
        node, tree_add_expanded_size(parser->tree, expanded_size, parser->error), parser->error);
}

static gasurr_status append_item(Parser *parser, Items *items, Node item) {
    if (item.key && items->count == MAX_MAPPING_KEYS) {
        return node_invalid(&item, parser->error, "too many keys; expected at most %zu",
                            MAX_MAPPING_KEYS);
    }
    if (!RESERVE(parser->arena, items->items, items->capacity, items->count + 1)) {
        return error_no_memory(parser->error);
    }
    items->items[items->count++] = item;
    return GASURR_OK;
}

static const Node *find_key(const Items *items, const char *key) {
    return node_find(&(Node){.kind = NODE_MAPPING, .count = items->count, .items = items->items},
                     key);
}

// YAML's `<<: *anchor` brings in the keys that the mapping does not set itself.
static gasurr_status merge_keys(Parser *parser, Items *items, const Node *from) {
    if (from->kind == NODE_SCALAR) {
        return node_invalid(from, parser->error, "expected a mapping after \"<<\", found \"%.80s\"",
                            from->text);
    }
    for (size_t i = 0; i < from->count; i++) {
        if (from->kind == NODE_LIST) {
            TRY(merge_keys(parser, items, &from->items[i]));
        } else if (!find_key(items, from->items[i].key)) {
            TRY(append_item(parser, items, from->items[i]));
        }
    }
    return GASURR_OK;
}

static gasurr_status parse_node(Parser *parser, size_t depth, Node *node);

// Adds a key and its value to `items`, or what a `<<` names to `merged`.
static gasurr_status parse_entry(Parser *parser, size_t depth, Items *items, Items *merged) {
    Node key, entry;
    TRY(parse_node(parser, depth, &key));
    if (key.kind != NODE_SCALAR) {
        return node_invalid(&key, parser->error,
                            "expected a word as a key, found a list or mapping");
    }
    if (find_key(items, key.text)) {
        return node_invalid(&key, parser->error, "the key \"%.80s\" is given twice; keep one",
                            key.text);
    }
    TRY(parse_node(parser, depth, &entry));
    entry.key = key.text;
    entry.line = key.line;
    return append_item(parser, key.plain && strcmp(key.text, "<<") == 0 ? merged : items, entry);
}

static gasurr_status parse_item(Parser *parser, size_t depth, Items *items) {
    Node item;
    TRY(parse_node(parser, depth, &item));
    return append_item(parser, items, item);
}

static gasurr_status parse_items(Parser *parser, size_t depth, Node *node) {
    if (depth > MAX_NESTING_DEPTH) {
        return node_invalid(node, parser->error, "nested too deeply; expected at most %zu levels",
                            MAX_NESTING_DEPTH);
    }
    Items items = {}, merged = {};
    TRY(read_next_event(parser));
    while (parser->event.type != YAML_SEQUENCE_END_EVENT &&
           parser->event.type != YAML_MAPPING_END_EVENT) {
        TRY(node->kind == NODE_LIST ? parse_item(parser, depth, &items)
                                    : parse_entry(parser, depth, &items, &merged));
    }
    TRY(merge_keys(parser, &items,
                   &(Node){.kind = NODE_LIST, .count = merged.count, .items = merged.items}));
    node->count = items.count;
    node->items = items.items;
    return GASURR_OK;
}

static gasurr_status parse_scalar(Parser *parser, Node *node) {
    size_t length = parser->event.data.scalar.length;
    const char *tag = (const char *)parser->event.data.scalar.tag;
    node->plain = parser->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                  !(tag && strcmp(tag, YAML_STR_TAG) == 0);
    node->text = arena_strdup(parser->arena, (const char *)parser->event.data.scalar.value);
    if (!node->text) {
        return error_no_memory(parser->error);
    }
    if (strlen(node->text) != length) {
        return node_invalid(node, parser->error, "\"%.80s\" holds a NUL character; expected text",
                            node->text);
    }
    return add_expanded_size(parser, node, length);
}

static gasurr_status parse_alias(Parser *parser, Node *node) {
    const char *name = (const char *)parser->event.data.alias.anchor;
    for (size_t i = parser->anchor_count; i-- > 0;) {
        const Anchor *anchor = &parser->anchors[i];
        if (strcmp(anchor->name, name) == 0) {
            size_t line = node->line;
            *node = anchor->node;
            node->line = line;
            TRY(add_expanded_size(parser, node, anchor->expanded_size));
            return read_next_event(parser);
        }
    }
    return node_invalid(node, parser->error,
                        "\"*%.80s\" is an alias without an anchor above it; quote it if it is text",
                        name);
}

static gasurr_status add_anchor(Parser *parser, Anchor anchor) {
    if (parser->anchor_count == MAX_ANCHORS) {
        return node_invalid(&anchor.node, parser->error, "too many anchors; expected at most %zu",
                            MAX_ANCHORS);
    }
    if (!RESERVE(parser->arena, parser->anchors, parser->anchor_capacity,
                 parser->anchor_count + 1)) {
        return error_no_memory(parser->error);
    }
    parser->anchors[parser->anchor_count++] = anchor;
    return GASURR_OK;
}

// The schema decides each type, so these tags can be ignored. Others, such as !!binary, cannot.
static bool is_core_tag(const char *tag) {
    static const char *const tags[] = {YAML_STR_TAG,  YAML_INT_TAG, YAML_FLOAT_TAG, YAML_BOOL_TAG,
                                       YAML_NULL_TAG, YAML_SEQ_TAG, YAML_MAP_TAG};
    size_t index;
    return names_find("", tags, COUNT_OF(tags), tag, &index, nullptr) == GASURR_OK;
}

// Consumes the events of one node, starting with the current one.
static gasurr_status parse_node(Parser *parser, size_t depth, Node *node) {
    const yaml_event_t *event = &parser->event;
    *node = make_node(parser, event->start_mark.line);
    if (event->type == YAML_ALIAS_EVENT) {
        return parse_alias(parser, node);
    }
    node->kind = event->type == YAML_SCALAR_EVENT           ? NODE_SCALAR
                 : event->type == YAML_SEQUENCE_START_EVENT ? NODE_LIST
                                                            : NODE_MAPPING;
    // All three kinds of event begin with the anchor and the tag.
    const char *anchor = arena_strdup(parser->arena, (const char *)event->data.scalar.anchor);
    const char *tag = (const char *)event->data.scalar.tag;
    if (tag && !is_core_tag(tag)) {
        return node_invalid(node, parser->error,
                            "unknown YAML tag \"%.80s\"; quote it if it is text", tag);
    }
    size_t initial_size = parser->tree->expanded_size;
    TRY(add_expanded_size(parser, node, NODE_OVERHEAD_BYTES));
    TRY(node->kind == NODE_SCALAR ? parse_scalar(parser, node)
                                  : parse_items(parser, depth + 1, node));
    if (anchor) {
        TRY(add_anchor(parser,
                       (Anchor){anchor, *node, parser->tree->expanded_size - initial_size}));
    }
    return read_next_event(parser);
}

// The first document that is not blank must be the only one.
static gasurr_status parse_stream(Parser *parser, Node *root) {
    *root = make_node(parser, 0);
    root->plain = true;
    TRY(read_next_event(parser));
    TRY(read_next_event(parser));
    while (parser->event.type == YAML_DOCUMENT_START_EVENT) {
        Node document;
        TRY(read_next_event(parser));
        TRY(parse_node(parser, 0, &document));
        TRY(read_next_event(parser));
        if (node_is_blank(root)) {
            *root = document;
        } else if (!node_is_blank(&document)) {
            return node_invalid(&document, parser->error,
                                "a second document starts after \"---\"; expected one");
        }
    }
    return arena_check(parser->arena, parser->error);
}

gasurr_status tree_parse(Tree *tree, Node *node, const char *text, size_t size, const char *source,
                         gasurr_error *error) {
    if (size > MAX_CONFIG_BYTES) {
        return error_invalid(error, "%s is too large; expected at most %zu MB", source,
                             MAX_CONFIG_BYTES >> 20);
    }
    char *copy = COPY(tree->arena, text, size + 1);
    TRY(arena_check(tree->arena, error));
    Parser parser = {.text = copy,
                     .source = source,
                     .has_line_numbers = node == &tree->root,
                     .tree = tree,
                     .arena = tree->arena,
                     .error = error};
    if (copy[strspn(copy, " \t\r\n\xEF\xBB\xBF")] == '{') {
        size = config_join_surrogate_pairs(copy, size);
    }
    size_t directive = config_find_tag_directive(copy, size);
    if (directive) {
        Node location = make_node(&parser, directive - 1);
        return node_invalid(&location, error, "a config has no use for %%TAG; remove it");
    }
    if (!yaml_parser_initialize(&parser.yaml)) {
        return error_no_memory(error);
    }
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)copy, size);
    gasurr_status status = parse_stream(&parser, node);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.yaml);
    return status;
}
