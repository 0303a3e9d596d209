#include "analysis/importance.h"

#include "analysis/perturbation.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t SAMPLES_PER_TRAINING_POINT = 16; // divided among the variables
constexpr size_t MIN_SAMPLE_COUNT = 128;
constexpr size_t MAX_SAMPLE_COUNT = 2048;

typedef struct {
    const Space *space;
    const Predictor *predictor;
    size_t count;
    double *points, *mean;
    double scale; // the largest absolute mean; dividing by it keeps squares finite
} BaseSample;

// The value in the next point where `variable` is active, or NaN.
static double find_other_value(const BaseSample *base, size_t index, size_t variable) {
    const Space *space = base->space;
    double value = NAN;
    for (size_t i = 1; i < base->count && isnan(value); i++) {
        value = base->points[(index + i) % base->count * space->variable_count + variable];
    }
    return value;
}

static gasurr_status estimate_total_effect(const BaseSample *base, size_t variable, double *effect,
                                           gasurr_error *error) {
    SCRATCH(scratch);
    const Space *space = base->space;
    double *points = COPY(&scratch, base->points, base->count * space->variable_count);
    double *mean = NEW(&scratch, double, base->count);
    bool *is_valid = NEW(&scratch, bool, base->count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < base->count; i++) {
        double *x = &points[i * space->variable_count];
        double value = isnan(x[variable]) ? NAN : find_other_value(base, i, variable);
        is_valid[i] =
            isnan(value) || perturbation_apply(space, 1, &(Perturbation){variable, value}, x);
    }
    TRY(base->predictor->predict(base->predictor->model, base->count, points, SD_POSTERIOR, mean,
                                 nullptr, error));
    double sum = 0, valid_count = 0;
    for (size_t i = 0; i < base->count; i++) {
        if (is_valid[i] && !isnan(mean[i] + base->mean[i])) { // a formula may be undefined
            sum += square(mean[i] / base->scale - base->mean[i] / base->scale);
            valid_count++;
        }
    }
    *effect = valid_count > 0 ? sum / valid_count : 0;
    return GASURR_OK;
}

static int compare_importances(const void *left, const void *right) {
    const Importance *a = left, *b = right;
    int order = compare_numbers(&b->fraction, &a->fraction);
    return order ? order : (a->variable > b->variable) - (a->variable < b->variable);
}

gasurr_status importance_compute(Importances *importances, const Space *space,
                                 const Predictor *predictor, size_t training_count, Arena *arena,
                                 gasurr_error *error) {
    SCRATCH(scratch);
    size_t count = SAMPLES_PER_TRAINING_POINT * training_count / space->variable_count;
    count = min_size(max_size(MIN_SAMPLE_COUNT, count), MAX_SAMPLE_COUNT);
    BaseSample base = {space,
                       predictor,
                       count,
                       NEW(&scratch, double, (count * space->variable_count)),
                       NEW(&scratch, double, count),
                       .scale = DBL_MIN};
    *importances = (Importances){.items = NEW(arena, Importance, space->variable_count)};
    TRY(arena_check(&scratch, error));
    TRY(arena_check(arena, error));
    Random random = random_create_stream(0, 0);
    for (size_t i = 0; i < count; i++) {
        space_sample(space, &random, &base.points[i * space->variable_count]);
    }
    TRY(predictor->predict(predictor->model, count, base.points, SD_POSTERIOR, base.mean, nullptr,
                           error));
    for (size_t i = 0; i < count; i++) {
        base.scale = fmax(base.scale, fabs(base.mean[i]));
    }
    double total = 0;
    for (size_t v = 0; v < space->variable_count; v++) {
        if (space->domains[v].level_count != 1) {
            Importance *importance = &importances->items[importances->count++];
            importance->variable = v;
            TRY(estimate_total_effect(&base, v, &importance->fraction, error));
            total += importance->fraction;
        }
    }
    for (size_t i = 0; i < importances->count && total > 0; i++) {
        importances->items[i].fraction /= total;
    }
    qsort(importances->items, importances->count, sizeof(Importance), compare_importances);
    return GASURR_OK;
}
