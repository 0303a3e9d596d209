// Box decompositions for tests.
#pragma once

#include "history/hypervolume.h"
#include "support/suite.h"

static inline BoxDecomposition build_decomposition(size_t objective_count,
                                                   ObjectiveVector reference, size_t count,
                                                   const ObjectiveVector *points, Arena *arena) {
    BoxDecomposition decomposition;
    ck_assert_int_eq(
        box_decomposition_init(&decomposition, objective_count, reference, arena, nullptr),
        GASURR_OK);
    for (size_t i = 0; i < count; i++) {
        ck_assert_int_eq(box_decomposition_add_point(&decomposition, points[i], nullptr),
                         GASURR_OK);
    }
    return decomposition;
}
