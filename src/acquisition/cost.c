// Improvement per unit cost (Snoek et al. 2012), with an exponent that falls as the cost_budget is
// spent (cost cooling, Lee et al. 2020), so that an expensive optimum is still reached.
#include "acquisition/acquisition.h"

constexpr double MIN_EXPONENT = 0.25;

// Of a point that costs more than the cost_budget has left.
constexpr double OVER_BUDGET_PENALTY = 1e4;

constexpr double DIFFERENCE_STEP = 1e-3;

typedef struct {
    double exponent, remaining_cost;
    double *x, *row; // workspace
} CostWeight;

static double compute_exact_cost(const AcquisitionFunction *self, const double *row) {
    const CostWeight *weight = self->data;
    const SearchContext *search = self->spec->search;
    encoding_decode_row(&search->history->encoding, search->history->space, row, weight->x);
    space_apply_conditions(search->history->space, weight->x);
    return costs_compute(search->costs, weight->x, nullptr, 0);
}

static void add_exact_gradient(const AcquisitionFunction *self, const double *row, double cost,
                               double *gradient) {
    const CostWeight *weight = self->data;
    const FeatureEncoding *encoding = &self->spec->search->history->encoding;
    for (size_t c = 0; c < encoding->feature_count; c++) {
        weight->row[c] = row[c];
    }
    for (size_t c = 0; c < encoding->numeric_feature_count; c++) {
        double step = row[c] < 0.5 ? DIFFERENCE_STEP : -DIFFERENCE_STEP;
        weight->row[c] += step;
        double other = compute_exact_cost(self, weight->row);
        gradient[c] -= other > 0 ? weight->exponent * log(other / cost) / step : 0;
        weight->row[c] = row[c];
    }
}

static void evaluate(const AcquisitionFunction *self, size_t count, const double *rows,
                     double *values, double *gradient) {
    const CostWeight *weight = self->data;
    const SearchContext *search = self->spec->search;
    OutputModel *model = &self->spec->models->log_cost;
    acquisition_evaluate(self->inner, count, rows, values, gradient);
    if (weight && model->surrogate.model) {
        const Posterior *posterior = output_model_predict_latent(
            model, count, rows, gradient ? POSTERIOR_GRADIENT : POSTERIOR_MEAN);
        for (size_t i = 0; i < count; i++) {
            values[i] -= weight->exponent * posterior->mean[i];
        }
        if (gradient) {
            output_model_add_gradient(model, -weight->exponent, 0, gradient);
        }
    }
    for (size_t i = 0; weight && costs_are_exact(search->costs) && i < count; i++) {
        double cost = compute_exact_cost(self, &rows[i * search->history->encoding.feature_count]);
        if (cost > 0) {
            values[i] -= weight->exponent * log(cost) +
                         (cost > weight->remaining_cost ? OVER_BUDGET_PENALTY : 0);
        }
        if (cost > 0 && gradient) {
            add_exact_gradient(self, rows, cost, gradient);
        }
    }
}

// An acquisition in the objective's units cannot be divided by a cost.
static gasurr_status init(AcquisitionFunction *self, State, gasurr_error *error) {
    const SearchContext *search = self->spec->search;
    if (!search->costs || !costs_are_defined(search->costs) ||
        !self->spec->analytic.type->logarithmic) {
        return GASURR_OK;
    }
    double budget = search->settings->cost_budget;
    double remaining = budget > 0 ? budget - costs_compute_total(search->costs) : INFINITY;
    CostWeight weight = {budget > 0 ? fmax(remaining / budget, MIN_EXPONENT) : 1,
                         remaining * (1 + 1e-9),
                         NEW(search->arena, double, search->history->space->variable_count),
                         NEW(search->arena, double, search->history->encoding.feature_count)};
    self->data = COPY(search->arena, &weight, 1);
    return arena_check(search->arena, error);
}

const AcquisitionWrapper COST_WRAPPER = {.name = "cost", .init = init, .evaluate = evaluate};
