// A hash set of points, indexed in insertion order.
#pragma once

#include "base/arena.h"

#include <stdint.h>

// Initialise as {.arena = arena, .dimension = dimension}.
typedef struct {
    Arena *arena;
    size_t dimension;
    size_t count;
    double *points;
    size_t capacity;
    size_t *slots; // a point's index plus 1, or 0
    size_t slot_count;
} PointSet;

// The index of the point that equals `x`, or SIZE_MAX.
size_t point_set_find(const PointSet *set, const double *x);

// Inserts a copy of `x` unless it is present. False if memory ran out.
[[nodiscard]] bool point_set_add(PointSet *set, const double *x);

static inline const double *point_set_get(const PointSet *set, size_t index) {
    return &set->points[index * set->dimension];
}
