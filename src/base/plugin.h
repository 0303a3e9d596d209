// What strategy and surrogate plugins share: lookup by name, options, and error messages.
#pragma once

#include "base/options.h"

#include <gasurr/search_plugin.h>

typedef enum { PLUGIN_STRATEGY, PLUGIN_SURROGATE } PluginKind;

// "strategy" or "surrogate".
const char *plugin_get_kind_name(PluginKind kind);

// What precedes the name of a plugin's option among the keys of a strategy.
const char *plugin_get_option_prefix(PluginKind kind);

static inline bool plugin_has_kind(const gasurr_named_plugin *plugin, PluginKind kind) {
    return kind == PLUGIN_STRATEGY ? plugin->strategy != nullptr : plugin->surrogate != nullptr;
}

// The first of `spec->plugins` with this kind and name, or nullptr.
const gasurr_named_plugin *plugin_find(const gasurr_strategy *spec, PluginKind kind,
                                       const char *name);

// As names_find() over `builtin_names` and then the plugins of this kind. Writes the plugin, or
// nullptr and the built-in's index. A plugin may not have the name of a built-in.
[[nodiscard]] gasurr_status plugin_resolve_name(const gasurr_strategy *spec, PluginKind kind,
                                                const char *const *builtin_names,
                                                size_t builtin_count, const char *name,
                                                const gasurr_named_plugin **plugin, size_t *index,
                                                gasurr_error *error);

// Validates the name, the ABI version and the required functions.
[[nodiscard]] gasurr_status plugin_validate(const gasurr_named_plugin *plugin, gasurr_error *error);

// Validates the plugins, and copies them and their strings into the arena. The tables are shared.
[[nodiscard]] gasurr_status plugin_copy_list(size_t count, const gasurr_named_plugin *plugins,
                                             const gasurr_named_plugin **copy, Arena *arena,
                                             gasurr_error *error);

// The specs of `declared`, with prefixed names. An option with a numeric default takes numbers.
const OptionSpec *plugin_declare_options(PluginKind kind, const gasurr_option *declared,
                                         Arena *arena);

// The values of `declared`, from `options` or else the defaults. Check the arena afterwards.
gasurr_option_values plugin_read_options(PluginKind kind, const gasurr_option *declared,
                                         const Options *options, Arena *arena);

// GASURR_FAILED, with a message that names the plugin and its function `call`. `cause` is the error
// that the plugin was given, whose message may be empty or unterminated.
[[nodiscard]] gasurr_status plugin_report_error(const gasurr_named_plugin *plugin, const char *call,
                                                int return_value, const gasurr_error *cause,
                                                gasurr_error *error);
