#include "model/formula_predictor.h"

#include "history/formulas.h"
#include "model/formula_moments.h"

static const Formula *get_formula(const FormulaPredictorSpec *self) {
    return outputs_get_formula(self->outputs, self->output);
}

// `normals` has `count` for each operand in turn, on its predictor's scale.
static gasurr_status propagate(const FormulaPredictorSpec *self, size_t count, const double *points,
                               const Normal *normals, Normal *results, gasurr_error *error) {
    SCRATCH(scratch);
    const Formula *formula = get_formula(self);
    SigmaPoints *operands = NEW(&scratch, SigmaPoints, formula->output_count);
    double *values = NEW(&scratch, double, self->outputs->count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < count; i++) {
        const double *x = &points[i * self->space->variable_count];
        for (size_t k = 0; k < formula->output_count; k++) {
            Normal normal = normals[k * count + i];
            const Predictor *operand = &self->operands[k];
            double distance = SIGMA_POINT_DISTANCE * normal.sd;
            operands[k] = (SigmaPoints){predictor_to_output_units(operand, normal.mean - distance),
                                        predictor_to_output_units(operand, normal.mean),
                                        predictor_to_output_units(operand, normal.mean + distance)};
        }
        FormulaMoments moments = formula_compute_moments(formula, x, operands, INFINITY, values);
        results[i] = (Normal){moments.sd == 0
                                  ? outputs_compute_formula(self->outputs, self->output, x, values)
                                  : moments.mean,
                              moments.sd};
    }
    return GASURR_OK;
}

static gasurr_status predict(void *model, size_t count, const double *points, SdKind sd_kind,
                             double *mean, double *sd, gasurr_error *error) {
    SCRATCH(scratch);
    const FormulaPredictorSpec *self = model;
    size_t operand_count = get_formula(self)->output_count;
    Normal *normals = NEW(&scratch, Normal, (operand_count + 1) * count);
    sd = sd ? sd : NEW(&scratch, double, count);
    TRY(arena_check(&scratch, error));
    for (size_t k = 0; k < operand_count; k++) {
        const Predictor *operand = &self->operands[k];
        TRY(operand->predict(operand->model, count, points, sd_kind, mean, sd, error));
        for (size_t i = 0; i < count; i++) {
            normals[k * count + i] = (Normal){mean[i], sd[i]};
        }
    }
    Normal *results = &normals[operand_count * count];
    TRY(propagate(self, count, points, normals, results, error));
    for (size_t i = 0; i < count; i++) {
        mean[i] = results[i].mean;
        sd[i] = results[i].sd;
    }
    return GASURR_OK;
}

static double get_noise_probability(const void *model) {
    const FormulaPredictorSpec *self = model;
    double probability = 0;
    for (size_t k = 0; k < get_formula(self)->output_count; k++) {
        probability = fmax(probability, predictive_model_get_noise_probability(&self->operands[k]));
    }
    return probability;
}

// The distributions of one operand that are propagated.
enum { IF_NOISY, IF_EXACT, NOISE, CASE_COUNT };

// An operand that is surely exact stays so when the others are taken to be noisy.
static gasurr_status compute_posteriors(const void *model, size_t count, const double *points,
                                        PointPosterior *posteriors, gasurr_error *error) {
    SCRATCH(scratch);
    const FormulaPredictorSpec *self = model;
    size_t operand_count = get_formula(self)->output_count;
    Normal *normals[CASE_COUNT], *results[CASE_COUNT];
    for (size_t c = 0; c < CASE_COUNT; c++) {
        normals[c] = NEW(&scratch, Normal, (operand_count * count));
        results[c] = NEW(&scratch, Normal, count);
    }
    TRY(arena_check(&scratch, error));
    for (size_t k = 0; k < operand_count; k++) {
        const Predictor *operand = &self->operands[k];
        TRY(predictive_model_compute_posteriors(operand, count, points, posteriors, error));
        bool is_exact =
            predictive_model_get_noise_probability(operand) == 0 && get_noise_probability(self) > 0;
        for (size_t i = 0; i < count; i++) {
            PointPosterior posterior = posteriors[i];
            normals[IF_NOISY][k * count + i] = is_exact ? posterior.if_exact : posterior.if_noisy;
            normals[IF_EXACT][k * count + i] = posterior.if_exact;
            normals[NOISE][k * count + i] =
                (Normal){posterior.if_noisy.mean, is_exact ? 0 : posterior.noise_sd};
        }
    }
    for (size_t c = 0; c < CASE_COUNT; c++) {
        TRY(propagate(self, count, points, normals[c], results[c], error));
    }
    for (size_t i = 0; i < count; i++) {
        posteriors[i] = (PointPosterior){results[IF_NOISY][i], results[IF_EXACT][i],
                                         zero_if_absent(results[NOISE][i].sd)};
    }
    return GASURR_OK;
}

// The mean of the operands' correlations.
static gasurr_status compute_correlations(const void *model, size_t count, const double *points,
                                          double *correlations, gasurr_error *error) {
    SCRATCH(scratch);
    const FormulaPredictorSpec *self = model;
    size_t operand_count = get_formula(self)->output_count;
    double *own = NEW(&scratch, double, (count * count));
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < count * count; i++) {
        correlations[i] = operand_count == 0 && i % (count + 1) == 0;
    }
    for (size_t k = 0; k < operand_count; k++) {
        TRY(predictive_model_compute_correlations(&self->operands[k], count, points, own, error));
        for (size_t i = 0; i < count * count; i++) {
            correlations[i] += own[i] / (double)operand_count;
        }
    }
    return GASURR_OK;
}

gasurr_status formula_predictor_init(Predictor *predictor, FormulaPredictorSpec spec, Arena *arena,
                                     gasurr_error *error) {
    static const PosteriorMethods METHODS = {get_noise_probability, compute_posteriors,
                                             compute_correlations};
    const gasurr_output *output = &spec.outputs->items[spec.output];
    *predictor =
        (Predictor){predict, COPY(arena, &spec, 1),
                    .range = output->has_range ? output->range : nullptr, .methods = &METHODS};
    return arena_check(arena, error);
}
