#include "acquisition/optimize/relaxation.h"

#include "numeric/local_optimizer.h"
#include "numeric/vector.h"

#include <math.h>
#include <string.h>

constexpr double FINITE_DIFFERENCE_STEP = 1e-7;
constexpr double MIN_SQRT = 0.01; // the derivative of a square root is infinite at 0

// The iterate holds each numeric variable on its unit scale, free within its bounds.
typedef struct {
    const Space *space;
    const FeatureEncoding *encoding;
    ConstrainedFunction function;
    size_t dimension;    // of the iterate
    double *row;         // the iterate, with each mixture scaled to its total, and the categories
    double *model_row;   // `row` as the encoding has it
    double *low, *high;  // of each feature; equal where it is fixed
    double *ranges;      // of each feature's variable
    size_t *mixtures;    // of each feature, counted from 1; or 0
    double *free_totals; // what the free components of each mixture hold above their minima
    double *x;           // the point at which input constraints are evaluated
    double *values, *shifted_values; // of each input constraint
    double *jacobian;                // a row for each input constraint
    size_t *selected;                // the input constraints that the solver gets, equalities first
    size_t selected_count, equality_count;
} RelaxedProblem;

static bool is_free(const RelaxedProblem *relaxed, size_t feature) {
    return relaxed->low[feature] < relaxed->high[feature];
}

static bool has_sqrt_transform(const RelaxedProblem *relaxed, size_t feature) {
    return encoding_uses_sqrt_transform(relaxed->space,
                                        relaxed->encoding->variable_indices[feature]);
}

// The features of the declared bounds, before the square-root transform.
static Interval get_linear_bounds(const RelaxedProblem *relaxed, size_t feature) {
    Interval bounds = encoding_get_bounds(relaxed->encoding, feature);
    return has_sqrt_transform(relaxed, feature)
               ? (Interval){square(bounds.low), square(bounds.high)}
               : bounds;
}

// The inverse of compute_model_row(), for one feature.
static double convert_to_unit(const RelaxedProblem *relaxed, size_t feature, double value) {
    Interval bounds = get_linear_bounds(relaxed, feature);
    value *= has_sqrt_transform(relaxed, feature) ? value : 1;
    return bounds.low < bounds.high ? (value - bounds.low) / (bounds.high - bounds.low) : 0;
}

static double sum_above_minima(const RelaxedProblem *relaxed, size_t mixture, const double *row) {
    double sum = 0;
    for (size_t c = 0; c < relaxed->dimension; c++) {
        sum +=
            relaxed->mixtures[c] == mixture ? (row[c] - relaxed->low[c]) * relaxed->ranges[c] : 0;
    }
    return sum;
}

static void normalize_mixtures(RelaxedProblem *relaxed, const double *iterate) {
    memcpy(relaxed->row, iterate, relaxed->dimension * sizeof *iterate);
    for (size_t m = 1; m <= relaxed->space->mixture_count; m++) {
        double factor =
            relaxed->free_totals[m] / fmax(sum_above_minima(relaxed, m, iterate), 1e-300);
        for (size_t c = 0; c < relaxed->dimension; c++) {
            if (relaxed->mixtures[c] == m) {
                relaxed->row[c] = relaxed->low[c] + (iterate[c] - relaxed->low[c]) * factor;
            }
        }
    }
}

static const double *compute_model_row(RelaxedProblem *relaxed) {
    for (size_t c = 0; c < relaxed->encoding->feature_count; c++) {
        Interval bounds = get_linear_bounds(relaxed, c);
        double unit = bounds.low + relaxed->row[c] * (bounds.high - bounds.low);
        relaxed->model_row[c] = has_sqrt_transform(relaxed, c) ? sqrt(fmax(unit, 0)) : unit;
    }
    return relaxed->model_row;
}

// Converts a gradient over the model's row to one over the iterate.
static void apply_chain_rule(const RelaxedProblem *relaxed, const double *iterate,
                             double *gradient) {
    for (size_t c = 0; c < relaxed->dimension; c++) {
        Interval bounds = get_linear_bounds(relaxed, c);
        gradient[c] *= bounds.high - bounds.low;
        gradient[c] /=
            has_sqrt_transform(relaxed, c) ? 2 * fmax(relaxed->model_row[c], MIN_SQRT) : 1;
    }
    for (size_t m = 1; m <= relaxed->space->mixture_count; m++) {
        double sum = fmax(sum_above_minima(relaxed, m, iterate), 1e-300);
        double radial = 0;
        for (size_t c = 0; c < relaxed->dimension; c++) {
            radial +=
                relaxed->mixtures[c] == m ? gradient[c] * (relaxed->row[c] - relaxed->low[c]) : 0;
        }
        for (size_t c = 0; c < relaxed->dimension; c++) {
            if (relaxed->mixtures[c] == m) {
                gradient[c] =
                    (gradient[c] * relaxed->free_totals[m] - radial * relaxed->ranges[c]) / sum;
            }
        }
    }
}

static double evaluate_function(RelaxedProblem *relaxed, const AcquisitionFunction *function,
                                const double *iterate, double *gradient) {
    normalize_mixtures(relaxed, iterate);
    memset(gradient, 0, relaxed->dimension * sizeof *gradient);
    double value;
    acquisition_evaluate(function, 1, compute_model_row(relaxed), &value, gradient);
    apply_chain_rule(relaxed, iterate, gradient);
    return value;
}

static double evaluate_objective(void *user, const double *iterate, double *gradient) {
    RelaxedProblem *relaxed = user;
    return evaluate_function(relaxed, relaxed->function.objective, iterate, gradient);
}

static void evaluate_input_constraints(RelaxedProblem *relaxed, const double *iterate,
                                       double *values) {
    const Space *space = relaxed->space;
    normalize_mixtures(relaxed, iterate);
    for (size_t c = 0; c < relaxed->dimension; c++) {
        size_t v = relaxed->encoding->variable_indices[c];
        if (is_free(relaxed, c)) {
            relaxed->x[v] = variable_interpolate(&space->variables[v], relaxed->row[c]);
        }
    }
    for (size_t r = 0; r < space->constraint_count; r++) {
        const InputConstraint *constraint = &space->constraints[r];
        double value = constraint->forbidden.count
                           ? -INFINITY
                           : input_constraint_evaluate(constraint, relaxed->x).residual;
        values[r] = isfinite(value) ? value / constraint->scale : copysign(1, value);
    }
}

// By forward differences. `shifted` is scratch for an iterate.
static void compute_constraint_jacobian(RelaxedProblem *relaxed, const double *iterate,
                                        double *shifted) {
    memcpy(shifted, iterate, relaxed->dimension * sizeof *iterate);
    evaluate_input_constraints(relaxed, shifted, relaxed->values);
    for (size_t c = 0; c < relaxed->dimension; c++) {
        double step = iterate[c] < 0.5 ? FINITE_DIFFERENCE_STEP : -FINITE_DIFFERENCE_STEP;
        if (is_free(relaxed, c)) {
            shifted[c] += step;
            evaluate_input_constraints(relaxed, shifted, relaxed->shifted_values);
            shifted[c] = iterate[c];
        }
        for (size_t r = 0; r < relaxed->space->constraint_count; r++) {
            relaxed->jacobian[r * relaxed->dimension + c] =
                is_free(relaxed, c) ? (relaxed->shifted_values[r] - relaxed->values[r]) / step : 0;
        }
    }
}

// The input constraints come first. The equalities and the inequalities are each evaluated in
// order, so the first of either computes them all.
static double evaluate_constraint(void *user, size_t index, const double *iterate,
                                  double *gradient) {
    RelaxedProblem *relaxed = user;
    size_t input_count = relaxed->selected_count;
    if (index >= input_count) {
        return evaluate_function(relaxed, &relaxed->function.constraints[index - input_count],
                                 iterate, gradient);
    }
    if (index == 0 || index == relaxed->equality_count) {
        compute_constraint_jacobian(relaxed, iterate, gradient);
    }
    size_t r = relaxed->selected[index];
    memcpy(gradient, &relaxed->jacobian[r * relaxed->dimension],
           relaxed->dimension * sizeof *gradient);
    return relaxed->values[r];
}

// SLSQP fails on an equality whose gradient is 0 or depends on the others', as that of one which
// repeats a mixture, or whose variables are fixed. Those are left to the repair.
static void select_equalities(RelaxedProblem *relaxed, const double *iterate, double *scratch) {
    size_t dimension = relaxed->dimension;
    compute_constraint_jacobian(relaxed, iterate, scratch);
    for (size_t r = 0; r < relaxed->space->constraint_count; r++) {
        const InputConstraint *constraint = &relaxed->space->constraints[r];
        if (constraint->role != ROLE_EQUALITY || relaxed->equality_count == dimension) {
            continue;
        }
        // The basis overwrites the rows that have been read.
        double *row = memmove(&relaxed->jacobian[relaxed->equality_count * dimension],
                              &relaxed->jacobian[r * dimension], dimension * sizeof *row);
        double noise = input_constraint_evaluate(constraint, relaxed->x).rounding_error /
                       (constraint->scale * FINITE_DIFFERENCE_STEP);
        double min_norm = 1e-5 * sqrt(vector_dot(dimension, row, row)) + 10 * noise;
        if (vector_orthonormalize(dimension, relaxed->equality_count, relaxed->jacobian, row) >
            min_norm) {
            relaxed->selected[relaxed->equality_count++] = r;
        }
    }
}

static void select_constraints(RelaxedProblem *relaxed, const double *iterate, double *scratch) {
    if (relaxed->space->has_equalities) {
        select_equalities(relaxed, iterate, scratch);
    }
    relaxed->selected_count = relaxed->equality_count;
    for (size_t r = 0; r < relaxed->space->constraint_count; r++) {
        if (relaxed->space->constraints[r].role == ROLE_INEQUALITY) {
            relaxed->selected[relaxed->selected_count++] = r;
        }
    }
}

// False if no feature is free.
static bool set_bounds(RelaxedProblem *relaxed, GridMode grid_mode) {
    const Space *space = relaxed->space;
    bool any_free = false;
    for (size_t c = 0; c < relaxed->dimension; c++) {
        size_t v = relaxed->encoding->variable_indices[c];
        const Variable *variable = &space->variables[v];
        const Mixture *mixture = space->mixture_by_variable[v];
        Interval bounds = space_get_free_bounds(space, v, relaxed->x);
        bool can_move = (grid_mode != GRID_FIXED || variable->level_count == 0) &&
                        !(mixture && variable->log) && bounds.low < bounds.high;
        relaxed->row[c] = convert_to_unit(relaxed, c, relaxed->row[c]);
        relaxed->mixtures[c] = can_move && mixture ? mixture - space->mixtures + 1 : 0;
        relaxed->ranges[c] = variable->max - variable->min;
        relaxed->low[c] = can_move ? variable_to_unit(variable, bounds.low) : relaxed->row[c];
        relaxed->high[c] = can_move ? 1 : relaxed->row[c];
        any_free |= can_move;
    }
    for (size_t m = 1; m <= space->mixture_count; m++) {
        relaxed->free_totals[m] = sum_above_minima(relaxed, m, relaxed->row);
    }
    return any_free;
}

static RelaxedProblem allocate_problem(const AcquisitionProblem *problem, const double *x,
                                       Arena *arena) {
    const Space *space = problem->space;
    size_t feature_count = problem->encoding->feature_count;
    return (RelaxedProblem){
        .space = space,
        .encoding = problem->encoding,
        .dimension = problem->encoding->numeric_feature_count,
        .row = NEW(arena, double, feature_count),
        .model_row = NEW(arena, double, feature_count),
        .low = NEW(arena, double, feature_count),
        .high = NEW(arena, double, feature_count),
        .ranges = NEW(arena, double, feature_count),
        .mixtures = NEW(arena, size_t, feature_count),
        .free_totals = NEW(arena, double, space->mixture_count + 1),
        .x = COPY(arena, x, space->variable_count),
        .values = NEW(arena, double, space->constraint_count),
        .shifted_values = NEW(arena, double, space->constraint_count),
        .selected = NEW(arena, size_t, space->constraint_count),
        .jacobian = NEW(arena, double, (space->constraint_count * feature_count)),
    };
}

// Shifts each free feature on a grid by up to half a level, so that it rounds up or down at random.
static void add_rounding_noise(RelaxedProblem *relaxed, Random *random) {
    for (size_t c = 0; c < relaxed->dimension; c++) {
        size_t level_count =
            relaxed->space->variables[relaxed->encoding->variable_indices[c]].level_count;
        if (relaxed->encoding->level_counts[c] > 0) {
            double shift = random_uniform(random) - 0.5;
            relaxed->row[c] += is_free(relaxed, c) ? shift / (double)(level_count - 1) : 0;
        }
    }
}

gasurr_status relaxation_optimize(const AcquisitionProblem *problem, ConstrainedFunction function,
                                  RelaxationLimits limits, GridMode grid_mode, double *x,
                                  gasurr_error *error) {
    SCRATCH(scratch);
    RelaxedProblem relaxed = allocate_problem(problem, x, &scratch);
    double *iterate = NEW(&scratch, double, relaxed.dimension);
    TRY(arena_check(&scratch, error));
    relaxed.function = function;
    encoding_encode_points(problem->encoding, problem->space, 1, x, relaxed.row);
    if (!set_bounds(&relaxed, grid_mode)) {
        return GASURR_OK;
    }
    memcpy(iterate, relaxed.row, relaxed.dimension * sizeof *iterate);
    select_constraints(&relaxed, iterate, relaxed.model_row);
    LocalProblem local = {
        .dimension = relaxed.dimension,
        .low = relaxed.low,
        .high = relaxed.high,
        .objective = evaluate_objective,
        .user = &relaxed,
        .max_evaluations = limits.max_evaluations,
        .tolerance = limits.tolerance,
        .constraint_count = relaxed.selected_count + function.constraint_count,
        .equality_count = relaxed.equality_count,
        .constraint = evaluate_constraint,
    };
    TRY(local_optimizer_maximize(&local, iterate, error));
    normalize_mixtures(&relaxed, iterate);
    if (grid_mode == GRID_ROUND_STOCHASTIC) {
        add_rounding_noise(&relaxed, problem->random);
    }
    if (encoding_decode_point(problem->encoding, problem->space, compute_model_row(&relaxed),
                              relaxed.x)) {
        memcpy(x, relaxed.x, problem->space->variable_count * sizeof *x);
    }
    return GASURR_OK;
}
