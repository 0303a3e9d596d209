#include "space/extent.h"

#include "space/space.h"

// A value at a greater distance never widens the span, however often it occurs.
constexpr double MAX_DISTANCE = 1e15;

// Distances are rounded up to a geometric grid, so that drifting data seldom changes the span.
constexpr double GRID_POINTS_PER_OCTAVE = 8;

constexpr size_t POINTS_PER_TRIMMED_VALUE = 10;

double extent_compute_coordinate(const Variable *variable, double value) {
    if (variable->level_count != 1) {
        return variable_to_unit(variable, value);
    }
    if (variable->log) {
        return value > 0 ? log(value) - log(variable->min) : -1;
    }
    return (value - variable->min) / (variable->min != 0 ? fabs(variable->min) : 1);
}

double extent_compute_value(const Variable *variable, double coordinate) {
    if (variable->level_count == 1) {
        return variable->log
                   ? variable->min * exp(coordinate)
                   : variable->min + coordinate * (variable->min != 0 ? fabs(variable->min) : 1);
    }
    double value = variable_interpolate(variable, coordinate);
    double level = variable->level_count ? variable_snap(variable, value) : value;
    return fabs(level - value) <= 1e-12 * (fabs(value) + variable->step) ? level : value;
}

static void insert_distance(double tail[static MAX_TRIMMED_COUNT + 1], double distance) {
    for (size_t i = 0; i <= MAX_TRIMMED_COUNT; i++) {
        double smaller = fmin(tail[i], distance);
        tail[i] = fmax(tail[i], distance);
        distance = smaller;
    }
}

static double round_up_to_grid(double distance) {
    return exp2(ceil(GRID_POINTS_PER_OCTAVE * log2(distance)) / GRID_POINTS_PER_OCTAVE);
}

// A trimmed value counts only within one width of the interval that the others span.
static Interval compute_span(const Extent *extent, Interval declared, size_t point_count) {
    size_t trimmed_count =
        min_size(max_size(point_count / POINTS_PER_TRIMMED_VALUE, 1), MAX_TRIMMED_COUNT);
    double width =
        declared.high + extent->tails[0][trimmed_count] + extent->tails[1][trimmed_count];
    double margins[2];
    for (size_t side = 0; side < 2; side++) {
        const double *tail = extent->tails[side];
        double limit = tail[trimmed_count] + (width > 0 ? width : MAX_UNIT_MAGNITUDE);
        while (*tail > limit) {
            tail++;
        }
        margins[side] = *tail > 0 ? round_up_to_grid(*tail) : 0;
    }
    return (Interval){0 - margins[0], declared.high + margins[1]};
}

bool extent_add_value(Extent *extent, const Variable *variable, double value, size_t point_count) {
    Interval declared = extent_get_declared_span(variable), previous = extent->span;
    if (space_is_out_of_bounds(variable, value) && !(variable->log && value <= 0)) {
        double coordinate = extent_compute_coordinate(variable, value);
        double distance = fmax(-coordinate, coordinate - declared.high);
        insert_distance(extent->tails[coordinate > 0], distance <= MAX_DISTANCE ? distance : 0);
    }
    if (extent->tails[0][0] > 0 || extent->tails[1][0] > 0) {
        extent->span = compute_span(extent, declared, point_count);
    }
    return extent->span.low != previous.low || extent->span.high != previous.high;
}
