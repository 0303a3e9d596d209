#include "acquisition/ehvi.h"

#include "numeric/normal.h"

#include <math.h>
#include <stdlib.h>

// A normal's tail underflows, which would leave the optimiser no gradient. So a heavy tail of this
// weight is added, which dominates from about 11 standard deviations.
constexpr double HEAVY_TAIL_WEIGHT = 1e-30;
constexpr double MAX_NORMAL_Z = 13;

// Below this many standard deviations, a second difference about the target cancels.
constexpr double MIN_DIFFERENCE_WIDTH = 1e-3;

constexpr double MIN_EHVI = 1e-290;

struct BoxIndices {
    uint32_t low[GASURR_MOST_GOALS], high[GASURR_MOST_GOALS];
};

static uint32_t find_breakpoint(const Breakpoints *breakpoints, double value) {
    const double *found =
        bsearch(&value, breakpoints->values, breakpoints->count, sizeof value, compare_numbers);
    return (uint32_t)(found - breakpoints->values);
}

static gasurr_status build_breakpoints(Breakpoints *breakpoints, const BoxDecomposition *boxes,
                                       size_t objective, Arena *arena, gasurr_error *error) {
    SCRATCH(scratch);
    double *values = NEW(&scratch, double, 2 * boxes->box_count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < boxes->box_count; i++) {
        values[2 * i] = boxes->boxes[i].low.values[objective];
        values[2 * i + 1] = boxes->boxes[i].high.values[objective];
    }
    qsort(values, 2 * boxes->box_count, sizeof *values, compare_numbers);
    size_t count = 0;
    for (size_t i = 0; i < 2 * boxes->box_count; i++) {
        if (i == 0 || values[i] != values[count - 1]) {
            values[count++] = values[i];
        }
    }
    *breakpoints = (Breakpoints){count, COPY(arena, values, count), NEW(arena, double, count),
                                 NEW(arena, AcquisitionValue, count)};
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < count; i++) {
        breakpoints->weights[i] = 1;
    }
    return GASURR_OK;
}

gasurr_status ehvi_build_index(Ehvi *ehvi, Arena *arena, gasurr_error *error) {
    const BoxDecomposition *boxes = &ehvi->decomposition;
    ehvi->box_indices = NEW(arena, struct BoxIndices, boxes->box_count);
    TRY(arena_check(arena, error));
    for (size_t k = 0; k < boxes->objective_count; k++) {
        Breakpoints *breakpoints = &ehvi->breakpoints[k];
        TRY(build_breakpoints(breakpoints, boxes, k, arena, error));
        for (size_t i = 0; i < boxes->box_count; i++) {
            const Box *box = &boxes->boxes[i];
            ehvi->box_indices[i].low[k] = find_breakpoint(breakpoints, box->low.values[k]);
            ehvi->box_indices[i].high[k] = find_breakpoint(breakpoints, box->high.values[k]);
        }
    }
    return GASURR_OK;
}

// Returns a + weight * b.
static AcquisitionValue add_scaled(AcquisitionValue a, double weight, AcquisitionValue b) {
    return (AcquisitionValue){a.value + weight * b.value, a.d_mean + weight * b.d_mean,
                              a.d_sd + weight * b.d_sd};
}

// E[max(y - threshold, 0)].
static AcquisitionValue compute_ei(double mean, double sd, double threshold) {
    double z = (mean - threshold) / sd;
    if (z > MAX_NORMAL_Z) {
        return (AcquisitionValue){mean - threshold, 1, 0};
    }
    double root = sqrt(z * z + 1);
    double tail = HEAVY_TAIL_WEIGHT / (root - z);
    AcquisitionValue ei = {sd * tail, tail / root, HEAVY_TAIL_WEIGHT / root};
    if (z > -MAX_NORMAL_Z) {
        double pdf = normal_pdf(z), cdf = normal_cdf(z);
        ei = add_scaled(ei, 1, (AcquisitionValue){sd * (pdf + z * cdf), cdf, pdf});
    }
    return ei;
}

// E[max(width - |y|, 0)], which is a second difference of the expected improvement.
static AcquisitionValue compute_target_ei(double mean, double sd, double width) {
    if (width < MIN_DIFFERENCE_WIDTH * sd) {
        double z = mean / sd;
        double pdf = normal_pdf(z);
        double tail = HEAVY_TAIL_WEIGHT * pow(z * z + 1, -1.5);
        double d_z = -z * (pdf + 3 * tail / (z * z + 1));
        double area = width * width / sd;
        return (AcquisitionValue){area * (pdf + tail), area * d_z / sd,
                                  -area * (pdf + tail + z * d_z) / sd};
    }
    double negative = -fabs(mean); // on this side the three terms are small, and do not cancel
    AcquisitionValue ei =
        add_scaled(compute_ei(negative, sd, -width), -2, compute_ei(negative, sd, 0));
    ei = add_scaled(ei, 1, compute_ei(negative, sd, width));
    ei.d_mean *= mean > 0 ? -1 : 1;
    return ei;
}

// For each breakpoint, the weighted length by which the objective is expected to exceed it.
static void accumulate_marginal_ei(Breakpoints *breakpoints, ObjectiveTransform transform,
                                   double mean, double sd) {
    AcquisitionValue above = {};
    for (size_t i = breakpoints->count - 1; i-- > 0;) {
        double threshold = breakpoints->values[i];
        AcquisitionValue ei = transform.has_target ? compute_target_ei(mean - transform.target, sd,
                                                                       fmax(-threshold, 1e-12))
                                                   : compute_ei(mean, sd, threshold);
        breakpoints->marginal_ei[i] = add_scaled(
            breakpoints->marginal_ei[i + 1], breakpoints->weights[i], add_scaled(ei, -1, above));
        above = ei;
    }
}

// The objectives are independent, so a box's expected volume is the product of its sides'.
static void add_box(const Ehvi *ehvi, const struct BoxIndices *box, MultiAcquisitionValue *sum) {
    size_t objective_count = ehvi->decomposition.objective_count;
    AcquisitionValue sides[GASURR_MOST_GOALS];
    double prefix[GASURR_MOST_GOALS];
    double product = 1;
    for (size_t k = 0; k < objective_count; k++) {
        const AcquisitionValue *marginal_ei = ehvi->breakpoints[k].marginal_ei;
        sides[k] = add_scaled(marginal_ei[box->low[k]], -1, marginal_ei[box->high[k]]);
        prefix[k] = product;
        product *= sides[k].value;
    }
    sum->value += product;
    double suffix = 1;
    for (size_t k = objective_count; k-- > 0;) {
        sum->d_mean.values[k] += prefix[k] * suffix * sides[k].d_mean;
        sum->d_sd.values[k] += prefix[k] * suffix * sides[k].d_sd;
        suffix *= sides[k].value;
    }
}

MultiAcquisitionValue ehvi_evaluate_log(Ehvi *ehvi, const MultiPosterior *posterior) {
    size_t objective_count = ehvi->decomposition.objective_count;
    for (size_t k = 0; k < objective_count; k++) {
        accumulate_marginal_ei(&ehvi->breakpoints[k], ehvi->transforms[k],
                               posterior->mean.values[k], posterior->sd.values[k]);
    }
    MultiAcquisitionValue sum = {};
    for (size_t i = 0; i < ehvi->decomposition.box_count; i++) {
        add_box(ehvi, &ehvi->box_indices[i], &sum);
    }
    if (!(sum.value > MIN_EHVI)) {
        return (MultiAcquisitionValue){.value = log(MIN_EHVI)};
    }
    for (size_t k = 0; k < objective_count; k++) {
        sum.d_mean.values[k] /= sum.value;
        sum.d_sd.values[k] /= sum.value;
    }
    sum.value = log(sum.value);
    return sum;
}

MultiAcquisitionValue ehvi_evaluate_epsilon_indicator(const Ehvi *ehvi,
                                                      const MultiPosterior *posterior,
                                                      const ObjectiveVector *units,
                                                      const AnalyticAcquisition *acquisition) {
    const BoxDecomposition *boxes = &ehvi->decomposition;
    ObjectiveVector vector = {};
    for (size_t k = 0; k < boxes->objective_count; k++) {
        vector.values[k] =
            objective_transform_apply(ehvi->transforms[k], posterior->mean.values[k]);
    }
    double epsilon = -INFINITY;
    size_t active = 0; // the objective that determines epsilon
    for (size_t i = 0; i < boxes->box_count; i++) {
        double min_margin = INFINITY;
        size_t min_index = 0;
        for (size_t k = 0; k < boxes->objective_count && min_margin > epsilon; k++) {
            double margin = (vector.values[k] - boxes->boxes[i].low.values[k]) / units->values[k];
            min_index = margin < min_margin ? k : min_index;
            min_margin = margin < min_margin ? margin : min_margin;
        }
        active = min_margin > epsilon ? min_index : active;
        epsilon = min_margin > epsilon ? min_margin : epsilon;
    }
    ObjectiveTransform transform = ehvi->transforms[active];
    double unit = units->values[active];
    AcquisitionValue scalar =
        analytic_acquisition_evaluate(acquisition, epsilon, posterior->sd.values[active] / unit, 0);
    double sign =
        transform.has_target && posterior->mean.values[active] > transform.target ? -1 : 1;
    MultiAcquisitionValue result = {.value = scalar.value};
    result.d_mean.values[active] = sign * scalar.d_mean / unit;
    result.d_sd.values[active] = scalar.d_sd / unit;
    return result;
}
