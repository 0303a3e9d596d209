// The outputs: objectives, output (black-box) constraints, and those only recorded.
#pragma once

#include "history/pareto.h"
#include "space/output_formula.h"

typedef struct {
    size_t count;
    const gasurr_output *items;
    size_t first_objective; // its output index; without an objective, the first constraint's
    double sign;            // 1 if its output_compute_score() is to be high, -1 if low
    size_t objective_count;
    size_t objective_indices[GASURR_MOST_GOALS]; // the output index of each
    size_t primary_count; // of those indices: without an objective, they list the first constraints
    size_t value_count;   // of a told array: one for each output, then the values of each curve
    size_t noise_index;   // the measured output to which a stated noise applies
    const OutputFormula *formulas; // as in Space, after outputs_attach_formulas()
} Outputs;

// Checks the problem's outputs and copies them into the arena. `invalid_index` is as in space_init.
[[nodiscard]] gasurr_status outputs_init(Outputs *outputs, const gasurr_problem *problem,
                                         Arena *arena, size_t *invalid_index, gasurr_error *error);

static inline const gasurr_output *outputs_get_objective(const Outputs *outputs, size_t objective) {
    return &outputs->items[outputs->objective_indices[objective]];
}

// Whether there is exactly one objective, to minimise or maximise rather than to match.
bool outputs_are_single_objective(const Outputs *outputs);

// An objective's score: the distance from the value to match, or else the value itself.
double output_compute_score(const gasurr_output *output, double value);

// Converts a score to a fitness and back. A higher fitness is always better.
double output_get_sign(const gasurr_output *output);

// A study's metric is the score of its one objective, or else the hypervolume of its front. This is
// 1 if higher is better, and -1 otherwise.
double outputs_get_metric_sign(const Outputs *outputs);

// The fitness in each objective, from the values of all outputs.
ObjectiveVector outputs_compute_objectives(const Outputs *outputs, const double *values);

// The lowest fitness that an objective's own min and max allow; -INFINITY if it is unbounded.
double output_get_min_fitness(const gasurr_output *output);

bool output_has_constraint(const gasurr_output *output);
bool output_has_goal_or_limit(const gasurr_output *output);

// Whether a trial needs a measurement of this output: it is an objective or is constrained, or
// the formula of such an output reads it.
bool output_is_required(const gasurr_output *output);

// How far `value` lies beyond the output's min or max; 0 within them.
double output_compute_violation(const gasurr_output *output, double value);

// Also false if a formula is undefined.
bool outputs_are_feasible(const Outputs *outputs, const double *values);

// The index of the first formula that has all of its operands and yet no value, or SIZE_MAX.
size_t outputs_find_undefined(const Outputs *outputs, const double *values);

// How many of the required outputs have a finite value, and the index of the first that has none or
// SIZE_MAX.
size_t outputs_count_required_values(const Outputs *outputs, const double *values);
size_t outputs_find_missing(const Outputs *outputs, const double *values);

// Whether `values` has a finite value for any objective. Without one, or if one is a formula, for
// any required output.
bool outputs_have_primary_value(const Outputs *outputs, const double *values);
