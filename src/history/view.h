// A view is a copy of part of a history, in which a search or an analysis sees one task at one
// fidelity. Its trials have ids of their own, and target values for the variables with a role.
#pragma once

#include "history/history.h"

typedef enum { VIEW_OMITTED, VIEW_TRIAL, VIEW_SOURCE } ViewUse;

typedef struct {
    ViewUse use;
    const double *outputs; // optional: replace those of a VIEW_TRIAL
} ViewEntry;

// `entries` has one for each trial of `history`. nullptr if memory ran out.
const History *history_create_view(const History *history, const ViewEntry *entries, Arena *arena);

// The trials at the target values, and optionally all others as sources. It is `history` itself if
// no variable has a role, or if memory ran out.
const History *history_get_target_view(const History *history, bool has_sources, Arena *arena);

// The trial of which one of a view's is a copy. nullptr gives nullptr.
static inline const gasurr_trial *history_get_original(const History *view,
                                                       const gasurr_trial *trial) {
    return trial && view->originals ? &view->originals[trial->id]->public_view : trial;
}
