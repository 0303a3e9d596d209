// The trials nearest to a centre, under a metric that adapts to the objective's curvature there.
// In its coordinates a narrow, rotated valley is nearly a sphere, which any surrogate can fit.
#pragma once

#include "model/scaling.h"
#include "model/search_context.h"

// The metric has a quadratic parameter count and a cubic cost.
constexpr size_t MAX_LOCAL_DIMENSION = 40;

typedef struct {
    const Trial *center;
    size_t dimension;                    // 0 if there is no neighbourhood
    size_t columns[MAX_LOCAL_DIMENSION]; // the features that may vary continuously from the centre
    double *map, *inverse_map;           // from offsets in those features to coordinates, and back
    Trials trials;                       // nearest first
    double median_distance;              // of `trials`, in coordinates
    double *targets;                     // the first objective of `trials`, scaled
    Scaling scaling;
} Neighborhood;

// `candidates` are done trials. `node` holds the metric, which starts as the identity.
[[nodiscard]] gasurr_status neighborhood_init(Neighborhood *neighborhood,
                                              const SearchContext *search, const Trial *center,
                                              Trials candidates, State node, gasurr_error *error);

// Moves the metric towards the Hessian of a quadratic fit to the targets, and writes that fit's
// leave-one-out rank correlation. Initialise the neighbourhood again afterwards.
[[nodiscard]] gasurr_status neighborhood_update_metric(Neighborhood *neighborhood,
                                                       const FeatureEncoding *encoding,
                                                       double *correlation, gasurr_error *error);

void neighborhood_compute_coordinates(const Neighborhood *neighborhood, const double *row,
                                      double *coordinates);

// Overwrites the free features of `row`.
void neighborhood_compute_row(const Neighborhood *neighborhood, const double *coordinates,
                              double *row);
