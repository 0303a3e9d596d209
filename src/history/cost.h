// The cost of trials: its formula, and the totals of the target task at each fidelity level.
#pragma once

#include "space/formula.h"
#include "space/space.h"

typedef struct {
    double known_sum;
    size_t known_count, trial_count;
} LevelCosts;

typedef struct {
    const Space *space;
    Formula formula; // its last output is the duration; `expression` is nullptr without a cost
    size_t output_count;
    double *operands;                        // workspace: the outputs, then the duration
    LevelCosts levels[MAX_LOWER_LEVELS + 1]; // by roles_find_level()
} Costs;

[[nodiscard]] gasurr_status costs_init(Costs *costs, const Space *space,
                                       const gasurr_problem *problem, Arena *arena,
                                       gasurr_error *error);

static inline bool costs_are_defined(const Costs *costs) {
    return costs->formula.expression;
}

// Whether the variables alone determine the cost.
static inline bool costs_are_exact(const Costs *costs) {
    return costs_are_defined(costs) && formula_is_exact(&costs->formula);
}

bool costs_read_duration(const Costs *costs);

// 0 unless the formula has a value above 0. `outputs` may be nullptr, and `duration` 0.
double costs_compute(const Costs *costs, const double *x, const double *outputs, double duration);

// The cost of a new trial at `x`: exact, or else the mean at its level, or else that of all levels.
// 0 while none is known.
double costs_predict(const Costs *costs, const double *x);

// Records a new trial, and later its cost, once that is above 0.
void costs_add_trial(Costs *costs, const double *x);
void costs_add_cost(Costs *costs, const double *x, double cost);

// With the unknown costs predicted.
double costs_compute_total(const Costs *costs);
