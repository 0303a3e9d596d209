#include "study/hypervolume_metric.h"

#include "base/number.h"
#include "history/hypervolume.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

// The reference point lies this fraction of the front's range beyond the nadir, so that the extreme
// points contribute.
constexpr double REFERENCE_MARGIN = 0.1;

static ObjectiveVector get_constraint_reference(const Outputs *outputs) {
    ObjectiveVector reference = {};
    for (size_t g = 0; g < outputs->objective_count; g++) {
        reference.values[g] = output_get_min_fitness(outputs_get_objective(outputs, g));
    }
    return reference;
}

double hypervolume_metric_score_front(size_t count, const gasurr_trial *const *front,
                                      const Outputs *outputs) {
    if (outputs->objective_count == 1) {
        return count ? output_compute_score(outputs_get_objective(outputs, 0),
                                            front[0]->outputs[outputs->first_objective])
                     : NAN;
    }
    SCRATCH(scratch);
    BoxDecomposition boxes;
    gasurr_status status = box_decomposition_init(
        &boxes, outputs->objective_count, get_constraint_reference(outputs), &scratch, nullptr);
    for (size_t i = 0; i < count && status == GASURR_OK; i++) {
        status = box_decomposition_add_point(
            &boxes, outputs_compute_objectives(outputs, front[i]->outputs), nullptr);
    }
    return count && status == GASURR_OK ? boxes.hypervolume : NAN;
}

// One run's reference point; NaN without a result. In an objective where the front has zero range,
// the worst result replaces the nadir.
static ObjectiveVector compute_run_reference(const ObjectiveVector *results, size_t budget,
                                             ObjectiveVector *buffer) {
    size_t count = 0;
    for (size_t n = 0; n < budget; n++) {
        buffer[count] = results[n];
        count += !isnan(results[n].values[0]);
    }
    if (count == 0) {
        return results[0];
    }
    ObjectiveBounds all = pareto_compute_bounds(count, buffer);
    ObjectiveBounds front =
        pareto_compute_bounds(pareto_filter_nondominated(count, buffer), buffer);
    ObjectiveVector reference;
    for (size_t g = 0; g < GASURR_MOST_GOALS; g++) {
        double best = front.ideal.values[g];
        double worst = front.nadir.values[g] < best ? front.nadir.values[g] : all.nadir.values[g];
        reference.values[g] =
            worst - (worst < best ? REFERENCE_MARGIN * (best - worst) : fmax(1, fabs(best)));
    }
    return reference;
}

// Replaces each infinite coordinate by the median over the runs that have a result.
static gasurr_status complete_reference(const Curves *curves, ObjectiveVector *reference,
                                        gasurr_error *error) {
    SCRATCH(scratch);
    ObjectiveVector *buffer = NEW(&scratch, ObjectiveVector, curves->budget);
    ObjectiveVector *run_references = NEW(&scratch, ObjectiveVector, curves->repeats);
    double *values = NEW(&scratch, double, curves->repeats);
    TRY(arena_check(&scratch, error));
    size_t count = 0;
    for (size_t r = 0; r < curves->repeats; r++) {
        run_references[count] =
            compute_run_reference(&curves->results[r * curves->budget], curves->budget, buffer);
        count += !isnan(run_references[count].values[0]);
    }
    for (size_t g = 0; g < GASURR_MOST_GOALS && count > 0; g++) {
        for (size_t r = 0; r < count; r++) {
            values[r] = run_references[r].values[g];
        }
        if (isinf(reference->values[g])) {
            reference->values[g] = gsl_stats_median(values, 1, count);
        }
    }
    return GASURR_OK;
}

static gasurr_status fill_run_curve(const Curves *curves, size_t repeat, size_t objective_count,
                                    ObjectiveVector reference, gasurr_error *error) {
    SCRATCH(scratch);
    BoxDecomposition boxes;
    TRY(box_decomposition_init(&boxes, objective_count, reference, &scratch, error));
    double hypervolume = NAN;
    for (size_t n = repeat * curves->budget; n < (repeat + 1) * curves->budget; n++) {
        if (!isnan(curves->results[n].values[0])) {
            TRY(box_decomposition_add_point(&boxes, curves->results[n], error));
            hypervolume = boxes.hypervolume;
        }
        curves->values[n] = hypervolume;
    }
    return GASURR_OK;
}

gasurr_status hypervolume_metric_fill_curves(const Curves *curves, size_t count,
                                             const Outputs *outputs, double *reference,
                                             gasurr_error *error) {
    ObjectiveVector point = get_constraint_reference(outputs);
    for (size_t i = 0; i < count; i++) { // the later ones matter only if the baseline has no result
        TRY(curves[i].results ? complete_reference(&curves[i], &point, error) : GASURR_OK);
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t r = 0; curves[i].results && r < curves[i].repeats; r++) {
            TRY(fill_run_curve(&curves[i], r, outputs->objective_count, point, error));
        }
    }
    for (size_t g = 0; g < outputs->objective_count; g++) {
        reference[g] = output_get_sign(outputs_get_objective(outputs, g)) * point.values[g];
    }
    return GASURR_OK;
}
