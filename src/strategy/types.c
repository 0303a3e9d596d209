// The table of strategies, generated from the list in meson.build.
#include "strategy/strategy.h"

#include "base/number.h"
#include "base/plugin.h"
#include "strategy/list.h"
#include "strategy/plugin.h"

#define DECLARE(type) extern const StrategyType type;
#define ADDRESS(type) &(type),
EACH_STRATEGY(DECLARE)
const StrategyType *const STRATEGY_TYPES[] = {EACH_STRATEGY(ADDRESS)};
const size_t STRATEGY_TYPE_COUNT = COUNT_OF(STRATEGY_TYPES);

gasurr_status strategy_find_type(const gasurr_strategy *spec, Arena *arena,
                                 const StrategyType **type, gasurr_error *error) {
    const char *names[COUNT_OF(STRATEGY_TYPES)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        names[i] = STRATEGY_TYPES[i]->name;
    }
    const gasurr_named_plugin *plugin;
    size_t index;
    TRY(plugin_resolve_name(spec, PLUGIN_STRATEGY, names, COUNT_OF(names),
                            spec->name ? spec->name : names[0], &plugin, &index, error));
    *type = plugin ? strategy_wrap_plugin(plugin, arena) : STRATEGY_TYPES[index];
    return arena_check(arena, error);
}
