// The keys that say how sheets are read: `aliases`, `censored` and `column_map`.
#include "base/names.h"
#include "config/reader.h"
#include "sheet/sd_column.h"

static gasurr_status read_aliases(Reader *reader, const Node *node, size_t *count,
                                  const gasurr_alias **aliases) {
    if (node->kind != NODE_MAPPING) {
        return config_report_type_error(reader, node,
                                        "a mapping such as {thf: THF} or {trace: 0.5, n/a: null}");
    }
    gasurr_alias *items = NEW(reader->arena, gasurr_alias, node->count);
    TRY(arena_check(reader->arena, reader->error));
    for (size_t i = 0; i < node->count; i++) {
        const Node *entry = &node->items[i];
        items[i].text = entry->key;
        TRY(node_is_null(entry) ? GASURR_OK : config_read_string(reader, entry, &items[i].value));
    }
    *count = node->count;
    *aliases = items;
    return GASURR_OK;
}

gasurr_status config_read_variable_aliases(Reader *reader, const Node *node, void *field) {
    gasurr_variable *variable = field;
    return read_aliases(reader, node, &variable->alias_count, &variable->aliases);
}

gasurr_status config_read_output_aliases(Reader *reader, const Node *node, void *field) {
    gasurr_output *output = field;
    return read_aliases(reader, node, &output->alias_count, &output->aliases);
}

gasurr_status config_read_censored(Reader *reader, const Node *node, void *field) {
    static const char *const rules[] = {"zero", "half", "limit"};
    size_t index;
    TRY(config_read_choice(reader, node, rules, COUNT_OF(rules), &index));
    *(gasurr_censored *)field = (gasurr_censored)(GASURR_CENSORED_ZERO + index);
    return GASURR_OK;
}

// The columns that `tell` reads.
static StringList list_column_names(const Config *config, Arena *arena) {
    const char **names =
        NEW(arena, const char *, 3 + config->space.variable_count + (2 * config->outputs.count));
    if (!names) {
        return (StringList){};
    }
    size_t count = 0;
    for (size_t v = 0; v < config->space.variable_count; v++) {
        names[count++] = config->space.names[v];
    }
    for (size_t o = 0; o < config->outputs.count; o++) {
        names[count++] = config->outputs.items[o].name;
        names[count++] = sd_column_format_name(config->outputs.items[o].name, arena);
    }
    names[count++] = "trial";
    names[count++] = "status";
    names[count++] = "note";
    return (StringList){count, names};
}

gasurr_status config_read_column_map(Reader *reader, const Node *node, void *field) {
    if (node->kind != NODE_MAPPING) {
        return config_report_type_error(reader, node, "a mapping such as {State: status}");
    }
    StringList names = list_column_names(reader->config, reader->arena);
    const char **entries = NEW(reader->arena, const char *, node->count);
    TRY(arena_check(reader->arena, reader->error));
    for (size_t i = 0; i < node->count; i++) {
        const Node *entry = &node->items[i];
        const char *name = "";
        if (!node_is_null(entry)) {
            TRY(config_read_string(reader, entry, &name));
            TRY(node_add_error_location(
                entry,
                names_find("name", names.items, names.count, name, &(size_t){}, reader->error),
                reader->error));
        }
        entries[i] = arena_format(reader->arena, "%s=%s", entry->key, name);
    }
    *(StringList *)field = (StringList){node->count, entries};
    return arena_check(reader->arena, reader->error);
}
