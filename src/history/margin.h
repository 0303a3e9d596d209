// A result's margin: its smallest normalised distance to a limit, negative if it violates one. It
// ranks the results of a problem that has no objective.
#pragma once

#include "history/outputs.h"

// The extremes of one output's complete results.
typedef struct {
    bool has_value;
    double low, high;
} ValueExtent;

// The unit of an output's margin: the width of its extent, or of its limits if that is smaller.
double margin_get_unit(const gasurr_output *output, ValueExtent extent);

// Widens each output's extent to include `values`, and returns whether a unit has changed.
bool margin_update_extents(const Outputs *outputs, ValueExtent *extents, const double *values);

double margin_compute(const Outputs *outputs, const ValueExtent *extents, const double *values);
