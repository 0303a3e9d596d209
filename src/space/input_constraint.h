// An input constraint: one inequality, or one forbidden combination of values. An equality is a
// pair of opposite inequalities, however it was written.
#pragma once

#include "space/condition.h"
#include "space/inequality.h"

typedef enum {
    ROLE_INEQUALITY,
    ROLE_EQUALITY, // the first of a pair, whose residual is solved for 0
    ROLE_OPPOSITE, // the second, which is only checked
} ConstraintRole;

typedef struct {
    const char *text;
    size_t source_index;   // counts through rules, then outputs; chained inequalities share one
    Conditions forbidden;  // none for an inequality
    Inequality inequality; // of a `forbid`, only the variables are set
    const double *weights; // if it is linear: lhs - rhs = offset + weights . variables
    double offset;
    double scale;        // the median magnitude of lhs - rhs
    bool is_conditional; // one side has only conditional variables
    ConstraintRole role;
    const double *probe_residuals; // at random points, which depend only on its variables
} InputConstraint;

// Writes one constraint, or two for a chain. `when` has an entry for each variable.
[[nodiscard]] gasurr_status
input_constraint_init(InputConstraint constraints[MAX_CHAINED_INEQUALITIES], size_t *count,
                      const gasurr_rule *spec, SymbolTable symbols, const Conditions *when,
                      Arena *arena, gasurr_error *error);

// Assigns the roles, and returns whether there is an equality.
bool input_constraint_pair_opposites(InputConstraint *constraints, size_t count);

typedef struct {
    double residual;       // lhs - rhs; -INFINITY if inactive, INFINITY if undefined
    double rounding_error; // a bound on its floating-point error
} ConstraintValue;

// For an inequality, which is inactive where all the variables of one side are.
ConstraintValue input_constraint_evaluate(const InputConstraint *constraint, const double *x);

// The residual's partial derivative in the constraint's `i`th variable, whose range is about
// `span`.
double input_constraint_compute_derivative(const InputConstraint *constraint, size_t i, double span,
                                           double *x);

// Whether a residual at `x` is within the tolerance of an equality.
bool input_constraint_is_negligible(const InputConstraint *constraint, const double *x,
                                    double residual);

// 0 if the constraint holds, else the residual divided by the constraint's scale.
double input_constraint_compute_violation(const InputConstraint *constraint, const double *x);
