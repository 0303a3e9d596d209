// Scalable problems of one permutation: a tour depends on adjacency, and a flow shop on position.
#include "problems/problems.h"

#include "base/number.h"
#include "base/random.h"
#include "space/permutation.h"

#include <math.h>
#include <stdlib.h>

constexpr size_t DEFAULT_ITEM_COUNT = 12;
constexpr size_t MIN_ITEM_COUNT = 3;
constexpr size_t MACHINE_COUNT = 5;
constexpr size_t MAX_PROCESSING_TIME = 99;

typedef struct {
    gasurr_variable variable;
    const char *labels[GASURR_MAX_PERMUTATION_ITEMS];
    double angles[GASURR_MAX_PERMUTATION_ITEMS];               // of each city on the unit circle
    double times[GASURR_MAX_PERMUTATION_ITEMS][MACHINE_COUNT]; // of each job
} PermutationInstance;

static gasurr_status create_instance(Builtin *builtin, BuiltinParameters *parameters,
                                     const char *label_prefix, PermutationInstance **created,
                                     Arena *arena, gasurr_error *error) {
    size_t count = parameters->dimension ? parameters->dimension : DEFAULT_ITEM_COUNT;
    if (count < MIN_ITEM_COUNT || count > GASURR_MAX_PERMUTATION_ITEMS) {
        return error_invalid(error, "dimension is %zu; expected %zu to %d for %s", count,
                             MIN_ITEM_COUNT, GASURR_MAX_PERMUTATION_ITEMS, builtin->name);
    }
    if (parameters->mixed) {
        return error_invalid(error, "%s has no mixed variant", builtin->name);
    }
    PermutationInstance *instance = NEW(arena, PermutationInstance, 1);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < count; i++) {
        instance->labels[i] = arena_format(arena, "%s%zu", label_prefix, i + 1);
    }
    instance->variable =
        (gasurr_variable){"order", GASURR_PERMUTATION, .count = count, .labels = instance->labels};
    parameters->dimension = count;
    builtin->problem.variable_count = 1;
    builtin->problem.variables = &instance->variable;
    builtin->data = *created = instance;
    return arena_check(arena, error);
}

static double sum_chords(size_t count, const double *angles) {
    double length = 0;
    for (size_t i = 0; i < count; i++) {
        length += 2 * fabs(sin((angles[i] - angles[(i + 1) % count]) / 2));
    }
    return length;
}

static double evaluate_tour(const void *data, const double *x) {
    const PermutationInstance *instance = data;
    Permutation tour = permutation_decode(instance->variable.count, *x);
    double angles[GASURR_MAX_PERMUTATION_ITEMS] = {};
    for (size_t i = 0; i < tour.count; i++) {
        angles[i] = instance->angles[tour.items[i]];
    }
    return sum_chords(tour.count, angles);
}

// The cities are in convex position, so the shortest tour follows the circle.
static gasurr_status instantiate_tour(Builtin *builtin, BuiltinParameters *parameters, Arena *arena,
                                      gasurr_error *error) {
    PermutationInstance *instance;
    TRY(create_instance(builtin, parameters, "city", &instance, arena, error));
    size_t count = parameters->dimension;
    Random random = random_create_stream(parameters->instance, count);
    double sorted[GASURR_MAX_PERMUTATION_ITEMS] = {};
    for (size_t i = 0; i < count; i++) {
        double fraction =
            parameters->instance ? random_uniform(&random) : (double)i / (double)count;
        sorted[i] = instance->angles[i] = 2 * M_PI * fraction;
    }
    qsort(sorted, count, sizeof *sorted, compare_numbers);
    builtin->optimum = sum_chords(count, sorted);
    return GASURR_OK;
}

static double evaluate_flow_shop(const void *data, const double *x) {
    const PermutationInstance *instance = data;
    Permutation jobs = permutation_decode(instance->variable.count, *x);
    double completion_times[MACHINE_COUNT + 1] = {};
    for (size_t i = 0; i < jobs.count; i++) {
        for (size_t m = 0; m < MACHINE_COUNT; m++) {
            completion_times[m + 1] = fmax(completion_times[m + 1], completion_times[m]) +
                                      instance->times[jobs.items[i]][m];
        }
    }
    return completion_times[MACHINE_COUNT];
}

static gasurr_status instantiate_flow_shop(Builtin *builtin, BuiltinParameters *parameters,
                                           Arena *arena, gasurr_error *error) {
    PermutationInstance *instance;
    TRY(create_instance(builtin, parameters, "job", &instance, arena, error));
    Random random = random_create_stream(parameters->instance, parameters->dimension);
    for (size_t i = 0; i < parameters->dimension; i++) {
        for (size_t m = 0; m < MACHINE_COUNT; m++) {
            instance->times[i][m] = (double)(1 + random_index(&random, MAX_PROCESSING_TIME));
        }
    }
    return GASURR_OK;
}

static const gasurr_output LENGTH = {.name = "length", .goal = GASURR_MINIMIZE};
static const gasurr_output MAKESPAN = {.name = "makespan", .goal = GASURR_MINIMIZE};

const Builtin builtin_tour = {
    .name = "tour",
    .problem = {.output_count = 1, .outputs = &LENGTH},
    .instantiate = instantiate_tour,
    .evaluate_instance = evaluate_tour,
};

const Builtin builtin_flow_shop = {
    .name = "flow-shop",
    .problem = {.output_count = 1, .outputs = &MAKESPAN},
    .optimum = NAN,
    .instantiate = instantiate_flow_shop,
    .evaluate_instance = evaluate_flow_shop,
};
