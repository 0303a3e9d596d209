// The optimiser, in memory: ask for points, measure them, tell the results in any order.
#pragma once

#include <gasurr/problem.h>
#include <gasurr/status.h>

typedef struct gasurr_optimizer gasurr_optimizer;

typedef enum { GASURR_TRIAL_PENDING, GASURR_TRIAL_DONE, GASURR_TRIAL_FAILED } gasurr_state;

// Owned by the optimiser, and valid until it is freed.
typedef struct {
    size_t id; // counts from 0
    gasurr_state state;
    const double *x;
    const double *outputs; // NaN where there is no value
    bool feasible;         // done, and within every limit
    bool improved;         // when it was told, it became the best or advanced the front
    const char *proposer;  // what chose the point, such as "initial_design"; NULL if it was added
    double cost;           // by the problem's `cost`; 0 without one, and while it is unknown
} gasurr_trial;

// Where a model fit fails, the points are random, and their `proposer` is this and then the cause.
#define GASURR_FALLBACK_PROPOSER "random_fallback: "

// Copies all that it is given. `settings` may be NULL for the defaults.
GASURR_API gasurr_status gasurr_create(const gasurr_problem *problem,
                                       const gasurr_settings *settings,
                                       gasurr_optimizer **optimizer, gasurr_error *error);
GASURR_API void gasurr_free(gasurr_optimizer *optimizer);

// From now on, proposes only these points, which are in row-major order. It copies them, and skips
// duplicates and those outside the bounds, steps or constraints. Trials remain, whether listed or
// not. If no point is valid, the status is GASURR_INVALID and the previous list stays.
GASURR_API gasurr_status gasurr_set_candidates(gasurr_optimizer *optimizer, size_t count,
                                               const double *points, gasurr_error *error);

// Opens one new trial, away from those that are still pending. The caller keeps to `budget`.
// GASURR_EXHAUSTED if the space or the `cost_budget` is.
GASURR_API gasurr_status gasurr_ask(gasurr_optimizer *optimizer, const gasurr_trial **trial,
                                    gasurr_error *error);

// Opens `count` trials that are chosen together. `*opened` is smaller only when the space runs
// out, or the part of it with one value of the per_batch variables. The status is GASURR_EXHAUSTED
// only when it is 0.
GASURR_API gasurr_status gasurr_ask_batch(gasurr_optimizer *optimizer, size_t count,
                                          const gasurr_trial **trials, size_t *opened,
                                          gasurr_error *error);

// Finishes a pending trial. It has failed if `outputs` is NULL, or if an output with a goal or a
// limit is not finite; the other values then still train their outputs' models. A value outside its
// output's range is GASURR_INVALID, and the trial stays pending.
GASURR_API gasurr_status gasurr_tell(gasurr_optimizer *optimizer, size_t id, const double *outputs,
                                     gasurr_error *error);

// The same, with each result's own standard deviation, or NaN where it has none.
GASURR_API gasurr_status gasurr_tell_with_noise(gasurr_optimizer *optimizer, size_t id,
                                                const double *outputs, const double *noise_sds,
                                                gasurr_error *error);

// Gives a pending trial the `duration` that the problem's `cost` may read.
GASURR_API gasurr_status gasurr_set_duration(gasurr_optimizer *optimizer, size_t id, double seconds,
                                             gasurr_error *error);

// What counts against `cost_budget`. An unknown cost is taken as the mean of those at its fidelity.
GASURR_API double gasurr_get_total_cost(const gasurr_optimizer *optimizer);

// Opens a trial at the caller's own point, such as an earlier measurement; tell its result next.
// A point outside the bounds or constraints, by more than the tolerances in docs/config.md, never
// becomes the best. It trains the models unless they cannot encode it, as with 0 on a log scale.
GASURR_API gasurr_status gasurr_add(gasurr_optimizer *optimizer, const double *x,
                                    const gasurr_trial **trial, gasurr_error *error);

GASURR_API size_t gasurr_trial_count(const gasurr_optimizer *optimizer);

// NULL if there is no such trial.
GASURR_API const gasurr_trial *gasurr_trial_at(const gasurr_optimizer *optimizer, size_t id);

// The best feasible measurement, or NULL if there is none. With several goals it is the best
// compromise: the trial on the front whose weakest goal is best, each scaled to the front's extent.
// With no goal it is the one with the largest normalised margin to the limits.
GASURR_API const gasurr_trial *gasurr_best(const gasurr_optimizer *optimizer);

// The Pareto front: each feasible measurement that no other beats in one goal without losing in
// another, best first by the first goal. With one goal it holds the best alone. The array is valid
// until the next ask, add or tell.
GASURR_API const gasurr_trial *const *gasurr_front(const gasurr_optimizer *optimizer,
                                                   size_t *count);

// While no result is feasible, the one that came closest to the limits; else NULL.
GASURR_API const gasurr_trial *gasurr_nearest_miss(const gasurr_optimizer *optimizer);

// A manually entered value that is probably a typing error. It may be the best, but it is not
// recommended and trains no model. A replicate that agrees with it clears it.
typedef struct {
    const gasurr_trial *trial;
    size_t output;     // its index in the problem
    double correction; // the value that was most probably meant
} gasurr_outlier;

enum { GASURR_MAX_OUTLIERS = 32 };

typedef struct {
    size_t count;
    gasurr_outlier items[GASURR_MAX_OUTLIERS]; // by trial, then by output
} gasurr_outliers;

// Checks the outputs that have a goal or a limit, if the results are from a manual source.
GASURR_API gasurr_status gasurr_find_outliers(const gasurr_optimizer *optimizer,
                                              gasurr_outliers *outliers, gasurr_error *error);

// Whether the outputs with a goal or a constraint are noisy.
typedef enum {
    GASURR_VERDICT_EXACT,
    GASURR_VERDICT_UNDECIDED,
    GASURR_VERDICT_NOISY
} gasurr_noise_verdict;

// The trial to rely on. Under noise the best observation is biased, so models of all the results
// select it: the best of those whose true values are feasible with min_feasibility_probability, or
// else the most probably feasible.
typedef struct {
    const gasurr_trial *trial; // NULL while there is none
    bool modelled; // false if the results are exact: then `means` are observations, and `sds` 0
    double means[GASURR_MOST_GOALS], sds[GASURR_MOST_GOALS]; // of each goal's true value, in order
    double feasibility_probability;
    gasurr_noise_verdict verdict;
    // While the verdict is undecided: the choice if the results were exact, or else if they were
    // noisy, where that is another trial.
    const gasurr_trial *alternative;
} gasurr_recommendation;

// Does not change which points are asked next.
GASURR_API gasurr_status gasurr_recommend(const gasurr_optimizer *optimizer,
                                          gasurr_recommendation *recommendation,
                                          gasurr_error *error);

// A prediction. `lower` and `upper` bound its 95% interval, within the output's range.
typedef struct {
    double mean, sd, lower, upper;
} gasurr_estimate;

enum { GASURR_MAX_RARE_LEVELS = 12 };

typedef struct {
    size_t variable;
    double value; // as in a point
    size_t trial_count;
} gasurr_rare_level;

// How the true value of the recommended point will change over the next evaluations. The figures
// are NaN without a recommendation or with several goals.
typedef struct {
    size_t evaluation_count; // one batch, or 10
    double improvement_probability;
    double expected_improvement; // in the goal's units; never negative
    size_t rare_level_count;     // of levels that were hardly tried; the rarest are listed
    gasurr_rare_level rare_levels[GASURR_MAX_RARE_LEVELS];
} gasurr_forecast;

// How far the results of another task or fidelity level resemble the target's, in the first goal.
typedef struct {
    const double *x; // a point with its values of the variables that have a role
    size_t result_count;
    double probability; // that they are related at all; 0.5 without evidence
    double correlation; // its posterior mean, from -1 to 1
} gasurr_similarity;

typedef struct {
    gasurr_recommendation recommendation;
    const gasurr_estimate
        *estimates; // of its true value in each output; NaN for one that is only recorded
    gasurr_forecast forecast;
    size_t similarity_count;
    const gasurr_similarity *similarities; // valid as long as `estimates`
} gasurr_advice;

// The recommendation in full. `estimates` is valid until the next such call.
GASURR_API gasurr_status gasurr_advise(gasurr_optimizer *optimizer, gasurr_advice *advice,
                                       gasurr_error *error);

// What the strategy remembers beside the trials. It changes only in an ask. An optimiser of the
// same version, problem and settings that is given the same trials and then this memory goes on
// with the same points. Without it the search is as good, but takes another path.
GASURR_API const double *gasurr_memory(const gasurr_optimizer *optimizer, size_t *count);
GASURR_API gasurr_status gasurr_restore_memory(gasurr_optimizer *optimizer, const double *memory,
                                               size_t count, gasurr_error *error);

// Names the proposer of an added trial, which is then told the trial's result.
GASURR_API gasurr_status gasurr_restore_proposer(gasurr_optimizer *optimizer, size_t id,
                                                 const char *proposer, gasurr_error *error);

// The true objective function: fills in `outputs` for the point `x`. Nonzero means that it failed.
typedef int (*gasurr_fitness)(const double *x, double *outputs, void *user);

// The one-call form. Evaluates until the settings' budget, their cost_budget or the space is used
// up, then writes the best point to `x` and its measurements to `outputs`. Without a feasible
// result it returns GASURR_FAILED.
GASURR_API gasurr_status gasurr_optimize(const gasurr_problem *problem,
                                         const gasurr_settings *settings, gasurr_fitness fitness,
                                         void *user, double *x, double *outputs,
                                         gasurr_error *error);
