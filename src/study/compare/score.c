#include "study/compare/score.h"

#include "space/roles.h"

#include <math.h>

// Under noise each point of a curve needs a model fit, so one is computed per 1% more evaluations.
constexpr size_t SCORING_INTERVAL_DIVISOR = 100;

// The baseline's curve has from this many steps of cost to ten times as many.
constexpr double MIN_COST_STEP_COUNT = 50;

constexpr size_t COST_SAMPLE_COUNT = 256;

// Without a cost_budget, what the budget costs at the most expensive of some random points.
static double compute_max_cost(const Config *problem, const gasurr_settings *settings) {
    if (settings->cost_budget > 0) {
        return settings->cost_budget;
    }
    SCRATCH(scratch);
    double *x = NEW(&scratch, double, problem->space.variable_count), max_cost = 0;
    Random random = {};
    for (size_t i = 0; x && i < COST_SAMPLE_COUNT; i++) {
        space_sample(&problem->space, &random, x);
        max_cost = fmax(max_cost, costs_predict(&problem->costs, x));
    }
    return max_cost * (double)settings->budget;
}

double score_get_cost_step(const Config *problem) {
    size_t baseline = 0;
    while (baseline + 1 < problem->strategy_count && problem->strategies[baseline].curves) {
        baseline++;
    }
    return problem->problem.cost
               ? pow(10, floor(log10(
                             compute_max_cost(problem, &problem->strategies[baseline].settings) /
                             MIN_COST_STEP_COUNT)))
               : 0;
}

// The tolerance absorbs the rounding error of a sum of costs.
static size_t count_steps(double cost, double step) {
    return (size_t)fmax(ceil(cost / step - 1e-6), 1);
}

size_t score_count_steps(const Config *problem, const gasurr_settings *settings) {
    return problem->problem.cost
               ? count_steps(compute_max_cost(problem, settings), score_get_cost_step(problem))
               : settings->budget;
}

gasurr_status score_outcome(Score *score, const Outcome *outcome, gasurr_error *error) {
    if (!score->noiseless_values) {
        return GASURR_OK;
    }
    const TrialSequence *sequence = score->sequence;
    size_t n = sequence_count_evaluations(sequence);
    const Outputs *outputs = &sequence->config->outputs;
    score->noiseless_values[outcome->number - 1] =
        output_compute_score(outputs_get_objective(outputs, 0), outcome->noiseless_value);
    if (outputs->objective_count > 1) {
        return GASURR_OK;
    }
    if (n < score->next_scoring && n < sequence->settings.budget) {
        score->values[n - 1] = score->values[n - 2];
        return GASURR_OK;
    }
    gasurr_recommendation recommendation;
    TRY(gasurr_recommend(sequence_get_optimizer(sequence), &recommendation, error));
    score->values[n - 1] =
        recommendation.trial ? score->noiseless_values[recommendation.trial->id] : NAN;
    score->next_scoring = n + 1 + n / SCORING_INTERVAL_DIVISOR;
    return GASURR_OK;
}

// The result of an evaluation; nullptr unless it is feasible.
static const double *get_feasible_outputs(const TrialSequence *sequence, size_t n) {
    const gasurr_record *record =
        n < sequence_get_counts(sequence).total ? &sequence_get_records(sequence)[n] : nullptr;
    bool feasible = record && record->state == GASURR_RECORD_DONE &&
                    (!record->x || roles_is_target(&sequence->config->space, record->x)) &&
                    outputs_are_feasible(&sequence->config->outputs, record->outputs);
    return feasible ? record->outputs : nullptr;
}

static void fill_objective_vectors(Score *score) {
    const Outputs *outputs = &score->sequence->config->outputs;
    for (size_t n = 0; n < score->sequence->settings.budget; n++) {
        const double *values = get_feasible_outputs(score->sequence, n);
        score->results[n] =
            values ? outputs_compute_objectives(outputs, values) : (ObjectiveVector){{NAN}};
        if (values && score->noiseless_values) {
            score->results[n].values[0] = outputs->sign * score->noiseless_values[n];
        }
    }
}

// A step holds one objective vector, so a second result within it moves to the next.
static void fill_cost_steps(Score *score) {
    const TrialSequence *sequence = score->sequence;
    const Outputs *outputs = &sequence->config->outputs;
    double total = 0, best = NAN;
    for (size_t step = 0, n = 0; step < score->step_count; step++) {
        ObjectiveVector result = {{NAN}};
        for (; n < sequence_get_counts(sequence).total &&
               (!score->results || isnan(result.values[0]));
             n++) {
            double next_total = total + sequence_get_records(sequence)[n].cost;
            if (count_steps(next_total, score->cost_step) > step + 1) {
                break;
            }
            total = next_total;
            const double *values = get_feasible_outputs(sequence, n);
            result = values ? outputs_compute_objectives(outputs, values) : result;
            best = fmax(best, result.values[0]);
        }
        if (score->results) {
            score->results[step] = result;
        } else {
            score->values[step] = outputs->sign * best;
        }
    }
}

void score_complete(Score *score) {
    const TrialSequence *sequence = score->sequence;
    const Outputs *outputs = &sequence->config->outputs;
    if (score->cost_step > 0) {
        fill_cost_steps(score);
        return;
    }
    if (outputs->objective_count > 1) {
        fill_objective_vectors(score);
        return;
    }
    size_t budget = sequence->settings.budget;
    size_t n = score->noiseless_values ? sequence_count_evaluations(sequence) : 0;
    double best = n ? score->values[n - 1] : NAN;
    for (; n < budget; n++) {
        const double *values = get_feasible_outputs(sequence, n);
        if (values) {
            double value = output_compute_score(outputs_get_objective(outputs, 0),
                                                values[outputs->first_objective]);
            best = outputs->sign * fmax(outputs->sign * best, outputs->sign * value);
        }
        score->values[n] = best;
    }
}
