// The sections `variables` and `outputs`, and the space that they make with the constraints.
#include "config/reader.h"
#include "history/formulas.h"
#include "problems/problems.h"
#include "sheet/descriptor_table.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

constexpr size_t MAX_NAME_BYTES = 500;
constexpr size_t MAX_LABEL_BYTES = 32'000;  // so that it fits a cell of a workbook
constexpr size_t MAX_LISTED_LOCATIONS = 12; // named in one message

// In the order of gasurr_type.
static const char *const TYPES[] = {"real", "integer", "ordinal", "categorical", "permutation"};

static gasurr_status read_name(Reader *reader, const Node *node, void *field) {
    static const char *const reserved[] = {"trial", "status", "note", "config_dir"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        if (strcmp(node->text, reserved[i]) == 0) {
            return config_report_type_error(
                reader, node, "a name other than the reserved trial, status, note and config_dir");
        }
    }
    TRY(config_check_length(reader, node, "the name", MAX_NAME_BYTES));
    return config_read_string(reader, node, field);
}

static gasurr_status read_type(Reader *reader, const Node *node, void *field) {
    size_t index;
    TRY(config_read_choice(reader, node, TYPES, COUNT_OF(TYPES), &index));
    *(gasurr_type *)field = (gasurr_type)index;
    return GASURR_OK;
}

static gasurr_status read_scale(Reader *reader, const Node *node, void *field) {
    static const char *const scales[] = {"linear", "log"};
    size_t index;
    TRY(config_read_choice(reader, node, scales, COUNT_OF(scales), &index));
    *(bool *)field = index == 1;
    return GASURR_OK;
}

static gasurr_status read_percent(Reader *reader, const Node *node, void *field) {
    static const char *const scales[] = {"points", "fraction"};
    size_t index;
    TRY(config_read_choice(reader, node, scales, COUNT_OF(scales), &index));
    *(gasurr_percent *)field = index ? GASURR_PERCENT_FRACTION : GASURR_PERCENT_POINTS;
    return GASURR_OK;
}

// An ordinal is numeric if all its values are. Other values are labels, with their exact spelling.
static gasurr_status read_values(Reader *reader, const Node *node, void *field) {
    gasurr_variable *variable = field;
    StringList strings;
    TRY(config_check_list(reader, node, MAX_LIST_ENTRIES));
    TRY(config_read_strings(reader, node, &strings));
    for (size_t i = 0; i < node->count; i++) {
        TRY(config_check_length(reader, &node->items[i], "a label", MAX_LABEL_BYTES));
    }
    double *numbers = NEW(reader->arena, double, strings.count);
    TRY(arena_check(reader->arena, reader->error));
    bool numeric = variable->type == GASURR_ORDINAL;
    for (size_t i = 0; numeric && i < strings.count; i++) {
        numeric = number_parse(strings.items[i], &numbers[i]) && isfinite(numbers[i]);
    }
    variable->count = strings.count;
    variable->values = numeric ? numbers : nullptr;
    variable->labels = numeric ? nullptr : strings.items;
    return GASURR_OK;
}

static gasurr_status read_when(Reader *reader, const Node *node, void *field) {
    gasurr_variable *variable = field;
    return config_read_conditions(reader, node, &variable->when_count, &variable->when);
}

static gasurr_status read_descriptors(Reader *reader, const Node *node, void *field) {
    gasurr_variable *variable = field;
    if (variable->type != GASURR_CATEGORICAL) {
        return node_invalid(node, reader->error, "only a categorical can have descriptors");
    }
    const char *path;
    TRY(config_read_string(reader, node, &path));
    path = config_resolve_path(reader, path);
    TRY(arena_check(reader->arena, reader->error));
    return node_add_error_location(
        node, descriptor_table_read(variable, path, reader->arena, reader->error), reader->error);
}

static gasurr_status read_role(Reader *reader, const Node *node, void *field) {
    static const char *const roles[] = {"task", "fidelity"};
    size_t index;
    TRY(config_read_choice(reader, node, roles, COUNT_OF(roles), &index));
    *(gasurr_role *)field = index ? GASURR_ROLE_FIDELITY : GASURR_ROLE_TASK;
    return GASURR_OK;
}

static gasurr_status read_target_value(Reader *reader, const Node *node, void *field) {
    gasurr_variable *spec = field;
    Variable variable = {.labels = spec->labels, .level_count = spec->count};
    return config_read_value(reader, node, &variable, &spec->target_value);
}

static const Key VARIABLE_KEYS[] = {
    {"name", read_name, offsetof(gasurr_variable, name), true},
    {"type", read_type, offsetof(gasurr_variable, type), true},
    {"min", config_read_number, offsetof(gasurr_variable, min), false},
    {"max", config_read_number, offsetof(gasurr_variable, max), false},
    {"step", config_read_positive, offsetof(gasurr_variable, step), false},
    {"scale", read_scale, offsetof(gasurr_variable, log), false},
    {"values", read_values, 0, false},
    {"when", read_when, 0, false},
    {"per_batch", config_read_bool, offsetof(gasurr_variable, per_batch), false},
    {"percent", read_percent, offsetof(gasurr_variable, percent), false},
    {"aliases", config_read_variable_aliases, 0, false},
    {"descriptors", read_descriptors, 0, false},
    {"properties", nullptr, 0, false},
    {"role", read_role, offsetof(gasurr_variable, role), false},
    {"target_value", read_target_value, 0, false},
    {"before", nullptr, 0, false},

};

// A real or integer is a range; the other types list their values.
static gasurr_status check_keys_of_type(Reader *reader, const Node *node,
                                        const gasurr_variable *variable) {
    static const struct {
        const char *key;
        bool is_for_range, is_required;
    } uses[] = {{"values", false, true},
                {"min", true, true},
                {"max", true, true},
                {"step", true, false},
                {"scale", true, false}};
    bool range = variable->type == GASURR_REAL || variable->type == GASURR_INTEGER;
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        const Node *entry = node_find_entry(node, uses[i].key);
        bool applies = uses[i].is_for_range == range;
        if (entry ? !applies : applies && uses[i].is_required) {
            return node_invalid(entry ? entry : node, reader->error,
                                "the %s variable \"%s\" %s \"%s\"; expected %s",
                                TYPES[variable->type], variable->name,
                                entry ? "cannot have" : "lacks", uses[i].key,
                                range ? "min and max" : "a list of values");
        }
    }
    if (!variable->role != !node_find_entry(node, "target_value")) {
        return node_invalid(
            node, reader->error,
            "the variable \"%s\" has only one of role and target_value; expected both",
            variable->name);
    }
    return GASURR_OK;
}

static gasurr_status read_variables(Reader *reader, const Node *list, gasurr_problem *problem) {
    static const Schema schema = {"a variable", VARIABLE_KEYS, COUNT_OF(VARIABLE_KEYS)};
    TRY(config_check_list(reader, list, MAX_SECTION_ENTRIES));
    gasurr_variable *variables = NEW(reader->arena, gasurr_variable, list->count);
    TRY(arena_check(reader->arena, reader->error));
    for (size_t i = 0; i < list->count; i++) {
        TRY(config_read_mapping(reader, &list->items[i], &schema, &variables[i]));
        TRY(check_keys_of_type(reader, &list->items[i], &variables[i]));
        TRY(config_read_properties(reader, &list->items[i], &variables[i]));
    }
    problem->variable_count = list->count;
    problem->variables = variables;
    return GASURR_OK;
}

static gasurr_status read_goal(Reader *reader, const Node *node, void *field) {
    static const char *const goals[] = {"minimize", "maximize"};
    static const Key keys[] = {
        {"match", config_read_number, offsetof(gasurr_output, match), false},
        {"least_squares", config_read_curve, 0, false},
        {"weights", config_read_weights, 0, false},
    };
    gasurr_output *output = field;
    if (node->kind == NODE_MAPPING) {
        output->goal = GASURR_MATCH;
        TRY(config_read_mapping(reader, node, &(Schema){"a goal", keys, COUNT_OF(keys)}, output));
        return !node_find_entry(node, "match") != !output->curve
                   ? GASURR_OK
                   : node_invalid(node, reader->error,
                                  "a goal needs \"match\" or \"least_squares\", and not both");
    }
    if (strcmp(node->text, "least_squares") == 0) {
        return config_report_type_error(reader, node,
                                        "the data too, as in {least_squares: data.csv}");
    }
    if (strcmp(node->text, "match") == 0) {
        return config_report_type_error(reader, node, "the value too, as in {match: 7.4}");
    }
    size_t index;
    TRY(config_read_choice(reader, node, goals, COUNT_OF(goals), &index));
    output->goal = index ? GASURR_MAXIMIZE : GASURR_MINIMIZE;
    return GASURR_OK;
}

static gasurr_status read_range_bound(Reader *reader, const Node *node, double *bound) {
    const char *text = node->text;
    if (strcasecmp(text + (*text == '-' || *text == '+'), ".inf") == 0) {
        *bound = *text == '-' ? -INFINITY : INFINITY;
        return GASURR_OK;
    }
    return number_parse(text, bound) && !isnan(*bound)
               ? GASURR_OK
               : config_report_type_error(reader, node,
                                          "a bound of the range: a number, .inf or -.inf");
}

static gasurr_status read_range(Reader *reader, const Node *node, void *field) {
    gasurr_output *output = field;
    if (node->kind != NODE_LIST || node->count != 2) {
        return config_report_type_error(reader, node, "two bounds, as in [0, 100] or [0, .inf]");
    }
    output->has_range = true;
    TRY(read_range_bound(reader, &node->items[0], &output->range[0]));
    return read_range_bound(reader, &node->items[1], &output->range[1]);
}

typedef struct {
    gasurr_output output;
    OutputSource source;
} OutputEntry;

static const Key OUTPUT_KEYS[] = {
    {"name", read_name, offsetof(OutputEntry, output.name), true},
    {"goal", read_goal, offsetof(OutputEntry, output), false},
    {"min", config_read_number, offsetof(OutputEntry, output.min), false},
    {"max", config_read_number, offsetof(OutputEntry, output.max), false},
    {"formula", config_read_string, offsetof(OutputEntry, output.formula), false},
    {"range", read_range, offsetof(OutputEntry, output), false},
    {"percent", read_percent, offsetof(OutputEntry, output.percent), false},
    {"aliases", config_read_output_aliases, offsetof(OutputEntry, output), false},
    {"censored", config_read_censored, offsetof(OutputEntry, output.censored), false},
    {"pattern", config_read_string, offsetof(OutputEntry, source.pattern), false},
    {"file", config_read_string, offsetof(OutputEntry, source.file), false},
};

static gasurr_status read_output(Reader *reader, const Node *node, const gasurr_problem *problem,
                                 OutputEntry *entry) {
    static const Schema schema = {"an output", OUTPUT_KEYS, COUNT_OF(OUTPUT_KEYS)};
    TRY(config_read_mapping(reader, node, &schema, entry));
    entry->output.has_min = node_find_entry(node, "min");
    entry->output.has_max = node_find_entry(node, "max");
    entry->source.source_location = node_format_location(node, reader->arena);
    if (entry->output.formula && (entry->source.pattern || entry->source.file)) {
        return node_invalid(node, reader->error,
                            "\"%s\" has a formula, so it takes no pattern or file",
                            entry->output.name);
    }
    for (size_t i = 0; i < problem->variable_count; i++) {
        if (strcmp(problem->variables[i].name, entry->output.name) == 0) {
            return config_report_type_error(reader, node_find(node, "name"),
                                            "a name that no variable has");
        }
    }
    return GASURR_OK;
}

static gasurr_status read_outputs(Reader *reader, const Node *list, gasurr_problem *problem) {
    TRY(config_check_list(reader, list, MAX_SECTION_ENTRIES));
    gasurr_output *outputs = NEW(reader->arena, gasurr_output, list->count);
    OutputSource *sources = NEW(reader->arena, OutputSource, list->count);
    TRY(arena_check(reader->arena, reader->error));
    for (size_t i = 0; i < list->count; i++) {
        OutputEntry entry = {};
        TRY(read_output(reader, &list->items[i], problem, &entry));
        outputs[i] = entry.output;
        sources[i] = entry.source;
    }
    problem->output_count = list->count;
    problem->outputs = outputs;
    reader->config->objective.sources = sources;
    return GASURR_OK;
}

// A built-in problem provides the default for each section that the config omits.
static gasurr_status apply_builtin_defaults(Reader *reader, const Node *root) {
    const Node *objective = node_find_entry(root, "objective");
    if (!objective || !node_find_entry(objective, "builtin")) {
        return GASURR_OK;
    }
    TRY(config_read_builtin(reader, objective));
    Config *config = reader->config;
    const Builtin *builtin = config->objective.builtin;
    config->problem = builtin->problem;
    if (node_find_entry(root, "variables")) {
        config->problem.mixture_count = 0;
    }
    config->objective.sources = NEW(reader->arena, OutputSource, builtin->problem.output_count);
    return arena_check(reader->arena, reader->error);
}

// The node of a section's entry, or else its nearest ancestor. A key that an override changed is
// preferred, as the likelier cause of an error.
static const Node *find_entry_node(const Node *root, const char *section, size_t index) {
    const Node *list = node_find_entry(root, section);
    if (!list || index >= list->count) {
        return list ? list : root;
    }
    const Node *entry = &list->items[index];
    for (size_t i = 0; i < entry->count; i++) {
        if (entry->items[i].source != entry->source) {
            return &entry->items[i];
        }
    }
    return entry;
}

// The node of an entry, numbered as space_init() does.
static const Node *find_invalid_node(const Node *root, const gasurr_problem *problem,
                                     size_t invalid_index) {
    if (invalid_index == SIZE_MAX || invalid_index < problem->variable_count) {
        return find_entry_node(root, "variables", invalid_index);
    }
    size_t index = invalid_index - problem->variable_count;
    if (index >= problem->mixture_count + problem->rule_count) {
        index -= problem->mixture_count + problem->rule_count;
        return index < problem->output_count
                   ? find_entry_node(root, "outputs", index)
                   : find_entry_node(root, "start", index - problem->output_count);
    }
    const Node *list = node_find_entry(root, "constraints");
    size_t mixtures = 0, rules = problem->mixture_count;
    for (size_t i = 0; list && i < list->count; i++) {
        if ((node_find_entry(&list->items[i], "mixture") ? mixtures++ : rules++) == index) {
            return find_entry_node(root, "constraints", i);
        }
    }
    return root;
}

// Prefixes the message with the locations of all conflicting entries.
static gasurr_status add_space_error_locations(Reader *reader, const Node *root, const Space *space,
                                               size_t invalid_index, gasurr_status status) {
    const gasurr_problem *problem = &reader->config->problem;
    size_t entries = problem->variable_count + problem->mixture_count + problem->rule_count +
                     problem->output_count;
    size_t own_line = find_invalid_node(root, problem, invalid_index)->line, last_line = own_line;
    for (size_t i = entries, listed_count = 0; status == GASURR_INVALID && i-- > 0;) {
        const Node *node = space->conflicting[i] ? find_invalid_node(root, problem, i) : nullptr;
        if (node && node->line != own_line && node->line != last_line &&
            listed_count++ < MAX_LISTED_LOCATIONS) {
            node_prefix_location(node, status, reader->error);
            last_line = node->line;
        }
    }
    return node_add_error_location(find_invalid_node(root, problem, invalid_index), status,
                                   reader->error);
}

static gasurr_status read_before(Reader *reader, const Node *list) {
    const Space *space = &reader->config->space;
    double *before = NEW(reader->arena, double, space->variable_count);
    TRY(arena_check(reader->arena, reader->error));
    for (size_t i = 0; i < space->variable_count; i++) {
        const Node *node = list ? node_find_entry(&list->items[i], "before") : nullptr;
        before[i] = NAN;
        TRY(node ? config_read_value(reader, node, &space->variables[i], &before[i]) : GASURR_OK);
        if (space->variables[i].log && before[i] <= 0) {
            return config_report_type_error(reader, node,
                                            "a number above 0, since the scale is log");
        }
    }
    reader->config->before = before;
    return GASURR_OK;
}

static gasurr_status build_problem(Reader *reader, const Node *root) {
    Config *config = reader->config;
    Space *space = &config->space;
    size_t invalid_index = SIZE_MAX;
    const Node *start = node_find_entry(root, "start");
    gasurr_status status;
    if (start) {
        status = space_init_variables(space, &config->problem, reader->arena, &invalid_index,
                                      reader->error);
        TRY(add_space_error_locations(reader, root, space, invalid_index, status));
        TRY(config_read_start(reader, start, space, &config->problem));
    }
    status = space_init(space, &config->problem, reader->arena, &invalid_index, reader->error);
    TRY(add_space_error_locations(reader, root, space, invalid_index, status));
    TRY(read_before(reader, node_find_entry(root, "variables")));
    status = outputs_init(&config->outputs, &config->problem, reader->arena, &invalid_index,
                          reader->error);
    if (status == GASURR_OK) {
        status = outputs_attach_formulas(&config->outputs, space->formulas, &invalid_index,
                                         reader->error);
    }
    return node_add_error_location(find_entry_node(root, "outputs", invalid_index), status,
                                   reader->error);
}

gasurr_status config_read_problem(Reader *reader, const Node *root) {
    gasurr_problem *problem = &reader->config->problem;
    TRY(apply_builtin_defaults(reader, root));
    const Node *variables = node_find_entry(root, "variables");
    const Node *outputs = node_find_entry(root, "outputs");
    const Node *constraints = node_find_entry(root, "constraints");
    if (!problem->variables && !(variables && outputs)) {
        return node_invalid(root, reader->error, "the config needs a list of \"%s\"",
                            variables ? "outputs" : "variables");
    }
    TRY(variables ? read_variables(reader, variables, problem) : GASURR_OK);
    TRY(outputs ? read_outputs(reader, outputs, problem) : GASURR_OK);
    TRY(constraints ? config_read_constraints(reader, constraints, problem) : GASURR_OK);
    return build_problem(reader, root);
}
