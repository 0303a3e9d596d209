// Loads the strategy or surrogate plugin that a config names.
#pragma once

#include "base/plugin.h"
#include "config/reader.h"

// Loads the library that `node` names and adds it to `strategy->plugins`. `*name` is set to the
// name that selects it, which is that of the file.
[[nodiscard]] gasurr_status config_load_plugin(Reader *reader, const Node *node, PluginKind kind,
                                               gasurr_strategy *strategy, const char **name);
