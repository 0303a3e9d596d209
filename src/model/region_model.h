// The models of the objective and the constrained outputs in a region around one trial.
#pragma once

#include "model/local_gp.h"
#include "model/search_context.h"

#include <string.h>

// Fit time is cubic in the dimension. Further variables stay as in the centre.
constexpr size_t MAX_REGION_DIMENSION = 200;

#define REGION_PROPOSER_NAME "trust_region"

static inline bool trial_is_from_trust_region(const Trial *trial) {
    return trial->public_view.proposer &&
           strcmp(trial->public_view.proposer, REGION_PROPOSER_NAME) == 0;
}

// An output's lower or upper limit: the modelled value is at most `bound`.
typedef struct {
    LocalOutput output;
    double bound;
} RegionConstraint;

typedef struct {
    const Space *space;
    const Trial *center;
    size_t first_id; // earlier trials are ignored

    size_t dimension;
    size_t variables[MAX_REGION_DIMENSION]; // those that may vary from the centre
    double center_units[MAX_REGION_DIMENSION];
    LocalHyperparameters *theta;
    bool has_new_metric;

    // Set by region_model_fit().
    double min_fitness; // lower results are penalties
    Trials trials;      // the nearest ones that equal the centre in every other variable
    LocalGp gp;
    double *axes;           // the metric's inverse: each row is one coordinate's offset
    double median_distance; // of `trials`, in coordinates
    bool is_informative;    // else the fields below `is_flat`, and `median_distance`, are unset
    bool is_flat;           // the results differ by rounding error at most
    LocalOutput objective;  // the transformed fitness, which is 0 at the centre
    double unit;            // the fitness that one unit of it stands for, near the centre
    double median_regret;   // of `trials`, in the objective's units
    size_t constraint_count;
    RegionConstraint *constraints;
} RegionModel;

// The fitness below which a result is a penalty, such as 1e30 from a solver that diverged. Requires
// `search->best`.
double region_compute_penalty_threshold(const SearchContext *search);

// `state` holds the metric, which is reset if the free variables or `first_id` change.
[[nodiscard]] gasurr_status region_model_init(RegionModel *model, const Space *space,
                                              const Trial *center, size_t first_id, State state,
                                              gasurr_error *error);

// Selects the neighbours, updates the metric and fits the models. Hold BLAS while using them.
// The metric is updated once for every few of the `new_result_count` results since the last fit.
[[nodiscard]] gasurr_status region_model_fit(RegionModel *model, const SearchContext *search,
                                             size_t new_result_count, Arena *arena,
                                             gasurr_error *error);

// The kriging believer: conditions the models on their own means at the point `x`.
[[nodiscard]] gasurr_status region_model_add_pending(RegionModel *model, const double *x,
                                                     Arena *arena, gasurr_error *error);

// After a fit: whether the trial failed or got a penalty, which would hide all other differences.
bool region_model_is_failure(const RegionModel *model, const Trial *trial);

// Whether `x` equals the centre in every variable that is not free.
bool region_model_contains_point(const RegionModel *model, const double *x);

void region_model_compute_coordinates(const RegionModel *model, const double *x, double *u);
