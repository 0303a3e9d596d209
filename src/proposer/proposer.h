// A proposer is one way to choose points. A strategy is a schedule of them.
#pragma once

#include "acquisition/context.h"
#include "space/separation.h"

typedef struct {
    size_t initial_size;    // of the initial design
    size_t generation_size; // optional: the initial design is proposed this many points at a time
    ModelSetOptions models;
} ScheduleParameters;

// One ask's proposals so far.
typedef struct {
    SearchContext search;
    ScheduleParameters parameters;
    size_t requested_count; // points beyond this many are queued for later asks
    PointSet proposed;
    Separation separation;   // from the proposed points and the pending trials
    bool is_exhausted;       // every valid point is known to be tried or proposed
    bool has_plugin_error;   // a strategy plugin has failed
    const char *fit_failure; // the error message, if a model failed and random points took over
    AcquisitionContext *acquisition; // set for proposers that use models
} ProposalContext;

typedef struct {
    const char *name;          // recorded in each trial that it proposes
    const OptionSpec *options; // optional
    bool uses_models;          // it is skipped while the models are uninformative
    bool is_generational;      // it runs at most once in an ask; else once for each point

    // Optional: false passes the turn to the next proposer in the schedule.
    bool (*is_due)(const ProposalContext *context);

    // Adds points with proposal_add_point(), the most urgent first. `state` is its own.
    gasurr_status (*propose)(ProposalContext *context, State state, gasurr_error *error);

    // Optional: called once for each of its trials that has finished, before the next proposal.
    gasurr_status (*observe)(const SearchContext *search, State state, const Trial *trial,
                             gasurr_error *error);
} ProposerType;

// Set `search` up to search_context_init(), which this calls.
[[nodiscard]] gasurr_status proposal_init(ProposalContext *context, gasurr_error *error);

// Whether `x` is valid, and neither tried nor proposed, and apart from the rest of its batch. In a
// simple space it must be repaired. `user` is the ProposalContext.
bool proposal_is_admissible(const void *user, const double *x);

// Repairs `x`, or moves it to the nearest admissible candidate, and proposes it if it is
// admissible. Every proposed point passes through here.
[[nodiscard]] gasurr_status proposal_add_point(ProposalContext *context, double *x,
                                               gasurr_error *error);

// The number of distinct points before the next one.
static inline size_t proposal_get_step(const ProposalContext *context) {
    return context->search.history->points.count + context->proposed.count;
}

// The points of the first `count` trials, contiguous. nullptr if memory ran out.
double *proposal_copy_points(ProposalContext *context, const Trial *const *trials, size_t count);
