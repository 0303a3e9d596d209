// The minimum distance between the points of a batch. Two points conflict if they lie within a
// fraction of the range in every variable. On a log scale, that is the range of the logarithm.
#pragma once

#include "space/space.h"

typedef struct {
    const Space *space;
    Arena *arena;
    double fraction; // of each range; 0 if no two distinct points conflict
    struct Tolerance {
        double difference;
        double ratio; // 0 unless the scale is logarithmic
    } *tolerances;    // of each variable
    size_t count, capacity;
    const double **points;
} Separation;

// Starts with `fraction`, or less if `point_count` points would not fit in the space.
[[nodiscard]] gasurr_status separation_init(Separation *separation, const Space *space,
                                            double fraction, size_t point_count, Arena *arena,
                                            gasurr_error *error);

// Keeps later points away from a copy of `x`.
[[nodiscard]] gasurr_status separation_add_point(Separation *separation, const double *x,
                                                 gasurr_error *error);

// An added point that conflicts with `x`, or nullptr.
const double *separation_find_conflict(const Separation *separation, const double *x);

// The nearest value above or below `value` that resolves a conflict in this variable. It may be out
// of bounds. NaN if the variable has no such distance.
double separation_step_value(const Separation *separation, size_t variable, double value, bool up);

// Reduces the distance until random points often have no conflict.
void separation_relax_until_feasible(Separation *separation, Random *random, double *scratch_point);

// Reduces the distance by one step, and finally to 0.
void separation_relax(Separation *separation);
