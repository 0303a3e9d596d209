#include "analysis/identifiability.h"

#include "base/number_format.h"
#include "model/curve_predictor.h"
#include "numeric/blas.h"
#include "numeric/vector.h"

#include <lapacke.h>
#include <string.h>

// Lengths are on the unit scale.
constexpr double DIFFERENCE_STEP = 0.005;
constexpr double MAX_DETERMINED_HALF_WIDTH = 0.2;

// The data's error is taken to be at least this fraction of its root mean square.
constexpr double MIN_RELATIVE_ERROR = 1e-4;

// A parameter's own effect counts from this multiple of the model's error, which errs on the high
// side.
constexpr double MIN_EFFECT_TO_ERROR = 0.7;

// The fractions of the model's error that regularise the Jacobian, in two passes. The first alone
// would hide a compensation that takes many parameters. The second alone would find false ones
// among parameters without effect, so within the model's error it counts only if nearly complete.
static const double RIDGES[] = {1, 0.02};
constexpr double MAX_UNCOMPENSATED_FRACTION = 0.01;

// A partner's compensation must undo at least this fraction of a parameter's effect.
constexpr double MIN_COMPENSATION = 0.3;

typedef struct {
    const Predictor *predictor;
    const Space *space;
    const double *x;
    ParameterEstimates *estimates;
    size_t component_count;
    double error_variance;                             // of one weighted residual of the data
    double *jacobian;                                  // a row for each parameter
    double *covariance;                                // of the parameters
    double *moved, *direction, *components, *opposite; // scratch
} Analysis;

// A mixture or an equality leaves no variable free by itself.
static bool is_free(const Space *space, size_t v, const double *x) {
    const Variable *variable = &space->variables[v];
    bool is_tied = space->mixture_by_variable[v];
    for (size_t c = 0; c < space->constraint_count; c++) {
        const Inequality *inequality = &space->constraints[c].inequality;
        for (size_t i = 0; i < inequality->variable_count; i++) {
            is_tied |= space->constraints[c].role == ROLE_EQUALITY && inequality->variables[i] == v;
        }
    }
    return !is_tied && !variable->labels && !variable->role && !isnan(x[v]) &&
           is_quasi_continuous(variable->level_count);
}

// The variance of one weighted residual.
static double estimate_error_variance(const gasurr_output *output, double sum,
                                      size_t parameter_count) {
    double count = 0, data_sum = 0;
    for (size_t i = 0; i < output->curve_length; i++) {
        double weight = output->weights ? output->weights[i] : 1;
        count += weight > 0;
        data_sum += weight * square(output->curve[i]);
    }
    return fmax(fmax(sum / fmax(count - (double)parameter_count, 1),
                     square(MIN_RELATIVE_ERROR) * data_sum / count),
                1e-200);
}

// Predicts at `step` times the analysis's direction from its point.
static double predict_along(const Analysis *self, double step, double *components) {
    for (size_t i = 0; i < self->estimates->count; i++) {
        size_t v = self->estimates->items[i].variable;
        const Variable *variable = &self->space->variables[v];
        self->moved[v] = variable_interpolate(variable, variable_to_unit(variable, self->x[v]) +
                                                            step * self->direction[i]);
    }
    return curve_predictor_predict_residuals(self->predictor, self->moved, components);
}

// Writes the derivative of the residuals along the direction, and returns the sd of its error.
static double differentiate(const Analysis *self, double *derivative) {
    double step = DIFFERENCE_STEP /
                  sqrt(vector_dot(self->estimates->count, self->direction, self->direction));
    double variance = -2 * predict_along(self, 0, derivative);
    variance += predict_along(self, step, derivative) + predict_along(self, -step, self->opposite);
    for (size_t k = 0; k < self->component_count; k++) {
        derivative[k] = (derivative[k] - self->opposite[k]) / (2 * step);
    }
    return sqrt(fmax(variance, 0) / 2) / step;
}

// The bounds act as a weak prior, which keeps the matrix invertible; false if that fails anyway.

static bool compute_covariance(const Analysis *self, double ridge) {
    size_t count = self->estimates->count, width = self->component_count;
    for (size_t i = 0; i < count; i++) {
        memset(self->direction, 0, count * sizeof(double));
        self->direction[i] = 1;
        double error = differentiate(self, &self->jacobian[i * width]);
        for (size_t j = 0; j <= i; j++) {
            self->covariance[j * count + i] =
                vector_dot(width, &self->jacobian[i * width], &self->jacobian[j * width]) /
                    self->error_variance +
                (i == j);
        }
        self->covariance[i * count + i] += square(ridge * error) / self->error_variance;
    }
    int order = (int)count;
    return LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', order, self->covariance, order) == 0 &&
           LAPACKE_dpotri(LAPACK_COL_MAJOR, 'L', order, self->covariance, order) == 0;
}

static double compute_effect(const Analysis *self, size_t i) {
    const double *row = &self->jacobian[i * self->component_count];
    return sqrt(vector_dot(self->component_count, row, row));
}

// The direction moves one parameter by 1, and the others so that the curve changes least.
static void estimate_parameter(const Analysis *self, size_t i, bool is_first_pass) {
    size_t count = self->estimates->count;
    ParameterEstimate estimate = {self->estimates->items[i].variable, .partner = SIZE_MAX};
    double max_compensation = MIN_COMPENSATION * compute_effect(self, i);
    for (size_t j = 0; j < count; j++) {
        self->direction[j] = self->covariance[min_size(i, j) * count + max_size(i, j)] /
                             self->covariance[i * count + i];
        double compensation = fabs(self->direction[j]) * compute_effect(self, j);
        if (j != i && compensation > max_compensation) {
            max_compensation = compensation;
            estimate.partner = self->estimates->items[j].variable;
        }
    }
    double error = differentiate(self, self->components);
    double effect = sqrt(vector_dot(self->component_count, self->components, self->components));
    double half_width = Z_SCORE_95 / sqrt(square(effect) / self->error_variance +
                                          vector_dot(count, self->direction, self->direction));
    bool is_resolved = effect >= MIN_EFFECT_TO_ERROR * error;
    estimate.verdict = half_width > MAX_DETERMINED_HALF_WIDTH ? PARAMETER_UNDETERMINED
                       : is_resolved                          ? PARAMETER_DETERMINED
                                                              : PARAMETER_UNRESOLVED;
    const Variable *variable = &self->space->variables[estimate.variable];
    double unit = variable_to_unit(variable, self->x[estimate.variable]);
    estimate.interval = (Interval){variable_interpolate(variable, clamp(unit - half_width, 0, 1)),
                                   variable_interpolate(variable, clamp(unit + half_width, 0, 1))};
    bool is_credible = is_resolved || effect < MAX_UNCOMPENSATED_FRACTION * compute_effect(self, i);
    if (is_first_pass || (is_credible && estimate.verdict >= self->estimates->items[i].verdict)) {
        self->estimates->items[i] = estimate;
    }
}

gasurr_status identifiability_estimate(ParameterEstimates *estimates, const PredictiveOutput *curve,
                                       const double *x, double sum, Arena *arena,
                                       gasurr_error *error) {
    const Space *space = curve->spec.space;
    *estimates = (ParameterEstimates){0, NEW(arena, ParameterEstimate, space->variable_count)};
    TRY(arena_check(arena, error));
    size_t count = 0;
    for (size_t v = 0; v < space->variable_count; v++) {
        estimates->items[count] = (ParameterEstimate){.variable = v};
        count += is_free(space, v, x);
    }
    if (!curve->residuals.model || count == 0 || curve->samples.count <= count) {
        return GASURR_OK;
    }
    SCRATCH(scratch);
    size_t width = curve_predictor_get_component_count(&curve->residuals);
    Analysis self = {&curve->residuals,
                     space,
                     x,
                     estimates,
                     width,
                     estimate_error_variance(curve->spec.output, sum, count),
                     NEW(&scratch, double, (count * width)),
                     NEW(&scratch, double, (count * count)),
                     COPY(&scratch, x, space->variable_count),
                     NEW(&scratch, double, count),
                     NEW(&scratch, double, width),
                     NEW(&scratch, double, width)};
    TRY(arena_check(&scratch, error));
    TRY(blas_acquire(&scratch, error));
    estimates->count = count;
    for (size_t pass = 0; pass < COUNT_OF(RIDGES) && estimates->count > 0; pass++) {
        estimates->count = compute_covariance(&self, RIDGES[pass]) ? count : 0;
        for (size_t i = 0; i < estimates->count; i++) {
            estimate_parameter(&self, i, pass == 0);
        }
    }
    return GASURR_OK;
}
