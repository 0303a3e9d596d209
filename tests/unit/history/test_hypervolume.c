// Pareto fronts and hypervolume, against independently computed values.
#include "base/number.h"
#include "base/random.h"
#include "support/hypervolume_fixture.h"

#include <math.h>

constexpr size_t SIDE = 6;

// Integers from 0 to SIDE, so that there are many ties.
static void draw_points(Random *random, size_t objective_count, size_t count,
                        ObjectiveVector *points) {
    for (size_t i = 0; i < count; i++) {
        points[i] = (ObjectiveVector){};
        for (size_t g = 0; g < objective_count; g++) {
            points[i].values[g] = (double)random_index(random, SIDE + 1);
        }
    }
}

START_TEST(test_hypervolume_equals_dominated_cell_count) {
    SCRATCH(scratch);
    Random random = random_create_stream(1, _i);
    size_t objective_count = 2 + _i % 3;
    ObjectiveVector points[9];
    draw_points(&random, objective_count, COUNT_OF(points), points);
    double cells = 0;
    for (size_t cell = 0; cell < (size_t)pow(SIDE, (double)objective_count); cell++) {
        ObjectiveVector corner = {};
        for (size_t g = 0, rest = cell; g < objective_count; g++, rest /= SIDE) {
            corner.values[g] = (double)(rest % SIDE + 1);
        }
        bool is_dominated = false;
        for (size_t i = 0; i < COUNT_OF(points); i++) {
            is_dominated |= pareto_weakly_dominates(&points[i], &corner);
        }
        cells += is_dominated;
    }
    ck_assert(build_decomposition(objective_count, (ObjectiveVector){}, COUNT_OF(points), points,
                                  &scratch)
                  .hypervolume == cells);
    size_t count = pareto_filter_nondominated(COUNT_OF(points), points);
    ck_assert(build_decomposition(objective_count, (ObjectiveVector){}, count, points, &scratch)
                  .hypervolume == cells);
}

// A point's rank is one more than the highest rank among those that dominate it.
START_TEST(test_nsga2_fitness_gives_nondomination_rank) {
    Random random = random_create_stream(2, _i);
    ObjectiveVector points[60];
    double fitnesses[COUNT_OF(points)];
    draw_points(&random, 2 + _i % 3, COUNT_OF(points), points);
    ck_assert_int_eq(pareto_compute_nsga2_fitness(COUNT_OF(points), points, fitnesses, nullptr),
                     GASURR_OK);
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        double rank = 0;
        for (size_t j = 0; j < COUNT_OF(points); j++) {
            if (pareto_dominates(&points[j], &points[i])) {
                rank = fmax(rank, floor(-fitnesses[j]) + 1);
            }
        }
        ck_assert(floor(-fitnesses[i]) == rank);
    }
}

START_TEST(test_nsga2_fitness_prefers_extreme_and_isolated_points) {
    const ObjectiveVector points[] = {{{0, 10}}, {{1, 9}}, {{2, 8}}, {{6, 4}}, {{10, 0}}};
    double fitnesses[COUNT_OF(points)];
    ck_assert_int_eq(pareto_compute_nsga2_fitness(COUNT_OF(points), points, fitnesses, nullptr),
                     GASURR_OK);
    ck_assert(fitnesses[0] == fitnesses[4] && fitnesses[4] > fitnesses[3]);
    ck_assert(fitnesses[3] > fitnesses[2] && fitnesses[2] > fitnesses[1]);
    ck_assert_uint_eq(pareto_find_compromise(COUNT_OF(points), points), 3);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_hypervolume_equals_dominated_cell_count, 0, 30);
    tcase_add_loop_test(tests, test_nsga2_fitness_gives_nondomination_rank, 0, 12);
    tcase_add_test(tests, test_nsga2_fitness_prefers_extreme_and_isolated_points);
}
