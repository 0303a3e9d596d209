// Strategies and surrogates of your own, as tables of functions; see docs/plugins.md. A shared
// library defines either or both of these, needs only this header, and does not link with gasurr:
//
//     const gasurr_strategy_plugin gasurr_plugin_strategy = {GASURR_SEARCH_ABI, my_propose};
//     const gasurr_surrogate_plugin gasurr_plugin_surrogate = {GASURR_SEARCH_ABI, my_fit, ...};
//
// A function reports a failure by returning nonzero, with an optional `error->message`. Threads
// call the functions concurrently, but never for one search or one model. Arrays are row-major.
#pragma once

#include <gasurr/optimizer.h>

enum { GASURR_SEARCH_ABI = 1 };

// The values of a plugin's options, in the order of its `options`.
typedef struct {
    const double *numbers; // NaN for a value that is not a number
    const char *const *texts;
} gasurr_option_values;

// It is valid during `fit` only.
typedef struct {
    size_t row_count, feature_count; // at least 2 and 1
    const double *x;                 // in [0, 1] over the training data; categoricals are one-hot
    const double *y;                 // standardised, and not constant
    uint64_t seed;
    gasurr_option_values options;
} gasurr_training_data;

typedef struct {
    int abi;
    // Creates a model that depends on `data` alone.
    int (*fit)(const gasurr_training_data *data, void **model, void *user, gasurr_error *error);
    // Writes a finite mean, and a finite standard deviation of at least 0, for each row.
    int (*predict)(void *model, size_t row_count, const double *x, double *mean, double *sd,
                   gasurr_error *error);
    void (*free_model)(void *model); // optional; called after each successful `fit`
    const gasurr_option *options;    // optional: names and defaults, ended by a NULL name
    void *user;
} gasurr_surrogate_plugin;

typedef struct {
    gasurr_state state;
    bool feasible;
    double fitness[GASURR_MOST_GOALS]; // each objective, signed so that higher is better, or NaN
    const double *outputs;             // as measured; NaN where there is no value
} gasurr_search_trial;

// One call of `propose`. A point has a coordinate in [0, 1] for each variable: 0 is its `min` or
// first label, and 1 its `max` or last label. An invalid argument to one of these functions fails
// the call of `propose`, whatever that returns.
typedef struct gasurr_search gasurr_search;
struct gasurr_search {
    size_t variable_count;
    const gasurr_type *types;
    const size_t *level_counts; // 0 for a continuous real
    size_t objective_count, output_count;
    size_t trial_count, budget; // the budget is 0 if unknown
    size_t requested_count;     // random points fill a shortfall; a surplus is queued
    size_t population_count;    // at least 1
    const size_t *population;   // the ids of the best trials, best first
    gasurr_option_values options;
    size_t state_count; // 0 at first
    double *state;      // persists between calls and processes; keep no state elsewhere

    // Keeps the leading values and zeroes new ones. False if memory ran out.
    bool (*resize_state)(gasurr_search *search, size_t count);
    // Writes the trial's point to `x`, unless that is NULL.
    void (*get_trial)(gasurr_search *search, size_t id, double *x, gasurr_search_trial *trial);
    // Writes the variables' values, as the objective would get them.
    void (*decode_point)(gasurr_search *search, const double *x, double *values);

    // The random stream depends on the seed and `trial_count` alone.
    double (*draw_uniform)(gasurr_search *search);
    double (*draw_normal)(gasurr_search *search);
    void (*sample_point)(gasurr_search *search, double *x);
    // The config's selection, crossover and mutation. The parents are sorted best first; with a
    // count of 0 they are the population.
    void (*create_offspring)(gasurr_search *search, size_t parent_count, const double *parents,
                             double *child);

    // These two need `uses_surrogate`: the posterior of one objective's fitness, and the
    // acquisition function, which is -INFINITY at a point that `add_point` would reject.
    void (*predict)(gasurr_search *search, size_t objective, size_t count, const double *points,
                    double *mean, double *sd);
    void (*score_points)(gasurr_search *search, size_t count, const double *points, double *scores);

    // Rounds and repairs the point, and proposes it. False if it is not new or cannot be repaired.
    bool (*add_point)(gasurr_search *search, const double *x);
};

typedef struct {
    int abi;
    // Called after the initial design, whenever points are requested and none is queued.
    int (*propose)(gasurr_search *search, void *user, gasurr_error *error);
    bool uses_surrogate;          // the config's surrogate is fitted before each call
    const gasurr_option *options; // optional: names and defaults, ended by a NULL name
    void *user;
} gasurr_strategy_plugin;

// A table that a program passes directly. Settings and configs select it as they would a built-in.
// The table must outlive the optimiser or study.
struct gasurr_named_plugin {
    const char *name;
    const gasurr_strategy_plugin *strategy; // set one of these two
    const gasurr_surrogate_plugin *surrogate;
    const char *version; // optional: a comparison reuses only the runs of the same version
};

// Runs the conformance checks on the plugins that `strategy` selects; a strategy searches `problem`
// with a synthetic objective. GASURR_FAILED names the first check that fails.
GASURR_API gasurr_status gasurr_check_plugins(const gasurr_problem *problem,
                                              const gasurr_strategy *strategy, gasurr_error *error);

#ifdef __cplusplus
GASURR_API const gasurr_strategy_plugin gasurr_plugin_strategy;
GASURR_API const gasurr_surrogate_plugin gasurr_plugin_surrogate;
#else
extern GASURR_API const gasurr_strategy_plugin gasurr_plugin_strategy;
extern GASURR_API const gasurr_surrogate_plugin gasurr_plugin_surrogate;
#endif
