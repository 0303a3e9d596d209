#include "config/node.h"

#include <string.h>

constexpr size_t MAX_EXPANDED_SIZE = 16 << 20;

gasurr_status tree_add_expanded_size(Tree *tree, size_t expanded_size, gasurr_error *error) {
    tree->expanded_size += expanded_size;
    if (tree->expanded_size > MAX_EXPANDED_SIZE) {
        return error_invalid(error,
                             "the config is too large; expected at most about %zu values and %zu "
                             "MB, counting each alias and override in full",
                             MAX_EXPANDED_SIZE / NODE_OVERHEAD_BYTES, MAX_EXPANDED_SIZE >> 20);
    }
    return GASURR_OK;
}

const Node *node_find(const Node *mapping, const char *key) {
    for (size_t i = 0; mapping->kind == NODE_MAPPING && i < mapping->count; i++) {
        if (strcmp(mapping->items[i].key, key) == 0) {
            return &mapping->items[i];
        }
    }
    return nullptr;
}

bool node_is_blank(const Node *node) {
    return node->plain && !*node->text;
}

bool node_is_null(const Node *node) {
    return node->plain && (strcmp(node->text, "null") == 0 || strcmp(node->text, "~") == 0);
}

char *node_format_location(const Node *node, Arena *arena) {
    return node->line ? arena_format(arena, "%s:%zu", node->source, node->line)
                      : arena_strdup(arena, node->source);
}

void node_prefix_location(const Node *node, gasurr_status status, gasurr_error *error) {
    if (status != GASURR_INVALID || !error) {
        return;
    }
    SCRATCH(scratch);
    const char *location = node_format_location(node, &scratch);
    error_set(error, status, "%s: %s", location ? location : node->source, error->message);
}

gasurr_status node_set_entry(Node *mapping, Node entry, Arena *arena, gasurr_error *error) {
    Node *items = NEW(arena, Node, mapping->count + 1);
    TRY(arena_check(arena, error));
    size_t count = 0;
    for (size_t i = 0; i < mapping->count; i++) {
        items[count] = mapping->items[i];
        count += strcmp(items[count].key, entry.key) != 0;
    }
    items[count] = entry;
    mapping->items = items;
    mapping->count = count + 1;
    return GASURR_OK;
}

gasurr_status node_remove_entries(Node *mapping, const char *const *keys, Arena *arena,
                                  gasurr_error *error) {
    for (; *keys; keys++) {
        if (node_find(mapping, *keys)) {
            TRY(node_set_entry(mapping, (Node){.key = *keys}, arena, error));
            mapping->count--;
        }
    }
    return GASURR_OK;
}
