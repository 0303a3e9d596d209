#include "analysis/slice.h"

#include "analysis/profile.h"

#include <gsl/gsl_sort_double.h>
#include <string.h>

constexpr size_t SLICE_POINT_COUNT = 41;
constexpr size_t COARSE_SLICE_POINT_COUNT = 15;
constexpr size_t CONTOUR_COLUMN_COUNT = 36;
constexpr size_t CONTOUR_ROW_COUNT = 22;
constexpr size_t MAX_SLICE_CATEGORIES = 16;

// A numeric variable with at most this many levels, or an ordinal with 3 times as many, is shown as
// a categorical.
constexpr size_t MAX_CATEGORICAL_LEVELS = 5;

gasurr_status slice_grid_init(SliceGrid *grid, const Space *space, size_t variable,
                              size_t max_count, Arena *arena, gasurr_error *error) {
    const Variable *domain = &space->variables[variable];
    size_t levels = domain->level_count;
    bool is_categorical = domain->labels || (levels && levels <= MAX_CATEGORICAL_LEVELS) ||
                          (domain->values && levels <= 3 * MAX_CATEGORICAL_LEVELS);
    size_t count = is_categorical || (levels && levels < max_count) ? levels : max_count;
    *grid = (SliceGrid){variable, count, is_categorical, NEW(arena, double, count),
                        NEW(arena, double, count)};
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < count; i++) {
        grid->values[i] = count == levels
                              ? variable_get_level_value(domain, i)
                              : variable_from_unit(domain, (double)i / (double)(count - 1));
        grid->positions[i] = is_categorical ? (double)i : grid->values[i];
    }
    return GASURR_OK;
}

double slice_grid_find_position(const SliceGrid *grid, double value) {
    for (size_t i = 0; grid->is_categorical && i < grid->count; i++) {
        if (grid->values[i] == value) {
            return (double)i;
        }
    }
    return grid->is_categorical ? NAN : value;
}

// Writes the points of grid `x` and, unless it is nullptr, grid `y`.
static void build_points(const Space *space, const double *anchor, const SliceGrid *x,
                         const SliceGrid *y, double *points, bool *is_valid) {
    for (size_t i = 0; i < x->count * (y ? y->count : 1); i++) {
        Perturbation changes[2] = {{x->variable, x->values[i % x->count]}};
        if (y) {
            changes[1] = (Perturbation){y->variable, y->values[i / x->count]};
        }
        double *point = memcpy(&points[i * space->variable_count], anchor,
                               space->variable_count * sizeof *point);
        is_valid[i] = perturbation_apply(space, y ? 2 : 1, changes, point);
    }
}

static gasurr_status keep_best_categories(Slice *slice, const Observations *observations,
                                          gasurr_error *error) {
    SCRATCH(scratch);
    double *losses = NEW(&scratch, double, slice->grid.count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < slice->grid.count; i++) {
        losses[i] =
            isnan(slice->mean[i])
                ? INFINITY
                : -observations->sign * output_compute_score(observations->output, slice->mean[i]);
    }
    size_t kept[MAX_SLICE_CATEGORIES];
    gsl_sort_smallest_index(kept, MAX_SLICE_CATEGORIES, losses, 1, slice->grid.count);
    double *arrays[] = {slice->grid.values, slice->mean, slice->low, slice->high};
    for (size_t a = 0; a < COUNT_OF(arrays); a++) {
        double selected[MAX_SLICE_CATEGORIES];
        for (size_t i = 0; i < MAX_SLICE_CATEGORIES; i++) {
            selected[i] = arrays[a][kept[i]];
        }
        memcpy(arrays[a], selected, sizeof selected);
    }
    slice->grid.count = MAX_SLICE_CATEGORIES;
    return GASURR_OK;
}

// One call predicts all the slices, since each call has a fixed cost. Their grids are set.
static gasurr_status predict_slices(Slice *slices, size_t slice_count,
                                    const Observations *observations, const Predictor *predictor,
                                    Arena *arena, gasurr_error *error) {
    const Space *space = observations->space;
    size_t count = 0;
    for (size_t s = 0; s < slice_count; s++) {
        count += slices[s].grid.count;
    }
    if (count == 0) {
        return GASURR_OK;
    }
    SCRATCH(scratch);
    double *points = NEW(&scratch, double, (count * space->variable_count)),
           *sd = NEW(&scratch, double, count);
    bool *is_valid = NEW(&scratch, bool, count);
    TRY(arena_check(&scratch, error));
    double *mean = NEW(arena, double, count), *low = NEW(arena, double, count),
           *high = NEW(arena, double, count);
    TRY(arena_check(arena, error));
    for (size_t s = 0, first = 0; s < slice_count; first += slices[s++].grid.count) {
        if (slices[s].grid.count) {
            build_points(space, observations_get_point(observations, slices[s].anchor_index),
                         &slices[s].grid, nullptr, &points[first * space->variable_count],
                         &is_valid[first]);
            slices[s].mean = &mean[first];
            slices[s].low = &low[first];
            slices[s].high = &high[first];
        }
    }
    TRY(predictor->predict(predictor->model, count, points, SD_POSTERIOR, mean, sd, error));
    for (size_t i = 0; i < count; i++) {
        gasurr_estimate estimate = predictor_make_estimate(predictor, mean[i], sd[i]);
        low[i] = is_valid[i] ? estimate.lower : NAN;
        high[i] = is_valid[i] ? estimate.upper : NAN;
        mean[i] = is_valid[i] ? estimate.mean : NAN;
    }
    for (Slice *slice = slices; slice < slices + slice_count; slice++) {
        if (slice->grid.is_categorical && slice->grid.count > MAX_SLICE_CATEGORIES) {
            TRY(keep_best_categories(slice, observations, error));
        }
    }
    return GASURR_OK;
}

gasurr_status slice_compute(Slice *slice, const Observations *observations,
                            const Predictor *predictor, size_t variable, Arena *arena,
                            gasurr_error *error) {
    *slice = (Slice){.anchor_index = observations_find_anchor(observations, 1, &variable)};
    if (observations->space->variables[variable].item_count) { // no axis can show its values
        slice->anchor_index = SIZE_MAX;
    }
    if (slice->anchor_index == SIZE_MAX) {
        return GASURR_OK;
    }
    TRY(slice_grid_init(&slice->grid, observations->space, variable, SLICE_POINT_COUNT, arena,
                        error));
    return predict_slices(slice, 1, observations, predictor, arena, error);
}

// Replaces the inner grid point that is nearest to `value`.
static void include_value(SliceGrid *grid, double value) {
    if (grid->is_categorical || value <= grid->values[0] ||
        value >= grid->values[grid->count - 1]) {
        return;
    }
    size_t nearest = 1;
    for (size_t i = 2; i + 1 < grid->count; i++) {
        nearest = fabs(grid->values[i] - value) < fabs(grid->values[nearest] - value) ? i : nearest;
    }
    grid->values[nearest] = grid->positions[nearest] = value;
}

gasurr_status slice_compute_profile(Slice *slices, size_t count, const Observations *anchor,
                                    const Predictor *predictor, Arena *arena, gasurr_error *error) {
    const Space *space = anchor->space;
    for (size_t v = 0; v < count; v++) {
        slices[v] = (Slice){};
        if (!isnan(anchor->points[v]) && profile_is_adjustable(&space->variables[v])) {
            TRY(slice_grid_init(&slices[v].grid, space, v, COARSE_SLICE_POINT_COUNT, arena, error));
            include_value(&slices[v].grid, anchor->points[v]);
        }
    }
    return predict_slices(slices, count, anchor, predictor, arena, error);
}

gasurr_status slice_compute_contour(Contour *contour, const Observations *observations,
                                    const Predictor *predictor, const Slice *x, const Slice *y,
                                    Arena *arena, gasurr_error *error) {
    const Space *space = observations->space;
    size_t variables[] = {x->grid.variable, y->grid.variable};
    *contour =
        (Contour){observations_find_anchor(observations, 2, variables), .x = x->grid, .y = y->grid};
    if (contour->anchor_index == SIZE_MAX) {
        return GASURR_OK;
    }
    if (!x->grid.is_categorical) {
        TRY(slice_grid_init(&contour->x, space, variables[0], CONTOUR_COLUMN_COUNT, arena, error));
    }
    if (!y->grid.is_categorical) {
        TRY(slice_grid_init(&contour->y, space, variables[1], CONTOUR_ROW_COUNT, arena, error));
    }
    size_t count = contour->x.count * contour->y.count;
    contour->points = NEW(arena, double, (count * space->variable_count));
    contour->mean = NEW(arena, double, count);
    TRY(arena_check(arena, error));
    SCRATCH(scratch);
    bool *is_valid = NEW(&scratch, bool, count);
    TRY(arena_check(&scratch, error));
    build_points(space, observations_get_point(observations, contour->anchor_index), &contour->x,
                 &contour->y, contour->points, is_valid);
    TRY(predictor->predict(predictor->model, count, contour->points, SD_POSTERIOR, contour->mean,
                           nullptr, error));
    for (size_t i = 0; i < count; i++) {
        contour->mean[i] =
            is_valid[i] ? predictor_to_output_units(predictor, contour->mean[i]) : NAN;
    }
    return GASURR_OK;
}
