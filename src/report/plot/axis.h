// One axis of a plot: its range, and round ticks along it.
#pragma once

#include "analysis/slice.h"

typedef struct {
    const char *name;
    double low, high;
    bool log;
    bool is_integer; // ticks fall on integers
    size_t label_count;
    const char *const *labels; // if set, label i is at position i, and there are no ticks
} Axis;

// An axis without a range yet, which axis_include() then widens. Both ignore NaN.
Axis axis_create_empty(const char *name);
void axis_include(Axis *axis, double value);
void axis_include_all(Axis *axis, size_t count, const double *values);

Axis axis_create_categorical(const char *name, size_t count, const char *const *labels);

[[nodiscard]] gasurr_status axis_init_from_grid(Axis *axis, const Space *space,
                                                const SliceGrid *grid, Arena *arena,
                                                gasurr_error *error);

// Adds a margin at both ends, even around a single value.
Axis axis_pad(Axis axis);

// Maps `low` to 0 and `high` to 1.
double axis_normalize(const Axis *axis, double value);

constexpr size_t MAX_TICKS = 12;

typedef struct {
    size_t count;
    double values[MAX_TICKS];
    NumberText texts[MAX_TICKS];
    double max_width; // of the texts, in pixels
} Ticks;

// As many ticks as stay legible along `length` pixels.
Ticks axis_compute_ticks(const Axis *axis, double length, bool horizontal);
