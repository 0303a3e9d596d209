// One strategy: a name, or a mapping whose keys its components declare.
#include "config/plugin.h"
#include "strategy/settings.h"

#include <string.h>

typedef struct {
    Reader *reader;
    gasurr_strategy *strategy;
    gasurr_option *options;
    Node *nodes; // of each option, for the location of an error
    size_t option_capacity, node_capacity;
} StrategyReader;

static gasurr_status add_option(StrategyReader *self, const Node *node, const char *key,
                                const char *value) {
    Arena *arena = self->reader->arena;
    size_t index = self->strategy->option_count;
    if (!*value) {
        return config_report_type_error(self->reader, node, "a word or a number");
    }
    if (strcmp(key, "name") == 0) {
        self->strategy->name = arena_strdup(arena, value);
    } else if (RESERVE(arena, self->options, self->option_capacity, index + 1) &&
               RESERVE(arena, self->nodes, self->node_capacity, index + 1)) {
        self->options[index] =
            (gasurr_option){arena_strdup(arena, key), arena_strdup(arena, value)};
        self->nodes[index] = *node;
        self->strategy->options = self->options;
        self->strategy->option_count++;
    }
    return arena_check(arena, self->reader->error);
}

static gasurr_status read_plugin_options(StrategyReader *self, const Node *node, PluginKind kind) {
    Reader *reader = self->reader;
    if (node->kind != NODE_MAPPING) {
        return config_report_type_error(reader, node, "a mapping of the plugin's options");
    }
    for (const Node *entry = node->items; entry && entry < node->items + node->count; entry++) {
        char *key = arena_format(reader->arena, "%s%s", plugin_get_option_prefix(kind), entry->key);
        TRY(arena_check(reader->arena, reader->error));
        TRY(node_is_null(entry) ? GASURR_OK : add_option(self, entry, key, entry->text));
    }
    return GASURR_OK;
}

// Reads the keys `name`, `plugin` and `options`, which select and configure a component.
static gasurr_status read_component(StrategyReader *self, const Node *node, PluginKind kind) {
    const Node *name = node_find_entry(node, "name"), *path = node_find_entry(node, "plugin");
    const Node *options = node_find_entry(node, "options");
    if (name ? path != nullptr : !path && kind == PLUGIN_SURROGATE) {
        return node_invalid(node, self->reader->error, "a %s has either a \"name\" or a \"plugin\"",
                            plugin_get_kind_name(kind));
    }
    const char *text = name ? name->text : nullptr;
    TRY(path ? config_load_plugin(self->reader, path, kind, self->strategy, &text) : GASURR_OK);
    TRY(text ? add_option(self, name ? name : path, kind == PLUGIN_STRATEGY ? "name" : "surrogate",
                          text)
             : GASURR_OK);
    return options ? read_plugin_options(self, options, kind) : GASURR_OK;
}

static gasurr_status read_key(StrategyReader *self, const Node *entry) {
    static const Key keys[] = {
        {"name", nullptr, 0, false}, {"plugin", nullptr, 0, false}, {"options", nullptr, 0, false}};
    if (strcmp(entry->key, "surrogate") == 0 && entry->kind == NODE_MAPPING) {
        TRY(config_read_mapping(self->reader, entry, &(Schema){"a surrogate", keys, COUNT_OF(keys)},
                                nullptr));
        return read_component(self, entry, PLUGIN_SURROGATE);
    }
    bool is_read = node_is_null(entry);
    for (size_t k = 0; k < COUNT_OF(keys); k++) {
        is_read |= strcmp(entry->key, keys[k].name) == 0;
    }
    return is_read ? GASURR_OK : add_option(self, entry, entry->key, entry->text);
}

gasurr_status config_read_strategy(Reader *reader, const Node *node, void *field) {
    gasurr_strategy *strategy = field;
    *strategy = (gasurr_strategy){.plugin_count = reader->config->plugins.count,
                                  .plugins = reader->config->plugins.items};
    StrategyReader self = {reader, .strategy = strategy};
    bool is_mapping = node->kind == NODE_MAPPING;
    // The other keys come first, so that a dotted key of a sweep overrides the entry of `options`.
    for (size_t i = 0; is_mapping && i < node->count; i++) {
        TRY(read_key(&self, &node->items[i]));
    }
    TRY(is_mapping ? read_component(&self, node, PLUGIN_STRATEGY)
                   : add_option(&self, node, "name", node->text));
    SCRATCH(scratch);
    const char *invalid_key;
    gasurr_status status =
        strategy_resolve(&(Strategy){}, strategy, &scratch, &invalid_key, reader->error);
    const Node *entry = node_find(node, invalid_key);
    for (size_t i = 0; !entry && self.options && i < strategy->option_count; i++) {
        entry = strcmp(self.options[i].name, invalid_key) == 0 ? &self.nodes[i] : nullptr;
    }
    return node_add_error_location(entry ? entry : node, status, reader->error);
}
