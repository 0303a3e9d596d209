#include "config/entries.h"

#include "strategy/settings.h"

#include <string.h>

typedef struct {
    size_t count;
    StrategyConfig *configs;
    Strategy *strategies; // the type is nullptr for imported curves
    Arena *arena;
} Entries;

static bool are_same_strategy(const Entries *entries, size_t a, size_t b) {
    const StrategyType *first = entries->strategies[a].type, *second = entries->strategies[b].type;
    return first && second && strcmp(first->name, second->name) == 0;
}

// The given value, else a default that has an effect, else nullptr.
static const char *get_shown_value(const Strategy *strategy, const char *key) {
    return options_get_text(
        options_is_given(strategy->options, key) ? strategy->options : &strategy->effective, key);
}

// Whether an entry of the same strategy has another value, and one of the two gives it explicitly.
static bool option_differs(const Entries *entries, size_t index, const char *key) {
    const Strategy *own = &entries->strategies[index];
    const char *value = get_shown_value(own, key);
    for (size_t i = 0; value && i < entries->count; i++) {
        const Strategy *other = &entries->strategies[i];
        if (are_same_strategy(entries, index, i) &&
            (options_is_given(own->options, key) || options_is_given(other->options, key))) {
            const char *other_value = get_shown_value(other, key);
            if (other_value ? strcmp(value, other_value) != 0
                            : !options_get_text(&own->effective, key) ||
                                  !options_has_value(other->options, "surrogate", "none")) {
                return true;
            }
        }
    }
    return false;
}

static const char *append_option(const Entries *entries, size_t index, const char *label,
                                 const char *key) {
    return label && option_differs(entries, index, key)
               ? arena_format(entries->arena, "%s %s=%s", label, key,
                              get_shown_value(&entries->strategies[index], key))
               : label;
}

// The strategy's name, with each setting in which the entries of that strategy differ.
static const char *format_label(const Entries *entries, size_t index) {
    const Strategy *strategy = &entries->strategies[index];
    const StrategyConfig *config = &entries->configs[index];
    const char *label = strategy->type->name;
    for (size_t i = 0; i < strategy->effective.count; i++) {
        label = append_option(entries, index, label, strategy->effective.items[i].name);
    }
    for (size_t i = 0; i < strategy->options->count; i++) {
        const char *key = strategy->options->items[i].name;
        label = options_get_text(&strategy->effective, key)
                    ? label
                    : append_option(entries, index, label, key);
    }
    bool budget_differs = false, batch_differs = false;
    for (size_t i = 0; i < entries->count; i++) {
        if (are_same_strategy(entries, index, i)) {
            budget_differs |= entries->configs[i].settings.budget != config->settings.budget;
            batch_differs |= entries->configs[i].batch != config->batch;
        }
    }
    if (label && budget_differs && config->settings.budget) {
        label = arena_format(entries->arena, "%s budget=%zu", label, config->settings.budget);
    }
    return label && batch_differs
               ? arena_format(entries->arena, "%s batch=%zu", label, config->batch)
               : label;
}

// The budgets may differ: a control often needs a larger one to reach the target.
static bool is_control_of(const Entries *entries, size_t control, size_t index) {
    const Strategy *strategy = &entries->strategies[index], *other = &entries->strategies[control];
    if (!are_same_strategy(entries, control, index) || !strategy->type->model_free ||
        !options_has_value(other->options, "surrogate", "none") ||
        entries->configs[control].batch != entries->configs[index].batch) {
        return false;
    }
    gasurr_strategy spec = entries->configs[index].settings.strategy;
    SCRATCH(scratch);
    gasurr_option *options = NEW(&scratch, gasurr_option, spec.option_count + 1);
    if (!options) {
        entries->arena->failed = true;
        return false;
    }
    size_t count = 0;
    options[count++] = (gasurr_option){"surrogate", "none"};
    for (size_t i = 0; i < spec.option_count; i++) {
        options[count] = spec.options[i];
        count += strncmp(options[count].name, "surrogate", strlen("surrogate")) != 0;
    }
    spec.options = options;
    spec.option_count = count;
    const char *expected = strategy_format(&spec, OPTIONS_EFFECTIVE, &scratch);
    const char *actual =
        strategy_format(&entries->configs[control].settings.strategy, OPTIONS_EFFECTIVE, &scratch);
    entries->arena->failed |= scratch.failed;
    return expected && actual && strcmp(expected, actual) == 0;
}

// Of several, the one with the entry's budget, else the first.
static size_t find_control(const Entries *entries, size_t index) {
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < entries->count; i++) {
        if ((found == SIZE_MAX ||
             entries->configs[i].settings.budget == entries->configs[index].settings.budget) &&
            is_control_of(entries, i, index)) {
            found = i;
        }
    }
    return found;
}

gasurr_status entries_complete(size_t count, StrategyConfig *configs, Arena *arena,
                               gasurr_error *error) {
    SCRATCH(scratch);
    Entries entries = {count, configs, NEW(&scratch, Strategy, count), arena};
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < count; i++) {
        TRY(configs[i].curves
                ? GASURR_OK
                : strategy_resolve(&entries.strategies[i], &configs[i].settings.strategy, &scratch,
                                   nullptr, error));
    }
    for (size_t i = 0; i < count; i++) {
        configs[i].label =
            configs[i].label ? configs[i].label : arena_strdup(arena, format_label(&entries, i));
        configs[i].control = find_control(&entries, i);
    }
    return arena_check(arena, error);
}
