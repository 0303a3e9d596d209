#include "model/formula_model.h"

#include "history/formulas.h"
#include "model/formula_moments.h"

#include <gsl/gsl_statistics_double.h>
#include <string.h>

// These are in units of the observed range. Without a minimum sd, log EI would have a cliff at the
// incumbent of an exact formula.
constexpr double MIN_SD = 1e-6;
constexpr double MAX_DEVIATION = 10;
constexpr double MAX_MAGNITUDE = 1e6;

constexpr double DIFFERENCE_STEP = 1e-7;

typedef struct {
    FormulaModelSpec spec;
    const Formula *formula;
    Scaling scaling;
    double target_sd;        // of the scaled observations
    double undefined_target; // where the formula has no value: worse than any, and beyond a limit
    bool is_maximized;       // so only the upper tail of the latent value matters
    SurrogateType type;      // it can condition only if its operands can
    double *x, *row, *values;
    SigmaPoints *points;
} FormulaModel;

static OutputModel *get_operand(const FormulaModel *self, size_t k) {
    return &self->spec.operands[self->formula->outputs[k]].output;
}

static void set_sigma_points(FormulaModel *self, size_t k, double mean, double sd) {
    const gasurr_output *output = &self->spec.history->outputs->items[self->formula->outputs[k]];
    double values[3];
    for (int i = 0; i < 3; i++) {
        values[i] = output_model_invert_latent(get_operand(self, k),
                                               mean + (i - 1) * SIGMA_POINT_DISTANCE * sd);
        values[i] =
            output->has_range ? clamp(values[i], output->range[0], output->range[1]) : values[i];
    }
    self->points[k] = (SigmaPoints){values[0], values[1], values[2]};
}

// Standardised, at the sigma points that were set last.
static void propagate(FormulaModel *self, const double *row, double *mean, double *sd) {
    const History *history = self->spec.history;
    if (self->formula->variable_count) {
        encoding_decode_relaxed(&history->encoding, history->space, row, self->x);
    }
    double unit = self->scaling.unit;
    FormulaMoments moments = formula_compute_moments(self->formula, self->x, self->points,
                                                     MAX_DEVIATION * fabs(unit), self->values);
    double gain = ((unit > 0 ? moments.upper : moments.lower) - moments.mean) / unit;
    double target = (moments.mean - self->scaling.origin) / unit;
    target = isnan(target) ? self->undefined_target : target;
    *mean = clamp(target, -MAX_MAGNITUDE, MAX_MAGNITUDE) / self->target_sd;
    *sd = fmax(self->is_maximized ? gain / SIGMA_POINT_DISTANCE : moments.sd / fabs(unit), MIN_SD) /
          self->target_sd;
}

static void predict(void *model, size_t count, const double *rows, double *mean, double *sd) {
    FormulaModel *self = model;
    for (size_t k = 0; k < self->formula->output_count; k++) {
        output_model_predict_latent(get_operand(self, k), count, rows, POSTERIOR_SD);
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < self->formula->output_count; k++) {
            const Posterior *posterior = &get_operand(self, k)->posterior;
            set_sigma_points(self, k, posterior->mean[i], posterior->sd[i]);
        }
        propagate(self, &rows[i * self->spec.history->encoding.feature_count], &mean[i],
                  sd ? &sd[i] : &(double){});
    }
}

// At `step` along one feature from the row of the operands' last gradients, to first order in them.
static void propagate_step(FormulaModel *self, size_t column, double step, double *mean,
                           double *sd) {
    for (size_t k = 0; k < self->formula->output_count; k++) {
        const Posterior *posterior = &get_operand(self, k)->posterior;
        set_sigma_points(self, k, posterior->mean[0] + step * posterior->mean_gradient[column],
                         posterior->sd[0] + step * posterior->sd_gradient[column]);
    }
    double original = self->row[column];
    self->row[column] += step;
    propagate(self, self->row, mean, sd);
    self->row[column] = original;
}

// muParser has no derivatives, so the formula's part is a difference quotient, taken inwards.
static void predict_with_gradient(void *model, const double *row, double *mean, double *sd,
                                  double *mean_gradient, double *sd_gradient) {
    FormulaModel *self = model;
    const FeatureEncoding *encoding = &self->spec.history->encoding;
    memcpy(self->row, row, encoding->feature_count * sizeof *row);
    for (size_t k = 0; k < self->formula->output_count; k++) {
        const Posterior *posterior =
            output_model_predict_latent(get_operand(self, k), 1, row, POSTERIOR_GRADIENT);
        set_sigma_points(self, k, posterior->mean[0], posterior->sd[0]);
    }
    propagate(self, row, mean, sd);
    for (size_t c = 0; c < encoding->numeric_feature_count; c++) {
        double step = row[c] < 0.5 ? DIFFERENCE_STEP : -DIFFERENCE_STEP;
        propagate_step(self, c, step, &mean_gradient[c], &sd_gradient[c]);
        mean_gradient[c] = (mean_gradient[c] - *mean) / step;
        sd_gradient[c] = (sd_gradient[c] - *sd) / step;
    }
}

// That of the noisiest operand, relative to its own spread.
static double get_noise_sd(const void *model, const double *row) {
    const FormulaModel *self = model;
    double sd = 0;
    for (size_t k = 0; k < self->formula->output_count; k++) {
        const Surrogate *operand = &get_operand(self, k)->surrogate;
        sd = fmax(sd, surrogate_get_local_noise_sd(operand, row) / operand->scale);
    }
    return sd;
}

// A search conditions only on the posterior mean, so each operand takes its own.
static gasurr_status condition_on_mean(void *model, Arena *, const double *row, double,
                                       gasurr_error *error) {
    FormulaModel *self = model;
    size_t size = self->spec.history->encoding.feature_count * sizeof *row;
    for (size_t k = 0; k < self->formula->output_count; k++) {
        OperandModel *operand = &self->spec.operands[self->formula->outputs[k]];
        if (!operand->last_fantasy_row || memcmp(operand->last_fantasy_row, row, size) != 0) {
            Surrogate *surrogate = &operand->output.surrogate;
            operand->last_fantasy_row = arena_copy(&surrogate->arena, row, 1, size);
            TRY(surrogate_condition_on_mean(surrogate, row, error));
        }
    }
    return GASURR_OK;
}

// 1 to maximise, -1 to minimise, and else 0.
static double get_direction(const FormulaModelSpec *spec) {
    const gasurr_output *output = &spec->history->outputs->items[spec->output];
    return spec->is_objective && output->goal != GASURR_MATCH ? output_get_sign(output) : 0;
}

double formula_model_find_direction(const FormulaModelSpec *spec, size_t operand) {
    const Outputs *outputs = spec->history->outputs;
    const Formula *formula = outputs_get_formula(outputs, spec->output);
    bool rises = false, falls = false;
    for (size_t i = 0; i < spec->trials.count; i++) {
        SCRATCH(scratch);
        const Trial *trial = spec->trials.items[i];
        double *values = COPY(&scratch, trial->outputs, outputs->count);
        if (values) {
            values[operand] += 1e-3 * fabs(values[operand]);
            double change = formula_evaluate(formula, trial->public_view.x, values) -
                            formula_evaluate(formula, trial->public_view.x, trial->outputs);
            rises |= change > 0;
            falls |= change < 0;
        }
    }
    return get_direction(spec) * (rises - falls);
}

// The scale spans the observations, and the value to match or the limits.
static gasurr_status fit_scale(FormulaModel *self, gasurr_error *error) {
    SCRATCH(scratch);
    const FormulaModelSpec *spec = &self->spec;
    const gasurr_output *output = &spec->history->outputs->items[spec->output];
    double *targets = NEW(&scratch, double, spec->trials.count + 2);
    TRY(arena_check(&scratch, error));
    size_t count = 0;
    for (; count < spec->trials.count; count++) {
        targets[count] = spec->trials.items[count]->outputs[spec->output];
    }
    if (!spec->is_objective) {
        targets[count++] = output->has_min ? output->min : output->max;
        targets[count++] = output->has_max ? output->max : output->min;
    } else if (output->goal == GASURR_MATCH || count == 0) {
        targets[count++] = output->match;
    }
    self->is_maximized = get_direction(spec) != 0;
    self->undefined_target = spec->is_objective || output->has_min ? -3 : 2;
    TRY(scaling_fit(&self->scaling, get_direction(spec) < 0 ? -1 : 1, count, targets, error));
    self->target_sd = count > 1 ? gsl_stats_sd(targets, 1, count) : 0;
    self->target_sd = self->target_sd > 0 ? self->target_sd : 1;
    return GASURR_OK;
}

gasurr_status formula_model_init(OutputModel *model, FormulaModelSpec spec, gasurr_error *error) {
    const History *history = spec.history;
    Arena *arena = &model->surrogate.arena;
    const Formula *formula = outputs_get_formula(history->outputs, spec.output);
    FormulaModel initial = {spec,
                            formula,
                            .type = {.name = "formula",
                                     .max_batch_size = MAX_BATCH_ROWS,
                                     .predict = predict,
                                     .get_noise_sd = get_noise_sd,
                                     .predict_with_gradient = predict_with_gradient,
                                     .condition_on_observation = condition_on_mean},
                            NEW(arena, double, history->space->variable_count),
                            NEW(arena, double, history->encoding.feature_count),
                            NEW(arena, double, history->outputs->count),
                            NEW(arena, SigmaPoints, formula->output_count)};
    FormulaModel *self = COPY(arena, &initial, 1);
    TRY(arena_check(arena, error));
    TRY(fit_scale(self, error));
    model->scaling = self->scaling;
    for (size_t k = 0; k < formula->output_count; k++) {
        const Surrogate *operand = &get_operand(self, k)->surrogate;
        if (operand->model && !operand->type->condition_on_observation) {
            self->type.condition_on_observation = nullptr;
        }
    }
    return output_model_wrap(model, &self->type, self, &history->encoding, self->target_sd, error);
}
