// The lists name what is allowed, so a new key of the config is refused until it is added here.
#include "config/lab_subset.h"

#include "config/node.h"

#include <string.h>

static const char *const ROOT_KEYS[] = {"variables",  "outputs",    "constraints",
                                        "start",      "column_map", "budget",
                                        "batch",      "seed",       "noise",
                                        "replicates", "target",     "min_feasibility_probability",
                                        nullptr};
static const char *const VARIABLE_KEYS[] = {
    "name", "type",      "min",     "max",    "step", "scale",        "values", "aliases",
    "when", "per_batch", "percent", "before", "role", "target_value", nullptr};
static const char *const OUTPUT_KEYS[] = {"name",    "goal",    "min",      "max",     "range",
                                          "percent", "aliases", "censored", "formula", nullptr};
static const char *const GOAL_KEYS[] = {"match", nullptr};

static gasurr_status check_keys(const Node *node, const char *const *allowed_keys,
                                gasurr_error *error) {
    for (size_t i = 0; node && node->kind == NODE_MAPPING && i < node->count; i++) {
        const char *const *key = allowed_keys;
        while (*key && strcmp(*key, node->items[i].key) != 0) {
            key++;
        }
        if (!*key) {
            return node_invalid(&node->items[i], error,
                                "the key \"%.100s\" cannot be set from a browser; add it to the "
                                "config in an editor",
                                node->items[i].key);
        }
    }
    return GASURR_OK;
}

static gasurr_status check_entries(const Node *list, const char *const *allowed_keys,
                                   gasurr_error *error) {
    if (list && list->kind != NODE_LIST) {
        return node_invalid(list, error, "expected a list for %s", list->key);
    }
    for (size_t i = 0; list && i < list->count; i++) {
        const Node *entry = &list->items[i];
        TRY(check_keys(entry, allowed_keys, error));
        TRY(entry->kind == NODE_MAPPING ? check_keys(node_find(entry, "goal"), GOAL_KEYS, error)
                                        : GASURR_OK);
    }
    return GASURR_OK;
}

gasurr_status lab_subset_check_config(const char *text, gasurr_error *error) {
    SCRATCH(scratch);
    Tree tree = {.arena = &scratch};
    TRY(tree_parse(&tree, &tree.root, text, strlen(text), "config", error));
    if (tree.root.kind != NODE_MAPPING) {
        return error_invalid(error, "config: expected a mapping with `variables` and `outputs`");
    }
    TRY(check_keys(&tree.root, ROOT_KEYS, error));
    TRY(check_entries(node_find(&tree.root, "variables"), VARIABLE_KEYS, error));
    return check_entries(node_find(&tree.root, "outputs"), OUTPUT_KEYS, error);
}
