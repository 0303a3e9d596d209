#include "analysis/profile.h"

#include "space/candidates.h"

#include <string.h>

constexpr size_t BISECTION_COUNT = 30;

// Writes the perturbed copy of `start` to `x`, and says whether it is valid.
static bool try_change(const Space *space, const double *start, Perturbation change, double *x) {
    memcpy(x, start, space->variable_count * sizeof *x);
    return perturbation_apply(space, 1, &change, x);
}

static void move_to_boundary(const Space *space, const double *start, Perturbation change,
                             double *x) {
    const Variable *variable = &space->variables[change.variable];
    double valid_unit = variable_to_unit(variable, start[change.variable]);
    double invalid_unit = variable_to_unit(variable, change.value);
    Perturbation furthest = {change.variable, start[change.variable]};
    for (size_t i = 0; i < BISECTION_COUNT; i++) {
        double unit = (valid_unit + invalid_unit) / 2;
        change.value = variable_from_unit(variable, unit);
        if (try_change(space, start, change, x)) {
            valid_unit = unit;
            furthest = change;
        } else {
            invalid_unit = unit;
        }
    }
    if (!try_change(space, start, furthest, x)) {
        memcpy(x, start, space->variable_count * sizeof *x);
    }
}

static bool has_value(const void *user, const double *x) {
    const Perturbation *change = user;
    return x[change->variable] == change->value;
}

// Prefers a row that has the requested value. Returns the notice.
static const char *move_to_candidate(const Space *space, Perturbation change, double *x) {
    x[change.variable] = change.value;
    space_apply_conditions(space, x);
    if (candidates_find(space, x) != SIZE_MAX) {
        return nullptr;
    }
    if (!candidates_snap_point(space, (NearestQuery){1, has_value, &change}, x)) {
        candidates_snap_point(space, (NearestQuery){.count = 1}, x);
    }
    return "This is the nearest row of the candidate list";
}

gasurr_status profile_move_point(const Space *space, Perturbation change, double *x,
                                 const char **notice, Arena *arena, gasurr_error *error) {
    const Variable *variable = &space->variables[change.variable];
    const double *start = COPY(arena, x, space->variable_count);
    TRY(arena_check(arena, error));
    *notice = nullptr;
    if (isnan(start[change.variable]) || !profile_is_adjustable(variable)) {
        return error_invalid(error, "the variable \"%s\" is inactive, or cannot be moved",
                             variable->name);
    }
    change.value = variable_snap(variable, change.value);
    if (space_has_candidates(space)) {
        *notice = move_to_candidate(space, change, x);
        return GASURR_OK;
    }
    if (try_change(space, start, change, x)) {
        return GASURR_OK;
    }
    gasurr_error cause = {.message = "its mixture allows no such value"};
    (void)space_check_point(space, x, &cause);
    const char *outcome = "stopped at a constraint";
    if (!variable->labels) {
        move_to_boundary(space, start, change, x);
    } else if (space_repair(space, x) && x[change.variable] == change.value) {
        outcome = "changed, and other variables with it";
    } else {
        memcpy(x, start, space->variable_count * sizeof *x);
        outcome = "is unchanged";
    }
    *notice = arena_format(arena, "%s %s: %s", variable->name, outcome, cause.message);
    return arena_check(arena, error);
}

gasurr_status profile_compute_feasibility(const PredictiveOutput *output, const double *x,
                                          double *probability, gasurr_error *error) {
    const Predictor *predictor = &output->predictor;
    *probability = NAN;
    if (predictor->model) {
        PointPosterior posterior;
        TRY(predictive_model_compute_posteriors(predictor, 1, x, &posterior, error));
        *probability = point_posterior_compute_feasibility(
            posterior, predictive_model_get_noise_probability(predictor), predictor,
            output->spec.output);
    }
    return GASURR_OK;
}
