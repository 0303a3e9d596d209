// The contracts of a surrogate and of a strategy. `gasurr check` runs them on plugins, and the
// tests run them on every built-in. A check returns GASURR_FAILED, and says what it observed.
#pragma once

#include "surrogate/surrogate.h"

typedef struct {
    const char *name; // the property, as in "deterministic fits"
    gasurr_status (*run)(const SurrogateType *type, const Options *options, gasurr_error *error);
} SurrogateCheck;

typedef struct {
    const char *name;
    // Searches `problem` with a synthetic objective.
    gasurr_status (*run)(const gasurr_problem *problem, const gasurr_strategy *strategy,
                         gasurr_error *error);
} StrategyCheck;

constexpr size_t SURROGATE_CHECK_COUNT = 4;
constexpr size_t STRATEGY_CHECK_COUNT = 3;
extern const SurrogateCheck SURROGATE_CHECKS[SURROGATE_CHECK_COUNT];
extern const StrategyCheck STRATEGY_CHECKS[STRATEGY_CHECK_COUNT];
