#include "history/history.h"

#include "history/formulas.h"
#include "space/roles.h"

#include <math.h>
#include <string.h>

gasurr_status history_init(History *history, const Space *space, const Outputs *outputs,
                           Arena *arena, gasurr_error *error) {
    *history = (History){
        .arena = arena,
        .space = space,
        .outputs = outputs,
        .points = {.arena = arena, .dimension = space->variable_count},
        .archive = {.outputs = outputs},
        .extents = NEW(arena, ValueExtent, outputs->count),
    };
    TRY(arena_check(arena, error));
    return encoding_init(&history->encoding, space, arena, error);
}

static size_t *get_state_counter(History *history, gasurr_state state) {
    if (state == GASURR_TRIAL_PENDING) {
        return &history->pending_count;
    }
    return state == GASURR_TRIAL_DONE ? &history->done_count : &history->failed_count;
}

static void encode_trial(History *history, Trial *trial) {
    const double *x = trial->public_view.x;
    size_t *counter = trial->is_partial ? &history->partial_count
                                        : get_state_counter(history, trial->public_view.state);
    encoding_encode_points(&history->encoding, history->space, 1, x, trial->features);
    *counter -= trial->is_encodable;
    trial->is_encodable = encoding_can_encode_point(&history->encoding, history->space, x);
    *counter += trial->is_encodable;
}

gasurr_status history_add_pending(History *history, const double *x, const Trial **trial,
                                  gasurr_error *error) {
    Arena *arena = history->arena;
    ParetoFront *front = &history->front;
    EliteArchive *archive = &history->archive;
    Trial *added = NEW(arena, Trial, 1);
    const double *copy = COPY(arena, x, history->space->variable_count);
    double *features = NEW(arena, double, history->encoding.max_feature_count);
    double *outputs = NEW(arena, double, history->outputs->value_count);
    if (!added || !copy || !features || !outputs ||
        !RESERVE(arena, history->trials, history->trial_capacity, history->trial_count + 1) ||
        !RESERVE(arena, front->trials, front->trial_capacity, history->trial_count + 1) ||
        !RESERVE(arena, front->objectives, front->objective_capacity, history->trial_count + 1) ||
        !RESERVE(arena, archive->trials.items, archive->capacity, history->trial_count + 1) ||
        !point_set_add(&history->points, copy)) {
        return error_no_memory(error);
    }
    for (size_t i = 0; i < history->outputs->value_count; i++) {
        outputs[i] = NAN;
    }
    outputs_compute_formulas(history->outputs, copy, outputs);
    *added = (Trial){
        .public_view = {.id = history->trial_count, .x = copy, .outputs = outputs},
        .outputs = outputs,
        .curves = &outputs[history->outputs->count],
        .features = features,
        .point_index = point_set_find(&history->points, copy),
        .is_within_space =
            roles_is_target(history->space, copy) && space_admits_observation(history->space, copy),
    };
    history->other_task_count += !roles_is_target_task(history->space, copy);
    *trial = history->trials[history->trial_count++] = added;
    bool has_changed = encoding_add_point(&history->encoding, history->space, copy);
    for (size_t id = has_changed ? 0 : added->public_view.id; id < history->trial_count; id++) {
        encode_trial(history, history->trials[id]);
    }
    return GASURR_OK;
}

// Whether the trial sorts before a member of the front. A tie goes to the earlier trial, so the
// order of telling does not matter.
static bool precedes_member(const Trial *trial, const ParetoFront *front, size_t member) {
    int order = pareto_compare_lexicographic(&trial->objectives, &front->objectives[member]);
    return order < 0 || (order == 0 && trial->public_view.id < front->trials[member]->id);
}

// Inserts the trial at `index`, and removes the later members that it dominates.
static void insert_into_front(ParetoFront *front, size_t index, const Trial *trial) {
    size_t end = index;
    for (size_t i = index; i < front->count; i++) {
        if (!pareto_dominates(&trial->objectives, &front->objectives[i])) {
            front->trials[end] = front->trials[i];
            front->objectives[end++] = front->objectives[i];
        }
    }
    for (size_t i = end; i > index; i--) {
        front->trials[i] = front->trials[i - 1];
        front->objectives[i] = front->objectives[i - 1];
    }
    front->trials[index] = &trial->public_view;
    front->objectives[index] = trial->objectives;
    front->count = end + 1;
}

static size_t find_insertion_index(const ParetoFront *front, const Trial *trial) {
    size_t low = 0;
    for (size_t high = front->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (precedes_member(trial, front, middle)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

// Whether a trial that joins the front without displacing any leaves the best as it is.
static bool preserves_compromise(const History *history, const Trial *trial) {
    const ObjectiveBounds *bounds = &history->front.bounds;
    ObjectiveVector score = pareto_compute_chebyshev_score(bounds, &trial->objectives);
    ObjectiveVector best = pareto_compute_chebyshev_score(bounds, &history->best->objectives);
    return pareto_weakly_dominates(&bounds->ideal, &trial->objectives) &&
           pareto_weakly_dominates(&trial->objectives, &bounds->nadir) &&
           pareto_compare_lexicographic(&best, &score) < 0;
}

static void update_pareto_front(History *history, Trial *trial) {
    ParetoFront *front = &history->front;
    size_t index = find_insertion_index(front, trial);
    bool is_tied = false;
    for (size_t i = 0; i < index; i++) {
        if (pareto_weakly_dominates(&front->objectives[i], &trial->objectives)) {
            is_tied = pareto_weakly_dominates(&trial->objectives, &front->objectives[i]);
            if (!is_tied) {
                return;
            }
        }
    }
    size_t previous_count = front->count;
    insert_into_front(front, index, trial);
    front->count = history->outputs->objective_count > 1 ? front->count : 1;
    trial->public_view.improved = !is_tied;
    if (!history->best || front->count <= previous_count || !preserves_compromise(history, trial)) {
        front->bounds = pareto_compute_bounds(front->count, front->objectives);
        size_t best = pareto_find_compromise(front->count, front->objectives);
        history->best = history->trials[front->trials[best]->id];
    }
}

// A change of units changes every margin, and so possibly the best trial.
static void update_margins(History *history, Trial *added) {
    const Outputs *outputs = history->outputs;
    bool has_changed = margin_update_extents(outputs, history->extents, added->outputs);
    added->objectives.values[0] = margin_compute(outputs, history->extents, added->outputs);
    if (!has_changed) {
        return;
    }
    history->front.count = 0;
    for (size_t id = 0; id < history->trial_count; id++) {
        Trial *trial = history->trials[id];
        if (trial->public_view.state == GASURR_TRIAL_DONE && trial != added) {
            bool had_improved = trial->public_view.improved;
            trial->objectives.values[0] = margin_compute(outputs, history->extents, trial->outputs);
            if (trial_is_eligible(trial)) {
                update_pareto_front(history, trial);
            }
            trial->public_view.improved = had_improved;
        }
    }
}

void history_set_values(History *history, size_t id, const double *outputs) {
    Trial *trial = history->trials[id];
    for (size_t i = 0; i < history->outputs->count; i++) {
        trial->outputs[i] = outputs && isfinite(outputs[i]) ? outputs[i] : NAN;
    }
    outputs_compute_formulas(history->outputs, trial->public_view.x, trial->outputs);
    history->has_incomplete_result |=
        outputs_count_required_values(history->outputs, trial->outputs) > 0;
}

void history_finish_partial_trial(History *history, size_t id) {
    Trial *trial = history->trials[id];
    trial->public_view.state = GASURR_TRIAL_FAILED;
    trial->is_partial = true;
    history->pending_count -= trial->is_encodable;
    history->partial_count += trial->is_encodable;
}

void history_finish_trial(History *history, size_t id, const double *outputs) {
    Trial *trial = history->trials[id];
    if (outputs) {
        memmove(trial->outputs, outputs, history->outputs->count * sizeof *outputs);
        outputs = trial->outputs;
        outputs_compute_formulas(history->outputs, trial->public_view.x, trial->outputs);
    }
    bool is_complete = outputs && outputs_find_missing(history->outputs, outputs) == SIZE_MAX;
    size_t undefined = is_complete ? outputs_find_undefined(history->outputs, outputs) : SIZE_MAX;
    if (outputs && (!is_complete || undefined != SIZE_MAX)) {
        history_set_values(history, id, outputs);
    }
    // The model of a formula knows where it is undefined. For any other, that counts as a failure.
    if (undefined != SIZE_MAX && output_has_goal_or_limit(&history->outputs->items[undefined])) {
        history_finish_partial_trial(history, id);
        return;
    }
    history->pending_count -= trial->is_encodable;
    if (!is_complete || undefined != SIZE_MAX) {
        trial->public_view.state = GASURR_TRIAL_FAILED;
        history->failed_count += trial->is_encodable;
        return;
    }

    trial->public_view.state = GASURR_TRIAL_DONE;
    trial->public_view.feasible = outputs_are_feasible(history->outputs, outputs);
    trial->objectives = outputs_compute_objectives(history->outputs, outputs);
    if (history->outputs->objective_count == 0 &&
        roles_is_target(history->space, trial->public_view.x)) {
        update_margins(history, trial);
    }
    if (trial_is_eligible(trial)) {
        update_pareto_front(history, trial);
    }
    history->done_count += trial->is_encodable;
    elite_archive_add_trial(&history->archive, trial);
}

// Going backwards finds the pending ones without scanning the whole study.
Trials history_select_trials(const History *history, gasurr_state state, Arena *arena) {
    size_t remaining_count = *get_state_counter((History *)history, state);
    Trials selected = {remaining_count, NEW(arena, const Trial *, remaining_count)};
    for (size_t id = history->trial_count; selected.items && remaining_count > 0;) {
        const Trial *trial = history->trials[--id];
        if (trial->public_view.state == state && trial->is_encodable && !trial->is_partial) {
            selected.items[--remaining_count] = trial;
        }
    }
    return selected;
}

Trials history_select_observed(const History *history, size_t output, Arena *arena) {
    Trials selected = {0, NEW(arena, const Trial *, history->trial_count)};
    for (size_t id = 0; selected.items && id < history->trial_count; id++) {
        const Trial *trial = history->trials[id];
        if (trial->is_encodable && isfinite(trial->outputs[output])) {
            selected.items[selected.count++] = trial;
        }
    }
    return selected;
}
