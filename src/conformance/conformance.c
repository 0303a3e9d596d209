// Runs the conformance checks on the plugins that a strategy selects.
#include "base/plugin.h"
#include "conformance/checks.h"
#include "strategy/settings.h"
#include "surrogate/plugin.h"

static gasurr_status report_check(gasurr_status status, PluginKind kind, const char *plugin_name,
                                  const char *check_name, gasurr_error *error) {
    if (status == GASURR_FAILED && error) {
        error_set(error, status, "the %s plugin \"%s\" fails the conformance check \"%s\": %s",
                  plugin_get_kind_name(kind), plugin_name, check_name, error->message);
    }
    return status;
}

gasurr_status gasurr_check_plugins(const gasurr_problem *problem, const gasurr_strategy *spec,
                                   gasurr_error *error) {
    SCRATCH(scratch);
    Strategy strategy;
    TRY(strategy_resolve(&strategy, spec, &scratch, nullptr, error));
    const char *name = options_get_text(strategy.options, "surrogate");
    if (plugin_find(spec, PLUGIN_SURROGATE, name)) {
        const SurrogateType *type;
        TRY(surrogate_resolve_type(spec, name, &scratch, &type, error));
        for (size_t i = 0; i < SURROGATE_CHECK_COUNT; i++) {
            TRY(report_check(SURROGATE_CHECKS[i].run(type, strategy.options, error),
                             PLUGIN_SURROGATE, name, SURROGATE_CHECKS[i].name, error));
        }
    }
    for (size_t i = 0; plugin_find(spec, PLUGIN_STRATEGY, spec->name) && i < STRATEGY_CHECK_COUNT;
         i++) {
        TRY(report_check(STRATEGY_CHECKS[i].run(problem, spec, error), PLUGIN_STRATEGY, spec->name,
                         STRATEGY_CHECKS[i].name, error));
    }
    return GASURR_OK;
}
