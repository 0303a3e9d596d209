// What a point is: its variables and the constraints known in advance.
#pragma once

#include "space/mixture.h"
#include "space/output_formula.h"

// The MCMC states: feasible, and uniformly distributed over a constrained space.
typedef struct {
    double *states;           // with a value for every variable, active or not
    double feasible_fraction; // of unconstrained draws that are valid
    bool is_fraction_known;
} Chains;

constexpr size_t MAX_LOWER_LEVELS = 4;

// The values of the fidelity variable, other than its target, that the search may use.
typedef struct {
    size_t variable;
    size_t count; // 0 without such a variable
    double values[MAX_LOWER_LEVELS];
} FidelityLevels;

// Sampling and repair use its workspace, so they are not thread-safe.
typedef struct {
    size_t variable_count;
    const Variable *variables;
    const char *const *names; // of the variables
    size_t mixture_count;
    const Mixture *mixtures;

    const Variable *domains; // the variables, with roles and per_batch values fixed
    const Mixture *const *mixture_by_variable;     // each variable's, or nullptr
    const Conditions *when;                        // each variable's
    const size_t *dependency_order;                // a topological order of the variables by `when`
    bool has_conditions, has_per_batch, has_roles; // some variable is
    FidelityLevels fidelity;
    size_t constraint_count;
    const InputConstraint *constraints;
    bool has_equalities;
    const OutputFormula *formulas; // of each output; nullptr if none has one
    size_t start_count;
    const double *start_points;
    const struct CandidateList *candidates; // optional: no other point is valid

    bool is_simple; // every draw and every repair gives a valid point
    size_t constrained_count;
    const size_t *constrained_variables; // those that affect feasibility
    size_t operations_per_check;         // in terms evaluated
    Chains chains;                       // unless it is simple
    double *workspace;                   // for WORKSPACE_POINT_COUNT points
    bool *conflicting; // after an error of several entries; indexed as `invalid_index`
} Space;

static inline bool space_has_candidates(const Space *space) {
    return space->candidates;
}

// The same space, in which the points between the candidates are valid too.
static inline Space space_without_candidates(const Space *space) {
    Space copy = *space;
    copy.candidates = nullptr;
    return copy;
}

// The first three serve MCMC or a projection, the next subset simulation, and the last a repair.
constexpr size_t WORKSPACE_POINT_COUNT = 5;

// Validates the problem's variables, constraints and start points, and copies them into the arena.
// On GASURR_INVALID, `*invalid_index` (if not nullptr) is the invalid entry, counting through
// variables, mixtures, rules, outputs and start points, or SIZE_MAX if no single entry is the
// cause.
[[nodiscard]] gasurr_status space_init(Space *space, const gasurr_problem *problem, Arena *arena,
                                       size_t *invalid_index, gasurr_error *error);

// The first steps of that: only the variables, their conditions and the mixtures.
[[nodiscard]] gasurr_status space_init_variables(Space *space, const gasurr_problem *problem,
                                                 Arena *arena, size_t *invalid_index,
                                                 gasurr_error *error);

// What an expression may name: the variables, and the outputs of the space's `problem`.
SymbolTable space_get_symbols(const Space *space, const gasurr_problem *problem);

// The subspace where the per_batch variables are as in the valid point `x`. It can repair points at
// once, and sample them after space_init_chains().
[[nodiscard]] gasurr_status space_fix_variables(Space *subspace, const Space *space,
                                                const double *x, Arena *arena, gasurr_error *error);

// Initialises the chains, using any known valid points. If it finds no valid point it returns
// GASURR_INVALID without a message, and leaves the chains at their least infeasible states.
[[nodiscard]] gasurr_status space_init_chains(Space *space, const double *known_points,
                                              size_t known_count, Arena *arena,
                                              gasurr_error *error);

// The index of the variable with this name, or an error that suggests the nearest.
[[nodiscard]] gasurr_status space_find_variable(const Space *space, const char *name, size_t *index,
                                                gasurr_error *error);

// A valid point, drawn uniformly.
void space_sample(const Space *space, Random *random, double *x);

// Moves `x` to a valid point nearby, and says whether it found one. Every proposed point passes
// through here.
bool space_repair(const Space *space, double *x);

// Sets the variables whose conditions fail to NaN (inactive), and gives each other NaN a value.
void space_apply_conditions(const Space *space, double *x);

// Whether `x` is within the bounds, on the grids and within the constraints; and if not, why.
bool space_is_valid_point(const Space *space, const double *x);
[[nodiscard]] gasurr_status space_check_point(const Space *space, const double *x,
                                              gasurr_error *error);

// An error unless the variable has a value exactly where its `when` holds.
[[nodiscard]] gasurr_status space_check_presence(const Space *space, size_t variable,
                                                 const double *x, gasurr_error *error);

// Whether a result measured at `x` may become the best. This ignores the grids, and tolerates
// rounding and dosing error at the bounds and constraints. The error gives the reason.
[[nodiscard]] gasurr_status space_check_observation(const Space *space, const double *x,
                                                    gasurr_error *error);

static inline bool space_admits_observation(const Space *space, const double *x) {
    return space_check_observation(space, x, nullptr) == GASURR_OK;
}

// Whether a told value violates the variable's bounds by more than that tolerance.
bool space_is_out_of_bounds(const Variable *variable, double value);

// The interval in which a variable may vary continuously from `x`. It is a single value for a
// categorical, an inactive variable or an unused component.
Interval space_get_free_bounds(const Space *space, size_t variable, const double *x);

typedef struct {
    double point_count; // infinite with a continuous real
    bool is_exact;
} SpaceSize;

[[nodiscard]] gasurr_status space_compute_size(const Space *space, SpaceSize *size,
                                               gasurr_error *error);
