// One variable: which values it takes, and how they map to levels, to [0, 1] and to text.
#pragma once

#include "base/arena.h"
#include "base/number.h"
#include "space/aliases.h"
#include "space/permutation_text.h"

#include <gasurr/problem.h>

#include <math.h>

typedef struct {
    const char *name;
    gasurr_type type;
    double min, max;     // the lowest and highest value that it takes
    double declared_max; // `max` as it was given, which may lie between two steps
    double step;         // 0 for a continuous real, and for `values`
    bool log;
    size_t level_count; // how many values it takes; 0 for a continuous real, 1 for a constant
    const char *const *labels; // nullptr unless a point holds the index of a label, or a code
    size_t item_count;         // of a permutation, whose levels are its codes; else 0
    const double *values;      // an ordinal's numbers, ascending; else nullptr
    double decimal_scale;      // the power of ten that makes min and step integers, or 0
    bool per_batch;
    gasurr_role role;
    gasurr_percent percent;
    AliasList aliases;
    int significant_digits; // of each value of a continuous real; 0 for no rounding
    size_t descriptor_feature_count;
    const double *descriptor_features; // feature-major; each lies in [0, 1]
    double
        descriptor_spread; // the root mean square distance between two labels, over those features
    size_t property_count;
    const char *const *property_names;
    const double *const *property_values; // of each property, for each level
} Variable;

// What an expression may name.
typedef struct {
    size_t count;
    const Variable *variables;
    const char *const *names;
    size_t output_count;
    const gasurr_output *outputs;
    bool allows_measured; // else only the outputs that are formulas of the variables
} SymbolTable;

typedef struct {
    double low, high;
} Interval;

static inline double zero_if_absent(double value) {
    return isnan(value) ? 0 : value;
}

static inline LabelList variable_get_labels(const Variable *variable) {
    size_t count = variable->item_count ? variable->item_count : variable->level_count;
    return (LabelList){variable->labels ? count : 0, variable->labels};
}

// Checks `spec` and copies it into the arena.
[[nodiscard]] gasurr_status variable_init(Variable *variable, const gasurr_variable *spec,
                                          Arena *arena, gasurr_error *error);

// Narrows a copy of a variable to one of its values.
void variable_fix_value(Variable *domain, double value);

// For a variable with levels: the value of a level, and the level nearest to a value.
double variable_get_level_value(const Variable *variable, size_t level);
size_t variable_find_level(const Variable *variable, double value);

// The nearest value that the variable takes.
double variable_snap(const Variable *variable, double value);

double variable_round_to_digits(double value, int digits);

// The least number with `digits` significant digits that is not below `value`.
double variable_round_up_to_digits(double value, int digits);

// An error unless the variable takes this value, up to rounding error.
[[nodiscard]] gasurr_status variable_check_value(const Variable *variable, double value,
                                                 gasurr_error *error);

// The encoding clamps unit values to this magnitude, so that no model overflows.
constexpr double MAX_UNIT_MAGNITUDE = 10;

// The unit scale of the search and the models: min is 0, max is 1, and an ordinal counts by rank.
// to_unit extrapolates beyond the bounds; from_unit returns a valid value.
double variable_to_unit(const Variable *variable, double value);
double variable_from_unit(const Variable *variable, double unit);

// As from_unit, but with neither grid nor bounds.
double variable_interpolate(const Variable *variable, double unit);

// Maps a uniform number in [0, 1) to a value, giving the end levels their full probability.
double variable_sample(const Variable *variable, double uniform);

// The label or labels, or the number as written into `buffer`; "" if it is inactive.
const char *variable_format(const Variable *variable, double value, NumberText *buffer);

// Reads an exact label, an alias, a permutation of labels, or any finite number, within the bounds
// or not.
[[nodiscard]] gasurr_status variable_parse(const Variable *variable, const char *text,
                                           double *value, gasurr_error *error);
