// The sections `constraints` and `start`, and the conditions of `when` and `forbid`.
#include "base/names.h"
#include "config/reader.h"

#include <math.h>

constexpr size_t MAX_CONSTRAINT_BYTES = 250'000; // of all inequalities

static gasurr_status read_condition(Reader *reader, const Node *node, gasurr_condition *condition) {
    static const Key keys[] = {
        {"min", config_read_number, offsetof(gasurr_condition, min), false},
        {"max", config_read_number, offsetof(gasurr_condition, max), false},
    };
    *condition = (gasurr_condition){.variable = node->key, .min = -INFINITY, .max = INFINITY};
    if (node->kind == NODE_MAPPING) {
        TRY(config_read_mapping(reader, node, &(Schema){"a range", keys, COUNT_OF(keys)},
                                condition));
    } else {
        StringList values;
        TRY(config_read_strings(reader, node, &values));
        condition->count = values.count;
        condition->values = values.items;
    }
    bool is_specified = condition->count || isfinite(condition->min) || isfinite(condition->max);
    return is_specified
               ? GASURR_OK
               : config_report_type_error(reader, node, "a value, a list of values, or min or max");
}

gasurr_status config_read_conditions(Reader *reader, const Node *node, size_t *count,
                                     const gasurr_condition **conditions) {
    if (node->kind == NODE_MAPPING && node->count == 0) {
        return node_invalid(node, reader->error, "%s: expected at least one condition", node->key);
    }
    if (node->kind != NODE_MAPPING) {
        return config_report_type_error(reader, node,
                                        "variables with their values, as {metal: [Co, Ni]}");
    }
    gasurr_condition *items = NEW(reader->arena, gasurr_condition, node->count);
    TRY(arena_check(reader->arena, reader->error));
    for (size_t i = 0; i < node->count; i++) {
        TRY(read_condition(reader, &node->items[i], &items[i]));
    }
    *count = node->count;
    *conditions = items;
    return GASURR_OK;
}

typedef struct {
    gasurr_mixture mixture;
    gasurr_rule rule;
} Constraint;

static gasurr_status read_components(Reader *reader, const Node *node, void *field) {
    gasurr_mixture *mixture = field;
    StringList names;
    TRY(config_check_list(reader, node, MAX_SECTION_ENTRIES));
    TRY(config_read_strings(reader, node, &names));
    mixture->count = names.count;
    mixture->of = names.items;
    return GASURR_OK;
}

static gasurr_status read_mixture(Reader *reader, const Node *node, void *field) {
    static const Key keys[] = {
        {"of", read_components, 0, true},
        {"total", config_read_number, offsetof(gasurr_mixture, total), true},
        {"at_most", config_read_small_count, offsetof(gasurr_mixture, at_most), false},
        {"at_least", config_read_small_count, offsetof(gasurr_mixture, at_least), false},
        {"min_if_used", config_read_non_negative, offsetof(gasurr_mixture, min_if_used), false},
    };
    return config_read_mapping(reader, node, &(Schema){"a mixture", keys, COUNT_OF(keys)}, field);
}

static gasurr_status read_forbid(Reader *reader, const Node *node, void *field) {
    gasurr_rule *rule = field;
    return config_read_conditions(reader, node, &rule->forbid_count, &rule->forbid);
}

static gasurr_status read_constraint(Reader *reader, const Node *node, Constraint *constraint) {
    static const Key keys[] = {
        {"mixture", read_mixture, offsetof(Constraint, mixture), false},
        {"forbid", read_forbid, offsetof(Constraint, rule), false},
    };
    if (node->kind == NODE_SCALAR) {
        return config_read_string(reader, node, &constraint->rule.inequality);
    }
    TRY(config_read_mapping(reader, node, &(Schema){"a constraint", keys, COUNT_OF(keys)},
                            constraint));
    if (!node_find_entry(node, "mixture") == !node_find_entry(node, "forbid")) {
        return node_invalid(node, reader->error,
                            "expected one inequality, mixture or forbid in each entry");
    }
    return GASURR_OK;
}

gasurr_status config_read_constraints(Reader *reader, const Node *list, gasurr_problem *problem) {
    TRY(config_check_list(reader, list, MAX_SECTION_ENTRIES));
    TRY(config_check_length(reader, list, "the text of all constraints", MAX_CONSTRAINT_BYTES));
    gasurr_mixture *mixtures = NEW(reader->arena, gasurr_mixture, list->count);
    gasurr_rule *rules = NEW(reader->arena, gasurr_rule, list->count);
    TRY(arena_check(reader->arena, reader->error));
    problem->mixture_count = problem->rule_count = 0;
    for (size_t i = 0; i < list->count; i++) {
        Constraint constraint = {};
        TRY(read_constraint(reader, &list->items[i], &constraint));
        if (node_find_entry(&list->items[i], "mixture")) {
            mixtures[problem->mixture_count++] = constraint.mixture;
        } else {
            rules[problem->rule_count++] = constraint.rule;
        }
    }
    problem->mixtures = mixtures;
    problem->rules = rules;
    return GASURR_OK;
}

gasurr_status config_read_value(Reader *reader, const Node *node, const Variable *variable,
                                double *value) {
    gasurr_status status;
    if (variable->item_count && node->kind != NODE_SCALAR) {
        StringList list;
        TRY(config_read_strings(reader, node, &list));
        status = permutation_read_labels(variable_get_labels(variable),
                                         (LabelList){list.count, list.items}, value, reader->error);
    } else {
        const char *text;
        TRY(config_read_string(reader, node, &text));
        status = variable_parse(variable, text, value, reader->error);
    }
    return node_add_error_location(node, status, reader->error);
}

// A constant, or an unused component of a mixture, may be omitted.
static gasurr_status read_point(Reader *reader, const Node *node, const Space *space, double *x) {
    if (node->kind != NODE_MAPPING) {
        return config_report_type_error(reader, node, "a point, written as {variable: value, ...}");
    }
    for (size_t v = 0; v < space->variable_count; v++) {
        x[v] = NAN;
    }
    for (const Node *entry = node->items; entry < node->items + node->count; entry++) {
        size_t v;
        TRY(node_add_error_location(
            entry, space_find_variable(space, entry->key, &v, reader->error), reader->error));
        TRY(config_read_value(reader, entry, &space->variables[v], &x[v]));
    }
    for (size_t i = 0; i < space->variable_count; i++) {
        size_t v = space->dependency_order[i];
        const Variable *variable = &space->domains[v];
        bool is_implied =
            variable->level_count == 1 || (space->mixture_by_variable[v] && variable->min == 0);
        if (isnan(x[v]) && is_implied && conditions_hold(space->when[v], x)) {
            x[v] = variable->min;
        }
    }
    return GASURR_OK;
}

gasurr_status config_read_points(Reader *reader, const Node *list, const Space *space,
                                 double **points) {
    *points = NEW(reader->arena, double, (list->count * space->variable_count));
    TRY(arena_check(reader->arena, reader->error));
    for (size_t i = 0; i < list->count; i++) {
        TRY(read_point(reader, &list->items[i], space, &(*points)[i * space->variable_count]));
    }
    return GASURR_OK;
}

gasurr_status config_read_start(Reader *reader, const Node *list, const Space *space,
                                gasurr_problem *problem) {
    double *points;
    TRY(config_check_list(reader, list, MAX_SECTION_ENTRIES));
    TRY(config_read_points(reader, list, space, &points));
    problem->start_count = list->count;
    problem->start = points;
    return GASURR_OK;
}
