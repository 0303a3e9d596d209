#include "proposer/design.h"

#include "acquisition/feasibility.h"
#include "proposer/tuning.h"
#include "space/enumeration.h"

#include <math.h>
#include <string.h>

// After this many duplicates in a row, the space is nearly exhausted.
constexpr size_t MAX_CONSECUTIVE_DUPLICATES = 2000;

// What may then be spent on enumerating it, in terms evaluated: a few seconds.
constexpr double MAX_ENUMERATION_OPERATIONS = 4e8;

// Maximin points keep away from this many of the latest trials, and of the proposed points.
constexpr size_t MAX_NEIGHBOR_COUNT = 1000;

typedef struct {
    ProposalContext *context;
    size_t total;
    double *x;
} UnvisitedSearch;

static bool add_if_unvisited(void *user, const double *x) {
    UnvisitedSearch *search = user;
    ProposalContext *context = search->context;
    if (point_set_find(&context->search.history->points, x) != SIZE_MAX) {
        return true;
    }
    memcpy(search->x, x, context->proposed.dimension * sizeof *x);
    return proposal_add_point(context, search->x, nullptr) == GASURR_OK &&
           context->proposed.count < search->total;
}

gasurr_status design_add_random_points(ProposalContext *context, size_t total,
                                       gasurr_error *error) {
    SearchContext *search = &context->search;
    double *x = NEW(search->arena, double, context->proposed.dimension);
    TRY(arena_check(search->arena, error));
    for (size_t duplicate_count = 0;
         duplicate_count < MAX_CONSECUTIVE_DUPLICATES && context->proposed.count < total;) {
        size_t previous_count = context->proposed.count;
        space_sample(search->history->space, &search->random, x);
        // Moving a tried candidate to the nearest new one would bias the sample.
        if (!space_has_candidates(search->history->space) || proposal_is_admissible(context, x)) {
            TRY(proposal_add_point(context, x, error));
        }
        duplicate_count = context->proposed.count > previous_count ? 0 : duplicate_count + 1;
        if (duplicate_count == MAX_CONSECUTIVE_DUPLICATES && context->separation.fraction > 0 &&
            context->proposed.count < context->requested_count) {
            separation_relax(&context->separation);
            duplicate_count = 0;
        }
    }
    if (context->proposed.count < total && context->separation.fraction == 0) {
        Enumeration enumeration = {.space = search->history->space,
                                   .visit = add_if_unvisited,
                                   .user = &(UnvisitedSearch){context, total, x},
                                   .max_operations = MAX_ENUMERATION_OPERATIONS};
        TRY(enumeration_run(&enumeration, error));
        context->is_exhausted = enumeration.is_complete;
    }
    return arena_check(search->arena, error);
}

// `rows` has capacity for two.
static double compute_min_distance2(const ProposalContext *context, const double *x, double *rows) {
    const History *history = context->search.history;
    const FeatureEncoding *encoding = &history->encoding;
    double *other = &rows[encoding->feature_count];
    encoding_encode_points(encoding, history->space, 1, x, rows);
    double nearest = INFINITY;
    for (size_t i = 1; i <= min_size(history->trial_count, MAX_NEIGHBOR_COUNT); i++) {
        const Trial *trial = history->trials[history->trial_count - i];
        nearest = fmin(nearest, encoding_compute_distance2(encoding, rows, trial->features));
    }
    for (size_t i = 0; i < min_size(context->proposed.count, MAX_NEIGHBOR_COUNT); i++) {
        encoding_encode_points(encoding, history->space, 1, point_set_get(&context->proposed, i),
                               other);
        nearest = fmin(nearest, encoding_compute_distance2(encoding, rows, other));
    }
    return nearest;
}

// Regions where trials fail stay empty, and so would attract every maximin point.
static double predict_log_success(const ProposalContext *context, const double *row) {
    double value = 0;
    if (context->acquisition && context->search.history->failed_count > 0) {
        feasibility_compute_log_probability(&context->acquisition->models, 1, row, &value, nullptr);
    }
    return value;
}

gasurr_status design_add_maximin_points(ProposalContext *context, size_t total,
                                        gasurr_error *error) {
    SearchContext *search = &context->search;
    const Space *space = search->history->space;
    double *x = NEW(search->arena, double, space->variable_count);
    double *best = NEW(search->arena, double, space->variable_count);
    double *rows = NEW(search->arena, double, 2 * search->history->encoding.feature_count);
    TRY(arena_check(search->arena, error));
    for (size_t i = context->proposed.count; i < total; i++) {
        double max_score = -INFINITY;
        for (size_t j = 0; j < TUNING.design.maximin_candidate_count; j++) {
            space_sample(space, &search->random, x);
            double score = log(compute_min_distance2(context, x, rows));
            score += predict_log_success(context, rows);
            if (score > max_score && !separation_find_conflict(&context->separation, x)) {
                max_score = score;
                memcpy(best, x, space->variable_count * sizeof *x);
            }
        }
        TRY(max_score > -INFINITY ? proposal_add_point(context, best, error) : GASURR_OK);
    }
    return GASURR_OK;
}

static gasurr_status propose(ProposalContext *context, State, gasurr_error *error) {
    return design_add_maximin_points(context, context->requested_count, error);
}

// For when the results are too few or all equal.
const ProposerType MAXIMIN_PROPOSER = {
    .name = "maximin", .is_generational = true, .propose = propose};
