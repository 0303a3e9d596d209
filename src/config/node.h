// A YAML document as a tree of text. No value has a type yet: the schema decides that.
#pragma once

#include "base/arena.h"

typedef enum { NODE_SCALAR, NODE_LIST, NODE_MAPPING } NodeKind;

// An alias shares its items with its anchor, so a change copies them first.
typedef struct Node {
    NodeKind kind;
    bool plain;       // a scalar without quotes
    const char *key;  // inside a mapping
    const char *text; // "" unless a scalar
    size_t count;
    const struct Node *items;
    const char *source; // the file, or the override with its option's name
    size_t line;        // 0 in an override
} Node;

constexpr size_t MAX_CONFIG_BYTES = 4 << 20;
constexpr size_t MAX_NESTING_DEPTH = 32;

// A config with its overrides. Its expanded size is its text plus an overhead for each node, with
// every alias expanded. Capping that bounds the memory and time of every traversal.
typedef struct {
    Node root;
    size_t expanded_size;
    Arena *arena;
} Tree;

constexpr size_t NODE_OVERHEAD_BYTES = 64;

// Past the cap, GASURR_INVALID without a location.
[[nodiscard]] gasurr_status tree_add_expanded_size(Tree *tree, size_t expanded_size,
                                                   gasurr_error *error);

// Reads one document into `node`, as part of the tree; an empty one gives an empty scalar. Nodes
// get a line only if it is the root.
[[nodiscard]] gasurr_status tree_parse(Tree *tree, Node *node, const char *text, size_t size,
                                       const char *source, gasurr_error *error);

// Applies one override, KEY=VALUE.
[[nodiscard]] gasurr_status tree_apply_override(Tree *tree, const char *assignment,
                                                gasurr_error *error);

// The entry of a mapping, or nullptr.
const Node *node_find(const Node *mapping, const char *key);

// Each changes a copy of the mapping's items. The first adds or replaces the entry with that key;
// `keys` ends with nullptr.
[[nodiscard]] gasurr_status node_set_entry(Node *mapping, Node entry, Arena *arena,
                                           gasurr_error *error);
[[nodiscard]] gasurr_status node_remove_entries(Node *mapping, const char *const *keys,
                                                Arena *arena, gasurr_error *error);

// Whether nothing at all is written, as in `key:`.
bool node_is_blank(const Node *node);

// Whether it is `null` or `~`.
bool node_is_null(const Node *node);

// "file:line". nullptr if memory ran out.
[[nodiscard]] char *node_format_location(const Node *node, Arena *arena);

// Puts the node's location before the message in `error` if `status` is GASURR_INVALID.
void node_prefix_location(const Node *node, gasurr_status status, gasurr_error *error);

static inline gasurr_status node_add_error_location(const Node *node, gasurr_status status,
                                                    gasurr_error *error) {
    node_prefix_location(node, status, error);
    return status;
}

// As error_invalid, at the node's location.
#define node_invalid(node, error, ...)                                                             \
    node_add_error_location(node, error_invalid(error, __VA_ARGS__), error)
