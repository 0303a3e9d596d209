// The models of one ask: one for each objective, one for each output constraint, and a classifier
// of failed trials.
#pragma once

#include "model/formula_model.h"
#include "model/search_context.h"

// An output with a target value is modelled as itself, because its distance from the target has a
// kink exactly where the model must be most accurate.
typedef struct {
    bool has_target;
    double target; // as a latent value
} ObjectiveTransform;

// The value to maximise.
static inline double objective_transform_apply(ObjectiveTransform transform, double latent) {
    return transform.has_target ? -fabs(latent - transform.target) : latent;
}

typedef struct {
    OutputModel output;
    ObjectiveTransform transform;
    double min_feasible; // the latent value below which it violates its own bound, or -INFINITY

    size_t tie_count; // with several objectives: other points that equal its best observation
} ObjectiveModel;

// A latent value that must lie between two bounds, either of which may be infinite.
typedef struct {
    OutputModel output;
    double min, max;
    bool is_classifier; // of failed trials, and no output
} ConstraintModel;

typedef struct {
    size_t max_training_points;
    bool log_regret; // model a single objective as the logarithm of its distance from the best
} ModelSetOptions;

typedef struct {
    Trials trials; // a subset of the done and partial trials; each model selects its own
    size_t max_training_points;
    size_t objective_count, constraint_count;
    ObjectiveModel objectives[GASURR_MOST_GOALS];
    ConstraintModel *constraints;
    bool is_factorial;    // the objective is fitted as TARGET_FACTORIAL
    OutputModel log_cost; // see cost_model.h

    size_t operand_count;
    OperandModel *operands; // by output: the models that formulas read
} ModelSet;

// Fits the surrogate that the option `surrogate` names. The history has observations. Call
// model_set_free() whatever the outcome.
[[nodiscard]] gasurr_status model_set_fit_objectives(ModelSet *models, SearchContext *search,
                                                     ModelSetOptions options, gasurr_error *error);
[[nodiscard]] gasurr_status model_set_fit_constraints(ModelSet *models, SearchContext *search,
                                                      gasurr_error *error);
void model_set_free(ModelSet *models);

// As surrogate_check_predictions(), for every model.
[[nodiscard]] gasurr_status model_set_check_predictions(const ModelSet *models,
                                                        gasurr_error *error);

// The first objective's model that is not constant, or else the last. Without an objective, the
// same among the constraints.
OutputModel *model_set_get_primary(ModelSet *models);

// The objective vector of the posterior means at one row.
ObjectiveVector model_set_predict_objectives(ModelSet *models, const double *row);
