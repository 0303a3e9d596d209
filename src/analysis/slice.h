// Predictions along one variable (a slice) or two (a contour), with the other variables fixed at
// the anchor; see observations_find_anchor().
#pragma once

#include "analysis/observations.h"
#include "model/predictor.h"

typedef struct {
    size_t variable;
    size_t count;
    bool is_categorical; // the variable has labels, or so few levels that they are shown as labels
    double *values;      // ascending, unless the best categories were selected
    double *positions;   // on an axis: the index of a category, else the value
} SliceGrid;

// Every category, or at most `max_count` numbers from the lower to the upper bound.
[[nodiscard]] gasurr_status slice_grid_init(SliceGrid *grid, const Space *space, size_t variable,
                                            size_t max_count, Arena *arena, gasurr_error *error);

// NaN for a category that is not in the grid.
double slice_grid_find_position(const SliceGrid *grid, double value);

typedef struct {
    size_t anchor_index; // SIZE_MAX if there is no anchor, and then no prediction
    SliceGrid grid;
    // The posterior mean and its 95% interval, in the output's units; NaN where infeasible.
    double *mean, *low, *high;
} Slice;

// Of more than 16 categories, it keeps those with the best predictions.
[[nodiscard]] gasurr_status slice_compute(Slice *slice, const Observations *observations,
                                          const Predictor *predictor, size_t variable, Arena *arena,
                                          gasurr_error *error);

// Coarse slices along the first `count` variables, through the one observation of `anchor`. The
// grid of a variable that cannot be moved there is empty.
[[nodiscard]] gasurr_status slice_compute_profile(Slice *slices, size_t count,
                                                  const Observations *anchor,
                                                  const Predictor *predictor, Arena *arena,
                                                  gasurr_error *error);

typedef struct {
    size_t anchor_index; // as in Slice
    SliceGrid x, y;
    double *points; // row-major
    double *mean;   // of each point, in the output's units; NaN where infeasible
} Contour;

// Over the variables of two slices, with the categories that they kept.
[[nodiscard]] gasurr_status slice_compute_contour(Contour *contour,
                                                  const Observations *observations,
                                                  const Predictor *predictor, const Slice *x,
                                                  const Slice *y, Arena *arena,
                                                  gasurr_error *error);
