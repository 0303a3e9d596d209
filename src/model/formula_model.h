// A formula output's model in a search. It is trained on nothing: it applies the formula to the
// posteriors of the measured outputs that it reads (Astudillo and Frazier 2019).
#pragma once

#include "history/history.h"
#include "model/output_model.h"

// The model of a measured output, which several formulas may share.
typedef struct {
    OutputModel output;

    double *last_fantasy_row; // so that it is conditioned once on each pending point
} OperandModel;

typedef struct {
    const History *history;
    size_t output;
    OperandModel *operands; // by output; those that the formula reads are fitted
    bool is_objective;      // else it is modelled for its limits
    Trials trials;          // that have its value; they give only its scale
} FormulaModelSpec;

// 1 if a higher value of the `operand` output improves the objective at every trial, -1 if a lower
// one does, and else 0.
double formula_model_find_direction(const FormulaModelSpec *spec, size_t operand);

[[nodiscard]] gasurr_status formula_model_init(OutputModel *model, FormulaModelSpec spec,
                                               gasurr_error *error);
