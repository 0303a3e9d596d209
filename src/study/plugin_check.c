#include "study/plugin_check.h"

#include "strategy/settings.h"

#include <gasurr/search_plugin.h>

gasurr_status plugin_check_config(const Config *config, const char **description, Arena *arena,
                                  gasurr_error *error) {
    const char *heading = "Plugins that pass the conformance checks\n";
    for (size_t i = 0; i <= config->strategy_count; i++) {
        const gasurr_strategy *spec =
            i ? &config->strategies[i - 1].settings.strategy : &config->settings.strategy;
        if (strategy_has_plugin(spec)) {
            TRY(gasurr_check_plugins(&config->problem, spec, error));
            const char *text = strategy_format(spec, OPTIONS_GIVEN, arena);
            *description =
                text ? arena_format(arena, "%s%s  %s\n", *description, heading, text) : nullptr;
            TRY(arena_check(arena, error));
            heading = "";
        }
    }
    return GASURR_OK;
}
