#include "history/hypervolume.h"

#include <math.h>

static gasurr_status add_box(BoxDecomposition *decomposition, Box box, gasurr_error *error) {
    if (!RESERVE(decomposition->arena, decomposition->boxes, decomposition->box_capacity,
                 decomposition->box_count + 1)) {
        return error_no_memory(error);
    }
    decomposition->boxes[decomposition->box_count++] = box;
    return GASURR_OK;
}

gasurr_status box_decomposition_init(BoxDecomposition *decomposition, size_t objective_count,
                                     ObjectiveVector reference, Arena *arena, gasurr_error *error) {
    *decomposition = (BoxDecomposition){.arena = arena, .objective_count = objective_count};
    Box region = {.low = reference};
    for (size_t g = 0; g < objective_count; g++) {
        region.high.values[g] = INFINITY;
    }
    return add_box(decomposition, region, error);
}

static bool dominates_lower_corner(const ObjectiveVector *point, const Box *box,
                                   size_t objective_count) {
    size_t g = 0;
    while (g < objective_count && point->values[g] > box->low.values[g]) {
        g++;
    }
    return g == objective_count;
}

// For each objective, the slab beyond the point stays non-dominated. The remainder is dominated.
static gasurr_status split_box(BoxDecomposition *decomposition, Box box,
                               const ObjectiveVector *point, gasurr_error *error) {
    double volume = 1;
    for (size_t g = 0; g < decomposition->objective_count; g++) {
        if (point->values[g] < box.high.values[g]) {
            Box slab = box;
            slab.low.values[g] = box.high.values[g] = point->values[g];
            TRY(add_box(decomposition, slab, error));
        }
        volume *= box.high.values[g] - box.low.values[g];
    }
    decomposition->hypervolume += volume;
    return GASURR_OK;
}

gasurr_status box_decomposition_add_point(BoxDecomposition *decomposition, ObjectiveVector point,
                                          gasurr_error *error) {
    for (size_t i = decomposition->box_count; i-- > 0;) {
        if (dominates_lower_corner(&point, &decomposition->boxes[i],
                                   decomposition->objective_count)) {
            Box box = decomposition->boxes[i];
            decomposition->boxes[i] = decomposition->boxes[--decomposition->box_count];
            TRY(split_box(decomposition, box, &point, error));
        }
    }
    return GASURR_OK;
}
