// A candidate list: the only points that a space contains. A k-d tree indexes its rows.
#pragma once

#include "space/space.h"

constexpr size_t MAX_NEAREST_COUNT = 64;

// Immutable once built, so spaces and threads may share it.
typedef struct CandidateList {
    size_t row_count, dimension;
    double *points;           // valid and distinct, in the order of the tree's leaves
    uint32_t *source_indices; // of each, among the rows that were given
    struct CandidateNode *nodes;
    size_t invalid_count, duplicate_count; // of the rows that were given
    size_t first_invalid_index;
    gasurr_error first_invalid_cause;
} CandidateList;

[[nodiscard]] gasurr_status candidates_check_count(size_t count, gasurr_error *error);

// Builds a list of those of `points` that are valid in `space`, whose own list is ignored. It
// rearranges `points` and refers to them. If no row is valid, the error describes the first.
[[nodiscard]] gasurr_status candidates_init(CandidateList *list, const Space *space, size_t count,
                                            double *points, Arena *arena, gasurr_error *error);

// Replaces the list of a subspace with the rows that have its per_batch values.
[[nodiscard]] gasurr_status candidates_restrict(Space *subspace, Arena *arena, gasurr_error *error);

// The last step of both: indexes the list's rows, and removes the duplicates.
[[nodiscard]] gasurr_status candidates_build_tree(CandidateList *list, const Space *space,
                                                  Arena *arena, gasurr_error *error);

static inline const double *candidates_get_point(const CandidateList *list, size_t index) {
    return &list->points[index * list->dimension];
}

// The index of the row that equals `x`, or SIZE_MAX.
size_t candidates_find(const Space *space, const double *x);

typedef struct {
    size_t count;                                       // at most MAX_NEAREST_COUNT
    bool (*accepts)(const void *user, const double *x); // optional: false excludes a row
    const void *user;
} NearestQuery;

// Writes the indices of the rows nearest to `x` on the unit scale, nearest first, and returns their
// number. It is 0 only if no row is accepted. The search is approximate beyond 512 rows.
size_t candidates_find_nearest(const Space *space, const double *x, NearestQuery query,
                               size_t *indices);

// Moves `x` to the nearest accepted row. False if there is none.
bool candidates_snap_point(const Space *space, NearestQuery query, double *x);
