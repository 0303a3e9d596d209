#include "optimizer/level_restart.h"

#include "space/roles.h"

// A search has stagnated once STALL_OFFSET trials more than it has features have improved by less
// than this fraction of the best result's lead over the first ones.
constexpr double STALL_FRACTION = 0.01;
constexpr size_t STALL_OFFSET = 4;

// A restart has returned to the best basin within this root mean square distance.
constexpr double BASIN_RADIUS = 0.12;

constexpr double MAX_RESTART_COUNT = 6;

typedef struct {
    double count;
    double first_id; // of the current restart's trials; 0 without one
} RestartState;

static bool has_stagnated(const History *view) {
    double best = -INFINITY, baseline = 0;
    size_t count = 0, stall_count = 0, design_size = view->encoding.feature_count + 2;
    for (size_t id = 0; id < view->trial_count; id++) {
        if (trial_is_eligible(view->trials[id])) {
            double fitness = trial_get_fitness(view->trials[id]);
            baseline += ++count <= design_size ? (fitness - baseline) / (double)count : 0;
            bool improves =
                count <= design_size || fitness - best > STALL_FRACTION * (best - baseline);
            stall_count = improves ? 0 : stall_count + 1;
            best = improves ? fmax(best, fitness) : best;
        }
    }
    return stall_count >= view->encoding.feature_count + STALL_OFFSET;
}

static bool is_in_best_basin(const History *whole, const Trial *trial, Arena *arena) {
    const FeatureEncoding *encoding = &whole->encoding;
    double *row = NEW(arena, double, encoding->feature_count);
    if (!row || !trial || !whole->best) {
        return false;
    }
    encoding_encode_points(encoding, whole->space, 1, trial->public_view.x, row);
    return encoding_compute_distance2(encoding, row, whole->best->features) <
           square(BASIN_RADIUS) * (double)encoding->feature_count;
}

// A restart that leads goes on until it has converged.
static bool has_ended(const History *restart, const History *whole, double first_id, Arena *arena) {
    return has_stagnated(restart) ||
           (is_in_best_basin(whole, restart->best, arena) &&
            (double)history_get_original(whole, &whole->best->public_view)->id < first_id);
}

static const History *create_view(const History *history, ViewEntry *entries, size_t level,
                                  double first_id, Arena *arena) {
    for (size_t id = 0; id < history->trial_count; id++) {
        bool is_own = entries[id].use == VIEW_TRIAL && (double)id >= first_id &&
                      roles_find_level(history->space, history->trials[id]->public_view.x) == level;
        entries[id].use = is_own ? VIEW_TRIAL : VIEW_OMITTED;
    }
    return history_create_view(history, entries, arena);
}

gasurr_status level_restart_apply(SearchContext *search, const History *history, ViewEntry *entries,
                                  size_t level, bool *is_restart, gasurr_error *error) {
    const History *whole = search->history, *view = nullptr;
    RestartState *state =
        STATE_GET(state_get_child(search->state, "level_restart", 0), RestartState, 0);
    gasurr_settings *settings = COPY(search->arena, search->settings, 1);
    if (!state || !settings) {
        return error_no_memory(error);
    }
    // A better basin is first evaluated at the target.
    bool is_due = is_in_best_basin(whole, history->best, search->arena) &&
                  whole->outputs->objective_count == 1 && !space_has_candidates(whole->space) &&
                  encoding_count_continuous(&whole->encoding) > 0 && has_stagnated(whole);
    if (state->first_id > 0) {
        view = create_view(history, entries, level, state->first_id, search->arena);
        view = view && !has_ended(view, whole, state->first_id, search->arena) ? view : nullptr;
    }
    if (is_due && !view && state->count < MAX_RESTART_COUNT) {
        *state = (RestartState){state->count + 1, (double)history->trial_count};
        view = create_view(history, entries, level, state->first_id, search->arena);
    }
    *is_restart = view;
    if (view) {
        Random random = random_create_stream(~settings->seed, (uint64_t)state->count);
        settings->seed = random_bits(&random);
        search->settings = settings;
        search->history = view;
        search->state = state_get_child(search->state, "restart_view", (size_t)state->count);
    } else {
        state->first_id = 0;
    }
    return arena_check(search->arena, error);
}
