#include "space/point_set.h"

#include "base/random.h"

#include <math.h>
#include <string.h>

static uint64_t hash_point(size_t dimension, const double *x) {
    uint64_t sum = 0;
    for (size_t i = 0; i < dimension; i++) {
        uint64_t bits;
        memcpy(&bits, &(double){isnan(x[i]) ? NAN : x[i] + 0.0}, sizeof bits); // -0 hashes as 0
        sum += mix_bits(bits + (i + 1) * 0x9e3779b97f4a7c15);
    }
    return sum;
}

static bool are_points_equal(size_t dimension, const double *a, const double *b) {
    for (size_t i = 0; i < dimension; i++) {
        if (a[i] != b[i] && !(isnan(a[i]) && isnan(b[i]))) {
            return false;
        }
    }
    return true;
}

// The slot that holds `x`, or the empty one where it belongs.
static size_t *find_slot(const PointSet *set, const double *x) {
    for (size_t i = hash_point(set->dimension, x);; i++) {
        size_t *slot = &set->slots[i & (set->slot_count - 1)];
        if (*slot == 0 || are_points_equal(set->dimension, x, point_set_get(set, *slot - 1))) {
            return slot;
        }
    }
}

size_t point_set_find(const PointSet *set, const double *x) {
    return set->count ? *find_slot(set, x) - 1 : SIZE_MAX;
}

// Keeps the table at most half full.
static bool grow_table(PointSet *set) {
    if (2 * set->count < set->slot_count) {
        return true;
    }
    if (!RESERVE(set->arena, set->slots, set->slot_count, set->count ? 4 * set->count : 64)) {
        return false;
    }
    memset(set->slots, 0, set->slot_count * sizeof *set->slots);
    for (size_t i = 0; i < set->count; i++) {
        *find_slot(set, point_set_get(set, i)) = i + 1;
    }
    return true;
}

bool point_set_add(PointSet *set, const double *x) {
    if (!grow_table(set)) {
        return false;
    }
    size_t *slot = find_slot(set, x);
    if (*slot == 0) {
        if (!RESERVE(set->arena, set->points, set->capacity, (set->count + 1) * set->dimension)) {
            return false;
        }
        for (size_t i = 0; i < set->dimension; i++) { // none if every variable is a constant
            set->points[set->count * set->dimension + i] = x[i];
        }
        *slot = ++set->count;
    }
    return true;
}
