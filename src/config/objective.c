// The section `objective`.
#include "config/reader.h"
#include "problems/problems.h"

#include <string.h>

constexpr size_t MAX_COMMAND_BYTES = 130'000; // Linux takes no word of 128 KB
constexpr size_t MAX_INSTANCE = 1'000'000'000;

// In the order of ObjectiveKind.
static const char *const KINDS[] = {"none", "builtin", "command", "worker", "table", "plugin"};

const char *config_get_objective_key(ObjectiveKind kind) {
    return KINDS[kind];
}

const char *config_resolve_path(Reader *reader, const char *path) {
    return *path == '/' ? path
                        : arena_format(reader->arena, "%s/%s", reader->config->directory, path);
}

const char *config_format_stem(const char *path, Arena *arena) {
    const char *name = basename(path), *dot = strrchr(name, '.');
    return arena_format(arena, "%.*s",
                        (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)), name);
}

gasurr_status config_read_path(Reader *reader, const Node *node, void *field) {
    const char **path = field;
    TRY(config_read_string(reader, node, path));
    *path = config_resolve_path(reader, *path);
    return arena_check(reader->arena, reader->error);
}

static gasurr_status read_paths(Reader *reader, const Node *node, void *field) {
    StringList *strings = field;
    TRY(config_read_strings(reader, node, strings));
    const char **paths = NEW(reader->arena, const char *, strings->count);
    for (size_t i = 0; paths && i < strings->count; i++) {
        paths[i] = config_resolve_path(reader, strings->items[i]);
    }
    strings->items = paths;
    return arena_check(reader->arena, reader->error);
}

// Unlike other texts, an argument may be empty.
static gasurr_status read_arguments(Reader *reader, const Node *list, StringList *strings) {
    TRY(config_check_list(reader, list, MAX_LIST_ENTRIES));
    const char **items = NEW(reader->arena, const char *, list->count);
    TRY(arena_check(reader->arena, reader->error));
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].kind != NODE_SCALAR) {
            return config_report_type_error(reader, &list->items[i],
                                            "a string; put one like \"{temp}\" in quotes");
        }
        items[i] = list->items[i].text;
    }
    *strings = (StringList){list->count, items};
    return GASURR_OK;
}

static gasurr_status read_argument_list(Reader *reader, const Node *node, void *field) {
    TRY(config_check_length(reader, node, "the command", MAX_COMMAND_BYTES));
    return node->kind == NODE_LIST ? read_arguments(reader, node, field)
           : node->kind == NODE_SCALAR
               ? config_split_command(reader, node, field)
               : config_report_type_error(reader, node, "a string or a list of arguments");
}

static gasurr_status read_command(Reader *reader, const Node *node, void *field) {
    StringList *strings = field;
    TRY(read_argument_list(reader, node, strings));
    return strings->count && *strings->items[0]
               ? GASURR_OK
               : config_report_type_error(reader, node, "a program to run");
}

static gasurr_status read_retries(Reader *reader, const Node *node, void *field) {
    return config_read_integer(reader, node, 0, 100, field);
}

static gasurr_status read_executor_type(Reader *reader, const Node *node, void *field) {
    static const char *const types[] = {"local", "slurm"};
    size_t index;
    TRY(config_read_choice(reader, node, types, COUNT_OF(types), &index));
    *(bool *)field = index == 1;
    return GASURR_OK;
}

static gasurr_status read_executor(Reader *reader, const Node *node, void *field) {
    static const Key keys[] = {
        {"type", read_executor_type, offsetof(Objective, slurm), true},
        {"options", read_argument_list, offsetof(Objective, slurm_options), false},
    };
    Objective *objective = field;
    if (node->kind == NODE_SCALAR) {
        return read_executor_type(reader, node, &objective->slurm);
    }
    return config_read_mapping(reader, node, &(Schema){"an executor", keys, COUNT_OF(keys)},
                               objective);
}

static gasurr_status read_builtin_parameters(Reader *reader, const Node *objective,
                                             const Builtin **builtin) {
    const Node *dimension = node_find_entry(objective, "dimension");
    const Node *instance = node_find_entry(objective, "instance");
    const Node *mixed = node_find_entry(objective, "mixed");
    const Node *given = dimension ? dimension : instance ? instance : mixed;
    if (!(*builtin)->instantiate) {
        return given
                   ? node_invalid(given, reader->error,
                                  "\"%s\" applies to a scalable built-in such as sphere, not to %s",
                                  given->key, (*builtin)->name)
                   : GASURR_OK;
    }
    BuiltinParameters parameters = {};
    TRY(dimension ? config_read_integer(reader, dimension, 1, MAX_BUILTIN_DIMENSION,
                                        &parameters.dimension)
                  : GASURR_OK);
    TRY(instance ? config_read_integer(reader, instance, 0, MAX_INSTANCE, &parameters.instance)
                 : GASURR_OK);
    TRY(mixed ? config_read_bool(reader, mixed, &parameters.mixed) : GASURR_OK);
    return node_add_error_location(
        given ? given : objective,
        builtin_instantiate(builtin, parameters, reader->arena, reader->error), reader->error);
}

gasurr_status config_read_builtin(Reader *reader, const Node *objective) {
    const Node *node = node_find_entry(objective, "builtin");
    const char *name;
    const Builtin *builtin;
    TRY(config_read_string(reader, node, &name));
    TRY(node_add_error_location(node, builtin_find(name, &builtin, reader->error), reader->error));
    TRY(read_builtin_parameters(reader, objective, &builtin));
    reader->config->objective.builtin = builtin;
    reader->config->objective.name = builtin->name;
    return GASURR_OK;
}

static const Key OBJECTIVE_KEYS[] = {
    {"command", read_command, offsetof(Objective, arguments), false},
    {"worker", read_command, offsetof(Objective, arguments), false},
    {"builtin", nullptr, 0, false},
    {"table", config_read_path, offsetof(Objective, name), false},
    {"plugin", config_read_path, offsetof(Objective, name), false},
    {"noise", config_read_non_negative, offsetof(Objective, noise), false},
    {"dimension", nullptr, 0, false},
    {"instance", nullptr, 0, false},
    {"mixed", nullptr, 0, false},
    {"encoding", config_read_string, offsetof(Objective, encoding), false},
    {"hidden", config_read_string, offsetof(Objective, hidden), false},
    {"files", read_paths, offsetof(Objective, files), false},
    {"templates", read_paths, offsetof(Objective, templates), false},
    {"result", config_read_string, offsetof(Objective, result), false},
    {"timeout", config_read_positive, offsetof(Objective, timeout), false},
    {"retries", read_retries, offsetof(Objective, retries), false},
    {"executor", read_executor, 0, false},
};

static gasurr_status find_kind(Reader *reader, const Node *node, Objective *objective) {
    for (ObjectiveKind kind = OBJECTIVE_BUILTIN; kind < COUNT_OF(KINDS); kind++) {
        const Node *entry = node_find_entry(node, KINDS[kind]);
        if (entry && objective->kind != OBJECTIVE_NONE) {
            return node_invalid(node, reader->error,
                                "the objective has both \"%s\" and \"%s\"; expected one",
                                KINDS[objective->kind], KINDS[kind]);
        }
        if (entry) {
            objective->kind = kind;
            objective->source_location = node_format_location(entry, reader->arena);
        }
    }
    if (objective->kind == OBJECTIVE_NONE) {
        return node_invalid(node, reader->error,
                            "the objective needs one of command, worker, builtin, table or plugin");
    }
    return GASURR_OK;
}

// A key that this kind of objective would ignore is an error.
static gasurr_status check_keys_of_kind(Reader *reader, const Node *node, ObjectiveKind kind) {
    static const struct {
        const char *key, *kinds;
    } applicable_kinds[] = {
        {"noise", "builtin"},
        {"dimension", "builtin"},
        {"instance", "builtin"},
        {"mixed", "builtin"},
        {"encoding", "table"},
        {"hidden", "table"},
        {"files", "command or worker"},
        {"templates", "command"},
        {"result", "command"},
        {"executor", "command"},
        {"timeout", "command or worker"},
        {"retries", "command or worker"},
    };
    for (size_t i = 0; i < COUNT_OF(applicable_kinds); i++) {
        const Node *entry = node_find_entry(node, applicable_kinds[i].key);
        if (entry && !strstr(applicable_kinds[i].kinds, KINDS[kind])) {
            return node_invalid(entry, reader->error, "\"%s\" applies to a %s objective, not a %s",
                                applicable_kinds[i].key, applicable_kinds[i].kinds, KINDS[kind]);
        }
    }
    return GASURR_OK;
}

static gasurr_status check_sources(Reader *reader, const Objective *objective) {
    for (size_t i = 0; objective->kind != OBJECTIVE_COMMAND && i < reader->config->outputs.count;
         i++) {
        const OutputSource *source = &objective->sources[i];
        if (source->pattern || source->file) {
            return error_invalid(reader->error,
                                 "%s: \"%s\" applies to a command objective, not a %s",
                                 source->source_location, source->pattern ? "pattern" : "file",
                                 KINDS[objective->kind]);
        }
    }
    return GASURR_OK;
}

gasurr_status config_read_objective(Reader *reader, const Node *node, void *field) {
    static const Schema schema = {"an objective", OBJECTIVE_KEYS, COUNT_OF(OBJECTIVE_KEYS)};
    Objective *objective = field;
    TRY(config_read_mapping(reader, node, &schema, objective));
    TRY(find_kind(reader, node, objective));
    TRY(arena_check(reader->arena, reader->error));
    TRY(check_keys_of_kind(reader, node, objective->kind));
    return check_sources(reader, objective);
}
