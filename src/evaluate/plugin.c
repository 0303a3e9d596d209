#include "evaluate/plugin.h"

#include "system/library.h"

gasurr_status plugin_load(const Objective *objective, gasurr_plugin_info *function,
                          gasurr_error *error) {
    const char *name = objective->name;
    LibrarySymbol symbol;
    gasurr_error cause;
    if (library_load_symbol(name, "gasurr_plugin", &symbol, &cause) != GASURR_OK) {
        error_set(error, cause.status, "%s: %s", objective->source_location, cause.message);
        return cause.status;
    }
    const gasurr_plugin_info *info = symbol.address;
    if (info && info->abi != GASURR_PLUGIN_ABI) {
        return error_invalid(error, "%s: the plugin %s has ABI version %d; expected %d",
                             objective->source_location, name, info->abi, GASURR_PLUGIN_ABI);
    }
    if (!info || !info->fitness) {
        return error_invalid(error, "%s: %s exports no gasurr_plugin with a fitness function",
                             objective->source_location, name);
    }
    *function = *info;
    return GASURR_OK;
}
