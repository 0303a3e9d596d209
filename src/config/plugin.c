#include "config/plugin.h"

#include "system/library.h"

#include <inttypes.h>
#include <string.h>

static gasurr_status load_plugin(const char *path, PluginKind kind, gasurr_named_plugin *plugin,
                                 Arena *arena, gasurr_error *error) {
    const char *name =
        kind == PLUGIN_STRATEGY ? "gasurr_plugin_strategy" : "gasurr_plugin_surrogate";
    LibrarySymbol symbol;
    TRY(library_load_symbol(path, name, &symbol, error));
    if (!symbol.address) {
        return error_invalid(error, "the plugin %s exports no %s", path, name);
    }
    *plugin =
        (gasurr_named_plugin){basename(path), kind == PLUGIN_STRATEGY ? symbol.address : nullptr,
                              kind == PLUGIN_SURROGATE ? symbol.address : nullptr,
                              arena_format(arena, "%016" PRIx64, symbol.content_hash)};
    TRY(arena_check(arena, error));
    return plugin_validate(plugin, error);
}

gasurr_status config_load_plugin(Reader *reader, const Node *node, PluginKind kind,
                                 gasurr_strategy *strategy, const char **name) {
    const char *path;
    TRY(config_read_string(reader, node, &path));
    path = config_resolve_path(reader, path);
    gasurr_named_plugin *plugins =
        NEW(reader->arena, gasurr_named_plugin, strategy->plugin_count + 1);
    TRY(arena_check(reader->arena, reader->error));
    TRY(node_add_error_location(
        node, load_plugin(path, kind, plugins, reader->arena, reader->error), reader->error));
    for (size_t i = 0; i < strategy->plugin_count; i++) {
        plugins[i + 1] = strategy->plugins[i];
    }
    strategy->plugins = plugins;
    strategy->plugin_count++;
    *name = plugins->name;
    return GASURR_OK;
}
