// Niching for evolution control. A surrogate speeds up convergence to whichever optimum the parents
// are near, so without niching the first optimum found is also the last.
#pragma once

#include "model/search_context.h"

// At most `population` parents: the elite, then the best of each other niche (Pétrowski's
// clearing). `items` is nullptr if memory ran out.
Trials niching_select_parents(SearchContext *search, size_t population);

// Scored points from which to select.
typedef struct {
    size_t count;
    double *points, *rows, *scores;
    double *inverse_distances; // 0, or 1 over the least distance that it was found not to keep
    size_t selected_count;
    size_t *selected;
} CandidatePool;

// The best candidate that keeps a distance, drawn at random, from the trials and from those
// selected. SIZE_MAX if none does.
size_t niching_select_representative(SearchContext *search, CandidatePool *pool);
