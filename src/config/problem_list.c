// `compare.problems`. Each problem is a config of its own, which inherits this config's settings.
#include "config/reader.h"
#include "system/file.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t MAX_PROBLEM_COUNT = 200;

// What defines a problem, and is therefore not inherited by one that defines itself.
static const char *const PROBLEM_SECTIONS[] = {"variables",  "outputs", "constraints", "start",
                                               "candidates", "cost",    "objective",   nullptr};

// What an entry has besides the keys of an objective.
static const Key ENTRY_KEYS[] = {
    {"config", nullptr, 0, false},
    {"name", nullptr, 0, false},
    {"budget", nullptr, 0, false},
    {"target", nullptr, 0, false},
};

static gasurr_status parse_file(Reader *reader, const Node *node, Config *problem, Node *root) {
    Arena *arena = reader->arena;
    TRY(config_read_path(reader, node, &problem->path));
    SCRATCH(scratch);
    Bytes file;
    TRY(node_add_error_location(
        node, file_read(problem->path, MAX_CONFIG_BYTES, &scratch, &file, reader->error),
        reader->error));
    char *path = arena_strdup(&scratch, problem->path);
    char *directory = path ? realpath(dirname(path), nullptr) : nullptr;
    if (!directory || !arena_adopt(arena, directory, free)) {
        return error_no_memory(reader->error);
    }
    problem->directory = directory;
    Tree tree = {.arena = arena};
    TRY(tree_parse(&tree, &tree.root, file.data, file.size, problem->path, reader->error));
    *root = tree.root;
    return root->kind == NODE_MAPPING
               ? GASURR_OK
               : config_report_type_error(reader, root, "a config, written as {variables: ...}");
}

// The comparison's settings override the file's, except for its `target`.
static gasurr_status build_file_root(Reader *reader, const Node *node, Config *problem,
                                     Node *root) {
    Node inherited = *root;
    TRY(parse_file(reader, node, problem, root));
    TRY(node_remove_entries(root, (const char *[]){"compare", "seed", "strategy", nullptr},
                            reader->arena, reader->error));
    TRY(node_remove_entries(&inherited, PROBLEM_SECTIONS, reader->arena, reader->error));
    for (const Node *entry = inherited.items; entry < inherited.items + inherited.count; entry++) {
        if (!node_is_null(entry) &&
            !(strcmp(entry->key, "target") == 0 && node_find_entry(root, "target"))) {
            TRY(node_set_entry(root, *entry, reader->arena, reader->error));
        }
    }
    return GASURR_OK;
}

// `root` starts as the comparison's own.
static gasurr_status build_root(Reader *reader, const Node *item, Config *problem, Node *root) {
    Arena *arena = reader->arena;
    const Node *file = item->kind == NODE_SCALAR ? item : node_find_entry(item, "config");
    TRY(node_remove_entries(root, (const char *[]){"compare", "strategy", nullptr}, arena,
                            reader->error));
    if (file) {
        static const Schema schema = {"a problem", ENTRY_KEYS, COUNT_OF(ENTRY_KEYS)};
        TRY(file == item ? GASURR_OK : config_read_mapping(reader, item, &schema, problem));
        TRY(build_file_root(reader, file, problem, root));
    } else {
        Node objective = *item;
        objective.key = "objective";
        TRY(node_remove_entries(&objective, (const char *[]){"name", "budget", "target", nullptr},
                                arena, reader->error));
        TRY(node_find_entry(item, "builtin")
                ? node_remove_entries(root, PROBLEM_SECTIONS, arena, reader->error)
                : GASURR_OK);
        TRY(node_set_entry(root, objective, arena, reader->error));
    }
    const Node *overrides[] = {node_find_entry(item, "budget"), node_find_entry(item, "target")};
    for (size_t i = 0; i < COUNT_OF(overrides); i++) {
        TRY(overrides[i] ? node_set_entry(root, *overrides[i], arena, reader->error) : GASURR_OK);
    }
    return GASURR_OK;
}

static gasurr_status read_name(Reader *reader, const Node *item, size_t index, Config *problem) {
    const Node *name = node_find_entry(item, "name");
    const Objective *objective = &problem->objective;
    if (name) {
        return config_read_string(reader, name, &problem->name);
    }
    problem->name =
        problem->path != reader->config->path ? config_format_stem(problem->path, reader->arena)
        : !objective->builtin  ? arena_format(reader->arena, "problem %zu", index + 1)
        : objective->noise > 0 ? arena_format(reader->arena, "%s noise=%s", objective->name,
                                              number_format(objective->noise).text)
                               : objective->name;
    return arena_check(reader->arena, reader->error);
}

static void free_problem_arena(void *arena) {
    arena_free(arena);
}

static gasurr_status read_problems(Reader *reader, const Node *root, const Node *list,
                                   ReadRoot *read_root) {
    Config *config = reader->config;
    TRY(config_check_list(reader, list, MAX_PROBLEM_COUNT));
    if (list->count == 0) {
        return node_invalid(list, reader->error, "problems: expected at least one");
    }
    config->problems = NEW(reader->arena, Config, list->count);
    TRY(arena_check(reader->arena, reader->error));
    for (size_t p = 0; p < list->count; p++) {
        Config *problem = &config->problems[p];
        *problem = (Config){
            .path = config->path, .directory = config->directory, .plugins = config->plugins};
        if (!arena_adopt(reader->arena, &problem->arena, free_problem_arena)) {
            return error_no_memory(reader->error);
        }
        Node problem_root = *root;
        TRY(build_root(reader, &list->items[p], problem, &problem_root));
        TRY(read_root(&(Reader){problem, &problem->arena, reader->error}, &problem_root));
        TRY(read_name(reader, &list->items[p], p, problem));
        for (size_t other = 0; other < p; other++) {
            if (strcmp(config->problems[other].name, problem->name) == 0) {
                return node_invalid(&list->items[p], reader->error,
                                    "two problems are called \"%s\"; give each its own name",
                                    problem->name);
            }
        }
    }
    config->problem_count = list->count;
    return GASURR_OK;
}

// A study needs a space, so a config that only lists problems takes the first one's.
static gasurr_status borrow_first_space(Reader *reader, const Node *root) {
    Config *config = reader->config, own = *config;
    *config = own.problems[0];
    config->arena = own.arena;
    config->path = own.path;
    config->name = own.name;
    config->directory = own.directory;
    config->problem_count = own.problem_count;
    config->problems = own.problems;
    config->objective = (Objective){.sources = config->objective.sources};
    config->settings.budget = 0;
    const Node *budget = node_find_entry(root, "budget");
    const Node *strategy = node_find_entry(root, "strategy");
    TRY(budget ? config_read_count(reader, budget, &config->settings.budget) : GASURR_OK);
    TRY(strategy ? config_read_strategy(reader, strategy, &config->settings.strategy) : GASURR_OK);
    return config_read_comparison(reader, node_find_entry(root, "compare"), config);
}

gasurr_status config_read_with_problems(Reader *reader, const Node *root, ReadRoot *read_root) {
    Config *config = reader->config;
    config->name = config->path ? config_format_stem(config->path, reader->arena) : "problem";
    const Node *compare = node_find_entry(root, "compare");
    const Node *list = compare ? node_find_entry(compare, "problems") : nullptr;
    TRY(list ? read_problems(reader, root, list, read_root) : GASURR_OK);
    return !list || node_find_entry(root, "variables") || node_find_entry(root, "objective")
               ? read_root(reader, root)
               : borrow_first_space(reader, root);
}
