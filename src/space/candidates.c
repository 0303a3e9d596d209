// Selects the rows of a candidate list.
#include "space/candidates.h"

#include "space/permutation.h"

#include <string.h>

// Gives each variable with a role its target value, and each other its exact level.
static gasurr_status normalize_row(const Space *space, double *x, gasurr_error *error) {
    for (size_t v = 0; v < space->variable_count; v++) {
        x[v] = space->domains[v].role ? space->domains[v].min : x[v];
    }
    TRY(space_check_point(space, x, error));
    for (size_t v = 0; v < space->variable_count; v++) {
        if (space->variables[v].level_count && !isnan(x[v])) {
            x[v] = variable_snap(&space->variables[v], x[v]);
            TRY(permutation_retain(space->variables[v].item_count, x[v], error));
        }
    }
    return GASURR_OK;
}

gasurr_status candidates_check_count(size_t count, gasurr_error *error) {
    return count > 0 && count <= GASURR_MAX_CANDIDATES
               ? GASURR_OK
               : error_invalid(error, "the candidate list has %zu rows; expected 1 to %d", count,
                               GASURR_MAX_CANDIDATES);
}

gasurr_status candidates_init(CandidateList *list, const Space *space, size_t count, double *points,
                              Arena *arena, gasurr_error *error) {
    TRY(candidates_check_count(count, error));
    *list = (CandidateList){.dimension = space->variable_count,
                            .points = points,
                            .source_indices = NEW(arena, uint32_t, count)};
    TRY(arena_check(arena, error));
    Space unrestricted = space_without_candidates(space);
    for (uint32_t i = 0; i < count; i++) {
        gasurr_error *cause = list->invalid_count ? nullptr : &list->first_invalid_cause;
        double *x = &points[i * list->dimension];
        if (normalize_row(&unrestricted, x, cause) == GASURR_OK) {
            memmove(&points[list->row_count * list->dimension], x, list->dimension * sizeof *x);
            list->source_indices[list->row_count++] = i;
        } else if (list->invalid_count++ == 0) {
            list->first_invalid_index = i;
        }
    }
    if (list->row_count == 0) {
        return error_invalid(error, "none of the %zu candidates is valid; in the first, %s", count,
                             list->first_invalid_cause.message);
    }
    return candidates_build_tree(list, space, arena, error);
}

static bool has_per_batch_values(const Space *subspace, const double *x) {
    for (size_t v = 0; v < subspace->variable_count; v++) {
        if (subspace->domains[v].per_batch && !isnan(x[v]) && x[v] != subspace->domains[v].min) {
            return false;
        }
    }
    return true;
}

gasurr_status candidates_restrict(Space *subspace, Arena *arena, gasurr_error *error) {
    const CandidateList *all = subspace->candidates;
    CandidateList *list = NEW(arena, CandidateList, 1);
    TRY(arena_check(arena, error));
    *list = (CandidateList){.dimension = all->dimension};
    for (size_t i = 0, point_capacity = 0, index_capacity = 0; i < all->row_count; i++) {
        const double *x = candidates_get_point(all, i);
        size_t index = list->row_count;
        if (has_per_batch_values(subspace, x) &&
            RESERVE(arena, list->points, point_capacity, (index + 1) * all->dimension) &&
            RESERVE(arena, list->source_indices, index_capacity, index + 1)) {
            memcpy(&list->points[index * all->dimension], x, all->dimension * sizeof *x);
            list->source_indices[list->row_count++] = all->source_indices[i];
        }
    }
    TRY(arena_check(arena, error));
    subspace->candidates = list;
    return candidates_build_tree(list, subspace, arena, error);
}
