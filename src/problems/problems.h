// The benchmarks that are compiled in, for `builtin: NAME`.
#pragma once

#include "base/arena.h"

#include <gasurr/problem.h>

constexpr size_t MAX_BUILTIN_DIMENSION = 1000;

// Selects one instance of a scalable problem.
typedef struct {
    size_t dimension; // 0 for the problem's default
    size_t instance;  // 0 for the published definition
    bool mixed;       // some variables are integer or categorical
} BuiltinParameters;

typedef struct Builtin {
    const char *name;       // of an instance: with its parameters
    gasurr_problem problem; // the default where a config gives no variables or outputs
    double optimum;         // the best feasible value known, or NaN
    // Only in a problem of fixed size; see builtin_evaluate().
    void (*evaluate)(const double *x, double *outputs);
    // Only in a scalable problem. `instantiate` fills in a copy of its table entry, and replaces
    // `data` with what `evaluate_instance` needs. It sets a `dimension` of 0 to the default.
    gasurr_status (*instantiate)(struct Builtin *builtin, BuiltinParameters *parameters,
                                 Arena *arena, gasurr_error *error);
    double (*evaluate_instance)(const void *data, const double *x);
    const void *data;
} Builtin;

// The table entry. An unknown name gets an error that suggests the nearest.
[[nodiscard]] gasurr_status builtin_find(const char *name, const Builtin **builtin,
                                         gasurr_error *error);

// Replaces the table entry of a scalable problem with an instance, which threads may share.
[[nodiscard]] gasurr_status builtin_instantiate(const Builtin **builtin,
                                                BuiltinParameters parameters, Arena *arena,
                                                gasurr_error *error);

// Takes a point of `problem` and fills in all its outputs, without noise.
void builtin_evaluate(const Builtin *builtin, const double *x, double *outputs);

extern const Builtin builtin_valero, builtin_wavy, builtin_goldstein, builtin_speed_reducer;
extern const Builtin builtin_tour, builtin_flow_shop;

// Ends with a null name.
extern const Builtin builtin_test_functions[];
