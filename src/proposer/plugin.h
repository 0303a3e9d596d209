// The proposer that calls a strategy plugin.
#pragma once

#include "proposer/proposer.h"

// It finds its plugin in the search's settings, by the strategy's name. nullptr if memory ran out.
const ProposerType *proposer_wrap_plugin(const gasurr_named_plugin *plugin, bool uses_models,
                                         Arena *arena);
