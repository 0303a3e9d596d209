#include "base/plugin.h"

#include "base/names.h"
#include "base/number.h"

#include <math.h>
#include <string.h>

constexpr size_t MAX_OPTION_COUNT = 32;
constexpr size_t MAX_NAME_LENGTH = 200;

const char *plugin_get_kind_name(PluginKind kind) {
    return kind == PLUGIN_STRATEGY ? "strategy" : "surrogate";
}

const char *plugin_get_option_prefix(PluginKind kind) {
    return kind == PLUGIN_STRATEGY ? "options." : "surrogate.options.";
}

const gasurr_named_plugin *plugin_find(const gasurr_strategy *spec, PluginKind kind,
                                       const char *name) {
    for (size_t i = 0; name && i < spec->plugin_count; i++) {
        const gasurr_named_plugin *plugin = &spec->plugins[i];
        if (plugin_has_kind(plugin, kind) && strcmp(plugin->name, name) == 0) {
            return plugin;
        }
    }
    return nullptr;
}

gasurr_status plugin_resolve_name(const gasurr_strategy *spec, PluginKind kind,
                                  const char *const *builtin_names, size_t builtin_count,
                                  const char *name, const gasurr_named_plugin **plugin,
                                  size_t *index, gasurr_error *error) {
    SCRATCH(scratch);
    const char **names = NEW(&scratch, const char *, builtin_count + spec->plugin_count);
    TRY(arena_check(&scratch, error));
    size_t count = 0;
    for (; count < builtin_count; count++) {
        names[count] = builtin_names[count];
        if (plugin_find(spec, kind, names[count])) {
            return error_invalid(error,
                                 "the %s plugin \"%s\" has the name of a built-in; rename it",
                                 plugin_get_kind_name(kind), names[count]);
        }
    }
    for (size_t i = 0; i < spec->plugin_count; i++) {
        if (plugin_has_kind(&spec->plugins[i], kind)) {
            names[count++] = spec->plugins[i].name;
        }
    }
    *plugin = plugin_find(spec, kind, name);
    return names_find(plugin_get_kind_name(kind), names, count, name, index, error);
}

static size_t count_options(const gasurr_option *declared) {
    size_t count = 0;
    while (declared && declared[count].name) {
        count++;
    }
    return count;
}

// The message continues "the KIND plugin NAME".
static gasurr_status validate_table(const gasurr_named_plugin *plugin, gasurr_error *error) {
    const gasurr_strategy_plugin *strategy = plugin->strategy;
    const gasurr_surrogate_plugin *surrogate = plugin->surrogate;
    int abi = strategy ? strategy->abi : surrogate->abi;
    if (abi != GASURR_SEARCH_ABI) {
        return error_invalid(error,
                             "has ABI version %d; expected %d. Rebuild it with this "
                             "version's gasurr/search_plugin.h",
                             abi, GASURR_SEARCH_ABI);
    }
    const char *missing = strategy              ? (strategy->propose ? nullptr : "propose")
                          : !surrogate->fit     ? "fit"
                          : !surrogate->predict ? "predict"
                                                : nullptr;
    if (missing) {
        return error_invalid(error, "has no %s function", missing);
    }
    const gasurr_option *options = strategy ? strategy->options : surrogate->options;
    for (size_t i = 0; i < count_options(options); i++) {
        if (!options[i].value || i == MAX_OPTION_COUNT) {
            return error_invalid(error,
                                 "cannot declare the option \"%s\"; expected at most %zu "
                                 "options, each with a default",
                                 options[i].name, MAX_OPTION_COUNT);
        }
    }
    return GASURR_OK;
}

gasurr_status plugin_validate(const gasurr_named_plugin *plugin, gasurr_error *error) {
    // The name becomes part of a directory's name in a comparison.
    const char *name = plugin->name ? plugin->name : "";
    if (!*name || strchr(name, '/') || strlen(name) > MAX_NAME_LENGTH ||
        strcmp(name, "none") == 0) {
        return error_invalid(error,
                             "a plugin's name is \"%s\"; expected 1 to %zu bytes without a "
                             "slash, other than \"none\"",
                             name, MAX_NAME_LENGTH);
    }
    if (!plugin->strategy == !plugin->surrogate) {
        return error_invalid(error, "the plugin \"%s\" needs either a strategy or a surrogate",
                             name);
    }
    gasurr_error cause;
    return validate_table(plugin, &cause) == GASURR_OK
               ? GASURR_OK
               : error_invalid(error, "the %s plugin \"%s\" %s",
                               plugin->strategy ? "strategy" : "surrogate", name, cause.message);
}

gasurr_status plugin_copy_list(size_t count, const gasurr_named_plugin *plugins,
                               const gasurr_named_plugin **copy, Arena *arena,
                               gasurr_error *error) {
    gasurr_named_plugin *items = NEW(arena, gasurr_named_plugin, count);
    for (size_t i = 0; items && i < count; i++) {
        TRY(plugin_validate(&plugins[i], error));
        items[i] = plugins[i];
        items[i].name = arena_strdup(arena, plugins[i].name);
        items[i].version = arena_strdup(arena, plugins[i].version);
    }
    *copy = items;
    return arena_check(arena, error);
}

const OptionSpec *plugin_declare_options(PluginKind kind, const gasurr_option *declared,
                                         Arena *arena) {
    size_t count = count_options(declared);
    OptionSpec *specs = NEW(arena, OptionSpec, count + 1);
    for (size_t i = 0; specs && i < count; i++) {
        specs[i] = (OptionSpec){
            arena_format(arena, "%s%s", plugin_get_option_prefix(kind), declared[i].name),
            number_parse(declared[i].value, &(double){0}) ? OPTION_REAL : OPTION_WORD,
            .min = -1e300, .max = 1e300, .default_value = declared[i].value};
    }
    return specs;
}

gasurr_option_values plugin_read_options(PluginKind kind, const gasurr_option *declared,
                                         const Options *options, Arena *arena) {
    size_t count = count_options(declared);
    double *numbers = NEW(arena, double, count);
    const char **texts = NEW(arena, const char *, count);
    for (size_t i = 0; numbers && texts && i < count; i++) {
        char *key = arena_format(arena, "%s%s", plugin_get_option_prefix(kind), declared[i].name);
        const char *text = key ? options_get_text(options, key) : nullptr;
        texts[i] = text ? text : declared[i].value;
        numbers[i] = number_parse(texts[i], &numbers[i]) ? numbers[i] : NAN;
    }
    return (gasurr_option_values){numbers, texts};
}

gasurr_status plugin_report_error(const gasurr_named_plugin *plugin, const char *call,
                                  int return_value, const gasurr_error *cause,
                                  gasurr_error *error) {
    const char *kind = plugin->strategy ? "strategy" : "surrogate";
    return *cause->message
               ? error_failed(error, "the %s plugin \"%s\" failed in %s: %.*s", kind, plugin->name,
                              call, GASURR_MESSAGE_SIZE, cause->message)
               : error_failed(error, "the %s plugin \"%s\" failed in %s: it returned %d", kind,
                              plugin->name, call, return_value);
}
