#include "acquisition/incumbent.h"

#include "acquisition/reference_point.h"

#include <math.h>

// Where observations tie for best, the objective has probably saturated, such as a cost at 0. A
// model cannot know that, and would trade any loss in the other objectives to exceed it. So each
// tie multiplies the weight of exceeding it by TIE_DISCOUNT, down to MIN_TIE_WEIGHT.
constexpr double TIE_DISCOUNT = 0.1;
constexpr double MIN_TIE_WEIGHT = 1e-3;

// The derivative of the inverse transform at a latent value, by bisection over the targets' range.
static double differentiate_inverse(OutputTransform transform, double latent) {
    double target = -0.5;
    for (int exponent = 2; exponent < 32; exponent++) {
        target += ldexp(output_transform_apply(transform, target) < latent ? 1 : -1, -exponent);
    }
    return 1 / output_transform_differentiate(transform, target);
}

// The weights measure hypervolume in the objectives' own units, and not in latent ones.
static gasurr_status index_front(Incumbent *incumbent, gasurr_error *error) {
    arena_free(&incumbent->index_arena);
    TRY(ehvi_build_index(&incumbent->ehvi, &incumbent->index_arena, error));
    for (size_t k = 0; k < incumbent->models->objective_count; k++) {
        const ObjectiveModel *model = &incumbent->models->objectives[k];
        Breakpoints *breakpoints = &incumbent->ehvi.breakpoints[k];
        for (size_t i = 0; i + 1 < breakpoints->count && !model->transform.has_target; i++) {
            double upper = breakpoints->values[min_size(i + 1, breakpoints->count - 2)];
            breakpoints->weights[i] = differentiate_inverse(model->output.surrogate.transform,
                                                            (breakpoints->values[i] + upper) / 2);
        }
        if (breakpoints->count > 2) { // the last interval lies above the whole front
            breakpoints->weights[breakpoints->count - 2] *=
                fmax(pow(TIE_DISCOUNT, (double)model->tie_count), MIN_TIE_WEIGHT);
        }
    }
    return GASURR_OK;
}

static gasurr_status build_front(Incumbent *incumbent, size_t count, ObjectiveVector *vectors,
                                 Arena *arena, gasurr_error *error) {
    const ModelSet *models = incumbent->models;
    ObjectiveVector min_ranges = {};
    for (size_t k = 0; k < models->objective_count; k++) {
        min_ranges.values[k] = models->objectives[k].output.surrogate.scale;
        incumbent->ehvi.transforms[k] = models->objectives[k].transform;
    }
    ReferencePoint reference;
    TRY(reference_point_select(&reference, count, vectors, incumbent->use_global_nadir, &min_ranges,
                               error));
    incumbent->units = reference.units;
    for (size_t k = 0; k < GASURR_MOST_GOALS; k++) {
        reference.point.values[k] =
            fmax(reference.point.values[k], models->objectives[k].min_feasible);
    }
    BoxDecomposition *decomposition = &incumbent->ehvi.decomposition;
    TRY(box_decomposition_init(decomposition, models->objective_count, reference.point, arena,
                               error));
    count = pareto_filter_nondominated(count, vectors);
    for (size_t i = 0; i < count; i++) {
        TRY(box_decomposition_add_point(decomposition, vectors[i], error));
    }
    return index_front(incumbent, error);
}

gasurr_status incumbent_init(Incumbent *incumbent, Trials feasible, Arena *arena,
                             gasurr_error *error) {
    ModelSet *models = incumbent->models;
    ObjectiveVector *vectors = NEW(arena, ObjectiveVector, feasible.count + 1);
    TRY(arena_check(arena, error));
    incumbent->best_f = -INFINITY;
    incumbent->has_front =
        models->objective_count > 1 || models->objectives[0].transform.has_target;
    for (size_t i = 0; i < feasible.count; i++) {
        vectors[i] = model_set_predict_objectives(models, feasible.items[i]->features);
        incumbent->best_f = fmax(incumbent->best_f, vectors[i].values[0]);
    }
    return incumbent->has_front ? build_front(incumbent, feasible.count, vectors, arena, error)
                                : GASURR_OK;
}

void incumbent_free(Incumbent *incumbent) {
    arena_free(&incumbent->index_arena);
}

gasurr_status incumbent_add(Incumbent *incumbent, ObjectiveVector vector, gasurr_error *error) {
    if (incumbent->best_f == -INFINITY) {
        return GASURR_OK;
    }
    incumbent->best_f = fmax(incumbent->best_f, vector.values[0]);
    if (!incumbent->has_front) {
        return GASURR_OK;
    }
    TRY(box_decomposition_add_point(&incumbent->ehvi.decomposition, vector, error));
    return index_front(incumbent, error);
}

MultiAcquisitionValue incumbent_evaluate(Incumbent *incumbent, const MultiPosterior *posterior,
                                         const AnalyticAcquisition *acquisition) {
    if (incumbent->best_f == -INFINITY) {
        return (MultiAcquisitionValue){};
    }
    if (!incumbent->has_front) {
        AcquisitionValue scalar = analytic_acquisition_evaluate(
            acquisition, posterior->mean.values[0], posterior->sd.values[0], incumbent->best_f);
        return (MultiAcquisitionValue){scalar.value, {{scalar.d_mean}}, {{scalar.d_sd}}};
    }
    return acquisition->type->is_expected_improvement
               ? ehvi_evaluate_log(&incumbent->ehvi, posterior)
               : ehvi_evaluate_epsilon_indicator(&incumbent->ehvi, posterior, &incumbent->units,
                                                 acquisition);
}
