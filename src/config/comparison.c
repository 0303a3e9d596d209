// The section `compare`.
#include "config/entries.h"
#include "config/sweep.h"

#include <string.h>

constexpr size_t MAX_STRATEGY_COUNT = 100; // with each sweep expanded
constexpr size_t DEFAULT_REPEATS = 11;

// What an entry has besides `sweep` and the keys of its strategy.
static const Key ENTRY_KEYS[] = {
    {"label", config_read_string, offsetof(StrategyConfig, label), false},
    {"budget", config_read_count, offsetof(StrategyConfig, settings.budget), false},
    {"batch", config_read_small_count, offsetof(StrategyConfig, batch), false},
    {"curves", config_read_path, offsetof(StrategyConfig, curves), false},
};

static gasurr_status read_entry(Reader *reader, const Node *node, StrategyConfig *entry) {
    *entry = (StrategyConfig){.settings = reader->config->settings,
                              .batch = reader->config->batch,
                              .has_budget = node_find_entry(node, "budget"),
                              .has_batch = node_find_entry(node, "batch")};
    entry->settings.strategy = (gasurr_strategy){};
    Node strategy = *node;
    for (const Key *key = ENTRY_KEYS; key < ENTRY_KEYS + COUNT_OF(ENTRY_KEYS); key++) {
        const Node *value = node_find_entry(node, key->name);
        TRY(value ? key->read(reader, value, (char *)entry + key->offset) : GASURR_OK);
        TRY(node_remove_entries(&strategy, (const char *[]){key->name, "sweep", nullptr},
                                reader->arena, reader->error));
    }
    if (!entry->curves) {
        return config_read_strategy(reader, &strategy, &entry->settings.strategy);
    }
    if (strategy.count || entry->has_batch) {
        return node_invalid(node, reader->error,
                            "an entry with \"curves\" cannot have \"%s\"; expected only label and "
                            "budget",
                            strategy.count ? strategy.items[0].key : "batch");
    }
    entry->label = entry->label ? entry->label : config_format_stem(entry->curves, reader->arena);
    return arena_check(reader->arena, reader->error);
}

// Appends the item, or each combination of its sweep.
static gasurr_status expand_item(Reader *reader, const Node *item, Node *nodes, size_t *count) {
    const Node *sweep = node_find_entry(item, "sweep"), *label = node_find_entry(item, "label");
    double added_count = 1;
    TRY(sweep ? sweep_count(reader, sweep, &added_count) : GASURR_OK);
    if ((double)*count + added_count > MAX_STRATEGY_COUNT) {
        return node_invalid(sweep ? sweep : item, reader->error,
                            "with each sweep expanded, the comparison has %.15g strategies up to "
                            "here; expected at most %zu",
                            (double)*count + added_count, MAX_STRATEGY_COUNT);
    }
    for (size_t i = 0; i < (size_t)added_count; i++) {
        Node *node = &nodes[(*count)++];
        *node = *item;
        const char *text = label && *label->text ? label->text : nullptr;
        TRY(sweep ? sweep_apply(reader, sweep, i, node, &text) : GASURR_OK);
        if (label && text) {
            Node extended = *label;
            extended.text = text;
            TRY(node_set_entry(node, extended, reader->arena, reader->error));
        }
    }
    return GASURR_OK;
}

// Gives a problem the entries, with its own settings as their defaults.
static gasurr_status apply_entries(Reader *reader, const Node *nodes, Config *problem) {
    const Config *config = reader->config;
    StrategyConfig *entries = COPY(reader->arena, config->strategies, config->strategy_count);
    TRY(arena_check(reader->arena, reader->error));
    for (size_t i = 0; i < config->strategy_count; i++) {
        StrategyConfig *entry = &entries[i];
        gasurr_settings own = entry->settings;
        entry->settings = problem->settings;
        entry->settings.strategy = own.strategy;
        entry->settings.budget = entry->has_budget ? own.budget : problem->settings.budget;
        entry->batch = entry->has_batch ? entry->batch : problem->batch;
        if (problem->problem.cost && !costs_are_exact(&problem->costs) &&
            entry->settings.cost_budget == 0) {
            return node_invalid(&nodes[i], reader->error,
                                "a comparison needs a \"cost_budget\" where the cost is measured");
        }
        if (!entry->settings.budget && entry->settings.cost_budget == 0 && !entry->curves) {
            return node_invalid(&nodes[i], reader->error,
                                "a comparison needs a \"budget\", in the config or for each "
                                "strategy%s%s",
                                problem == config ? "" : "; there is none for the problem ",
                                problem == config ? "" : problem->name);
        }
    }
    problem->strategy_count = config->strategy_count;
    problem->strategies = entries;
    problem->repeats = config->repeats;
    return GASURR_OK;
}

static gasurr_status read_entries(Reader *reader, const Node *list, void *field) {
    Config *config = field;
    TRY(config_check_list(reader, list, MAX_STRATEGY_COUNT));
    if (list->count == 0) {
        return node_invalid(list, reader->error, "strategies: expected at least one");
    }
    Node nodes[MAX_STRATEGY_COUNT] = {};
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        TRY(expand_item(reader, &list->items[i], nodes, &count));
    }
    StrategyConfig *entries = NEW(reader->arena, StrategyConfig, count);
    TRY(arena_check(reader->arena, reader->error));
    for (size_t i = 0; i < count; i++) {
        TRY(read_entry(reader, &nodes[i], &entries[i]));
    }
    TRY(entries_complete(count, entries, reader->arena, reader->error));
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (strcmp(entries[j].label, entries[i].label) == 0) {
                return node_invalid(&nodes[i], reader->error,
                                    "two strategies are called \"%s\"; give each its own label",
                                    entries[i].label);
            }
        }
    }
    config->strategy_count = count;
    config->strategies = entries;
    for (size_t p = 0; p < config_count_problems(config); p++) {
        TRY(apply_entries(reader, nodes, config->problems ? &config->problems[p] : config));
    }
    return GASURR_OK;
}

gasurr_status config_read_comparison(Reader *reader, const Node *node, void *field) {
    static const Key keys[] = {
        {"repeats", config_read_small_count, offsetof(Config, repeats), false},
        {"strategies", read_entries, 0, true},
        {"problems", nullptr, 0, false},
    };
    Config *config = reader->config;
    config->repeats = DEFAULT_REPEATS;
    TRY(config_read_mapping(reader, node, &(Schema){"a comparison", keys, COUNT_OF(keys)}, field));
    double total = 0;
    for (size_t p = 0; p < config_count_problems(config); p++) {
        const StrategyConfig *entries = config_get_problem(config, p)->strategies;
        for (size_t i = 0; i < config->strategy_count; i++) {
            total += (double)(entries[i].settings.budget * config->repeats);
        }
    }
    if (total > MAX_COMPARISON_EVALUATIONS) {
        return node_invalid(node, reader->error,
                            "the budgets of all %sstrategies and repeats come to %.0f evaluations; "
                            "expected at most %zu",
                            config->problems ? "problems, " : "", total,
                            MAX_COMPARISON_EVALUATIONS);
    }
    return GASURR_OK;
}
