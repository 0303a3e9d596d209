// The genetic algorithm, on any function that is cheap enough to call for whole generations.
#pragma once

#include "ga/options.h"
#include "space/point_set.h"
#include "space/space.h"

// Higher scores are better. -INFINITY marks a point that must not be chosen.
typedef void BatchFitness(void *user, size_t count, const double *points, double *scores);

// Set the first six fields, then call evolution_init().
typedef struct {
    const Space *space;
    Random *random;
    BatchFitness *fitness;
    void *user;
    size_t population_size; // of the population; the best of parents and offspring survive
    const Options *options; // optional: values of GA_OPTIONS

    GaOperators operators;
    size_t member_count;
    double *points, *scores; // the population, best first
    double *offspring, *offspring_scores;
    PointSet scored_points; // so that no point is scored twice
} Evolution;

[[nodiscard]] gasurr_status evolution_init(Evolution *evolution, Arena *arena, gasurr_error *error);

// Evaluates `count` offspring of `parents`, which are sorted best first, and keeps the best
// population_size individuals. Without parents the offspring are random points.
[[nodiscard]] gasurr_status evolution_add_offspring(Evolution *evolution, const double *parents,
                                                    size_t parent_count, size_t count,
                                                    gasurr_error *error);

// For a space with candidates: evaluates all of at most `max_count` rows. Of a longer list it
// evaluates up to so many: a random sample, and then the nearest rows of `parents` and of the best.
[[nodiscard]] gasurr_status evolution_search_candidates(Evolution *evolution, const double *parents,
                                                        size_t parent_count, size_t max_count,
                                                        gasurr_error *error);

// Uses the population as parents, with population_size offspring in each generation.
[[nodiscard]] gasurr_status evolution_run(Evolution *evolution, size_t generation_count,
                                          gasurr_error *error);
