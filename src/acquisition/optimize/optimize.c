#include "acquisition/optimize/optimize.h"

#include "acquisition/optimize/relaxation.h"
#include "ga/operators.h"

#include <math.h>
#include <string.h>

constexpr size_t RAW_SAMPLE_COUNT = 128;
constexpr size_t GENERATION_COUNT = 7;
constexpr size_t MAX_EXTRA_GENERATIONS = 40;
constexpr size_t NEIGHBOR_COUNT = 4;
constexpr size_t MAX_SCORED_CANDIDATES = 5000;

// The candidates of acquisition_sample_best().
constexpr size_t SAMPLED_OFFSPRING_COUNT = 32;
constexpr size_t SAMPLED_RANDOM_COUNT = 16;

static const RelaxationLimits POLISH_LIMITS = {.max_evaluations = 40, .tolerance = 1e-4};
static const RelaxationLimits LOCAL_SEARCH_LIMITS = {.max_evaluations = 15, .tolerance = 1e-7};

static bool has_grid(const FeatureEncoding *encoding) {
    for (size_t c = 0; c < encoding->numeric_feature_count; c++) {
        if (encoding->level_counts[c] > 0) {
            return true;
        }
    }
    return false;
}

// A polished point often converges beside another of its batch. It then moves just clear of that
// one, along the variable where that costs least. `moved` is scratch for a point.
static void accept_polished_point(AcquisitionProblem *problem, const double *x, double *moved,
                                  Candidate *best) {
    acquisition_problem_update_best(problem, x, best);
    const Separation *separation = problem->separation;
    const double *conflict = separation ? separation_find_conflict(separation, x) : nullptr;
    for (size_t i = 0; conflict && i < 2 * problem->space->variable_count; i++) {
        size_t v = i / 2;
        memcpy(moved, x, problem->space->variable_count * sizeof *x);
        moved[v] = separation_step_value(separation, v, conflict[v], i % 2);
        if (!isnan(moved[v]) && space_repair(problem->space, moved)) {
            acquisition_problem_update_best(problem, moved, best);
        }
    }
}

// Integers first move as if they were reals. Once they are rounded, the reals converge again.
static gasurr_status polish_candidate(AcquisitionProblem *problem, Candidate *candidate,
                                      gasurr_error *error) {
    if (!problem->is_differentiable) {
        return GASURR_OK;
    }
    SCRATCH(scratch);
    double *relaxed = COPY(&scratch, candidate->x, problem->space->variable_count);
    double *fixed = COPY(&scratch, candidate->x, problem->space->variable_count);
    double *moved = NEW(&scratch, double, problem->space->variable_count);
    TRY(arena_check(&scratch, error));
    ConstrainedFunction function = {.objective = problem->function};
    if (has_grid(problem->encoding)) {
        TRY(relaxation_optimize(problem, function, POLISH_LIMITS, GRID_ROUND_NEAREST, relaxed,
                                error));
        TRY(relaxation_optimize(problem, function, POLISH_LIMITS, GRID_FIXED, relaxed, error));
        accept_polished_point(problem, relaxed, moved, candidate);
    }
    TRY(relaxation_optimize(problem, function, POLISH_LIMITS, GRID_FIXED, fixed, error));
    accept_polished_point(problem, fixed, moved, candidate);
    return GASURR_OK;
}

static gasurr_status init_evolution(Evolution *evolution, AcquisitionProblem *problem,
                                    const AcquisitionOptimizerOptions *options, Arena *arena,
                                    gasurr_error *error) {
    *evolution = (Evolution){.space = problem->space,
                             .random = problem->random,
                             .fitness = acquisition_problem_score,
                             .user = problem,
                             .population_size = options->population,
                             .options = options->ga_options};
    return evolution_init(evolution, arena, error);
}

// Evolves the offspring of the first `parent_count` parents, or random points if that is 0.
static gasurr_status run_ga_restart(AcquisitionProblem *problem,
                                    const AcquisitionOptimizerOptions *options, size_t parent_count,
                                    Candidate *best, gasurr_error *error) {
    SCRATCH(scratch);
    Evolution evolution;
    TRY(init_evolution(&evolution, problem, options, &scratch, error));
    TRY(evolution_add_offspring(&evolution, options->parents, parent_count, RAW_SAMPLE_COUNT,
                                error));
    // No gradient polishes a permutation, so the GA runs longer.
    size_t extra_count =
        min_size(problem->encoding->permutation_feature_count, MAX_EXTRA_GENERATIONS);
    TRY(evolution_run(&evolution, GENERATION_COUNT + extra_count, error));
    if (evolution.member_count > 0) {
        TRY(polish_candidate(problem, &(Candidate){evolution.points, evolution.scores[0]}, error));
        acquisition_problem_update_best(problem, evolution.points, best);
    }
    return GASURR_OK;
}

// Moves one discrete variable to an adjacent level, or to another category.
static void mutate_discrete(const AcquisitionProblem *problem, double *x) {
    const FeatureEncoding *encoding = problem->encoding;
    size_t index = 0;
    for (size_t c = 0, discrete_count = 0; c < encoding->feature_count; c++) {
        if (encoding->level_counts[c] > 0 && random_index(problem->random, ++discrete_count) == 0) {
            index = encoding->variable_indices[c];
        }
    }
    if (!isnan(x[index])) {
        bool up = random_bits(problem->random) & 1;
        x[index] = ga_step_level(&problem->space->domains[index], x[index], up, problem->random);
    }
    space_repair(problem->space, x);
}

// Tries discrete neighbours of the first parent, each with its reals optimised again. The GA misses
// these, because a discrete step improves the score only once the reals have followed it.
static gasurr_status run_local_search(AcquisitionProblem *problem,
                                      const AcquisitionOptimizerOptions *options, double *x,
                                      Candidate *best, gasurr_error *error) {
    ConstrainedFunction function = options->local_function;
    const FeatureEncoding *encoding = problem->encoding;
    bool is_mixed = encoding_count_continuous(encoding) + encoding->constant_feature_count <
                    encoding->feature_count;
    size_t count = (is_mixed ? NEIGHBOR_COUNT : 0) + (function.constraint_count ? 1 + is_mixed : 0);
    for (size_t i = 0; i < count; i++) {
        // In turn: the relaxed optimum, a neighbour of it, that optimum, a neighbour of the parent.
        if (i % 4 != 1) {
            memcpy(x, options->parents, problem->space->variable_count * sizeof *x);
        }
        if (i % 2 == 0) {
            TRY(relaxation_optimize(problem, function, LOCAL_SEARCH_LIMITS, GRID_ROUND_STOCHASTIC,
                                    x, error));
        } else {
            mutate_discrete(problem, x);
        }
        if (is_mixed) {
            TRY(relaxation_optimize(problem, function, LOCAL_SEARCH_LIMITS, GRID_FIXED, x, error));
        }
        acquisition_problem_update_best(problem, x, best);
    }
    return GASURR_OK;
}

static gasurr_status search_candidates(AcquisitionProblem *problem,
                                       const AcquisitionOptimizerOptions *options, Candidate *best,
                                       gasurr_error *error) {
    SCRATCH(scratch);
    Evolution evolution = {.space = problem->space,
                           .random = problem->random,
                           .fitness = acquisition_problem_score,
                           .user = problem,
                           .population_size = options->population};
    TRY(evolution_init(&evolution, &scratch, error));
    TRY(evolution_search_candidates(&evolution, options->parents, options->parent_count,
                                    MAX_SCORED_CANDIDATES, error));
    if (evolution.member_count > 0) {
        acquisition_problem_update_best(problem, evolution.points, best);
    }
    return GASURR_OK;
}

// One population would converge to one mode. The mode beside the best trials is often too narrow
// for random points to find, and yet would hide the other modes from them.
gasurr_status acquisition_optimize(AcquisitionProblem *problem,
                                   const AcquisitionOptimizerOptions *options, Candidate *best,
                                   gasurr_error *error) {
    SCRATCH(scratch);
    double *x = NEW(&scratch, double, problem->space->variable_count);
    Candidate neighbor = {NEW(&scratch, double, problem->space->variable_count), -INFINITY};
    TRY(arena_check(&scratch, error));
    best->score = -INFINITY;
    if (space_has_candidates(problem->space)) {
        return search_candidates(problem, options, best, error);
    }
    TRY(run_ga_restart(problem, options, options->parent_count, best, error));
    if (options->is_local) {
        return GASURR_OK;
    }
    if (options->local_function.objective && problem->is_differentiable &&
        problem->encoding->numeric_feature_count > 0) {
        TRY(run_local_search(problem, options, x, &neighbor, error));
    }
    if (neighbor.score > -INFINITY) {
        TRY(polish_candidate(problem, &neighbor, error));
        acquisition_problem_update_best(problem, neighbor.x, best);
    }
    return run_ga_restart(problem, options, 0, best, error);
}

gasurr_status acquisition_sample_best(AcquisitionProblem *problem,
                                      const AcquisitionOptimizerOptions *options, Candidate *best,
                                      gasurr_error *error) {
    SCRATCH(scratch);
    Evolution evolution;
    TRY(init_evolution(&evolution, problem, options, &scratch, error));
    TRY(evolution_add_offspring(&evolution, options->parents, options->parent_count,
                                SAMPLED_OFFSPRING_COUNT, error));
    TRY(evolution_add_offspring(&evolution, nullptr, 0,
                                options->is_local ? 0 : SAMPLED_RANDOM_COUNT, error));
    best->score = evolution.member_count > 0 ? evolution.scores[0] : -INFINITY;
    memcpy(best->x, evolution.points, problem->space->variable_count * sizeof *best->x);
    return GASURR_OK;
}
