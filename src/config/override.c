// Applies an override, KEY=VALUE, to the tree at a dotted path.
#include "base/caller.h"
#include "config/node.h"

#include <stdint.h>
#include <string.h>

// Each list or mapping on the path is copied, at this cost for each of its entries.
constexpr size_t COPIED_ENTRY_BYTES = NODE_OVERHEAD_BYTES / 8;

typedef struct {
    Tree *tree;
    Node value;
    Arena *arena;
    gasurr_error *error;
} Override;

// How a path addresses an entry of a list: by its label or name, or else its 1-based index.
static const char *get_entry_name(const Node *list, size_t index, Arena *arena) {
    const Node *entry = &list->items[index];
    const Node *name = node_find(entry, "label");
    name = name ? name : node_find(entry, "name");
    name = name ? name : entry;
    return name->kind == NODE_SCALAR ? name->text : arena_format(arena, "%zu", index + 1);
}

// A name may itself hold dots, so the longest that begins the path wins.
static gasurr_status find_entry(const Override *override, const Node *list, const char *path,
                                size_t *index, size_t *length) {
    SCRATCH(scratch);
    const char **names = NEW(&scratch, const char *, list->count);
    TRY(arena_check(&scratch, override->error));
    size_t match_count = 0;
    *length = 0;
    for (size_t i = 0; i < list->count; i++) {
        names[i] = get_entry_name(list, i, &scratch);
        TRY(arena_check(&scratch, override->error));
        size_t n = strlen(names[i]);
        if (n >= *length && strncmp(path, names[i], n) == 0 && (!path[n] || path[n] == '.')) {
            match_count = n == *length ? match_count + 1 : 1;
            *index = i;
            *length = n;
        }
    }
    if (match_count == 1) {
        return GASURR_OK;
    }
    if (match_count > 1) {
        return error_invalid(override->error, "%zu entries are named \"%s\"; give each a label",
                             match_count, names[*index]);
    }
    const char *word = arena_format(&scratch, "%.*s", (int)strcspn(path, "."), path);
    TRY(arena_check(&scratch, override->error));
    return error_unknown(override->error, "entry", word, names, list->count);
}

// A scalar such as `strategy: ga` is short for {name: ga}, and a missing section starts empty.
static gasurr_status make_mapping(const Override *override, Node *node) {
    Node *name = COPY(override->arena, node, 1);
    TRY(arena_check(override->arena, override->error));
    name->key = "name";
    node->count = node_is_blank(node) || node_is_null(node) ? 0 : 1;
    node->kind = NODE_MAPPING;
    node->plain = false;
    node->text = "";
    node->items = name;
    return GASURR_OK;
}

static gasurr_status assign_value(const Override *override, Node *node, const char *path,
                                  size_t depth) {
    size_t length = strcspn(path, ".");
    if (length == 0) {
        return error_invalid(override->error, "expected a key such as variables.temp.max");
    }
    if (depth == MAX_NESTING_DEPTH) {
        return error_invalid(override->error, "nested too deeply; expected at most %zu levels",
                             MAX_NESTING_DEPTH);
    }
    TRY(tree_add_expanded_size(
        override->tree, NODE_OVERHEAD_BYTES + node->count * COPIED_ENTRY_BYTES, override->error));
    if (node->kind == NODE_SCALAR) {
        TRY(make_mapping(override, node));
    }
    Node *items = NEW(override->arena, Node, node->count + 1);
    const char *key = arena_format(override->arena, "%.*s", (int)length, path);
    TRY(arena_check(override->arena, override->error));
    for (size_t i = 0; i < node->count; i++) {
        items[i] = node->items[i];
    }
    node->items = items;

    size_t index = node->count;
    const Node *found = node_find(node, key);
    if (node->kind == NODE_LIST) {
        TRY(find_entry(override, node, path, &index, &length));
    } else if (found) {
        index = found - items;
    } else {
        items[node->count++] =
            (Node){.plain = true, .key = key, .text = "", .source = override->value.source};
    }
    if (path[length]) {
        return assign_value(override, &items[index], path + length + 1, depth + 1);
    }
    key = items[index].key;
    items[index] = override->value;
    items[index].key = key;
    return GASURR_OK;
}

gasurr_status tree_apply_override(Tree *tree, const char *assignment, gasurr_error *error) {
    Arena *arena = tree->arena;
    size_t length = strcspn(assignment, "=");
    const char *source =
        arena_format(arena, "%s %.200s", caller_get_option_name(CALLER_OVERRIDES), assignment);
    const char *path = arena_format(arena, "%.*s", (int)length, assignment);
    TRY(arena_check(arena, error));
    if (!assignment[length]) {
        return error_invalid(error, "%s: expected KEY=VALUE, such as budget=200", source);
    }
    const char *text = assignment + length + 1;
    Override override = {.tree = tree, .arena = arena, .error = error};
    TRY(tree_parse(tree, &override.value, text, strlen(text), source, error));
    return node_add_error_location(&override.value, assign_value(&override, &tree->root, path, 0),
                                   error);
}
