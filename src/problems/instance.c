// An instance evaluates f(z* + R (x - x*)), where z* minimises f. Stored results depend on the
// order of the random draws, so it must not change.
#include "problems/instance.h"

#include "base/number.h"
#include "base/random.h"
#include "numeric/vector.h"

#include <math.h>

constexpr size_t DEFAULT_DIMENSION = 10;
constexpr double SHIFT_MARGIN = 0.1; // of the range, between x* and each bound
constexpr size_t INTEGER_LEVEL_COUNT = 11;

static const char *const LABELS[] = {"a", "b", "c", "d", "e"};
static const gasurr_output OUTPUT = {.name = "y", .goal = GASURR_MINIMIZE};

typedef struct {
    double minimizer, shifted_minimizer; // z* and x*
    double *offsets;                     // of a discrete variable: x - x* at each level
} Coordinate;

typedef struct {
    const TestFunction *function;
    size_t dimension;
    Coordinate *coordinates;
    double **reflections; // R as Householder vectors of length 1, 2, ...; nullptr for the identity
} Instance;

static double evaluate_instance(const void *data, const double *x) {
    const Instance *instance = data;
    double z[MAX_BUILTIN_DIMENSION] = {};
    for (size_t i = 0; i < instance->dimension; i++) {
        const Coordinate *coordinate = &instance->coordinates[i];
        z[i] = coordinate->offsets ? coordinate->offsets[lround(x[i])]
                                   : x[i] - coordinate->shifted_minimizer;
    }
    for (size_t k = 0; instance->reflections && k < instance->dimension; k++) {
        double projection = vector_dot(k + 1, instance->reflections[k], z);
        for (size_t i = 0; i <= k; i++) {
            z[i] -= 2 * projection * instance->reflections[k][i];
        }
    }
    for (size_t i = 0; i < instance->dimension; i++) {
        z[i] += instance->coordinates[i].minimizer;
    }
    return instance->function->evaluate(instance->dimension, z);
}

static void normalize_vector(size_t count, double *vector) {
    double norm = sqrt(vector_dot(count, vector, vector));
    for (size_t i = 0; norm > 0 && i < count; i++) {
        vector[i] /= norm;
    }
}

// Reflection k maps axis k to a uniform direction in the first k + 1 coordinates, so their product
// is a uniformly distributed orthogonal matrix, at a quadratic cost.
static gasurr_status draw_rotation(Instance *instance, Random *random, Arena *arena,
                                   gasurr_error *error) {
    instance->reflections = NEW(arena, double *, instance->dimension);
    for (size_t k = 0; k < instance->dimension; k++) {
        double *vector = NEW(arena, double, k + 1);
        TRY(arena_check(arena, error));
        for (size_t i = 0; i <= k; i++) {
            vector[i] = random_normal(random);
        }
        normalize_vector(k + 1, vector);
        vector[k] -= 1;
        normalize_vector(k + 1, vector);
        instance->reflections[k] = vector;
    }
    return GASURR_OK;
}

// The levels are evenly spaced, and one lies at x*, so the minimum is unchanged. A categorical's
// are shuffled, so that the order of its labels carries no information.
static gasurr_status discretize_variable(gasurr_variable *variable, Coordinate *coordinate,
                                         bool is_categorical, Random *random, Arena *arena,
                                         gasurr_error *error) {
    size_t count = is_categorical ? COUNT_OF(LABELS) : INTEGER_LEVEL_COUNT;
    size_t order[COUNT_OF(LABELS)];
    random_permutation(random, COUNT_OF(order), order);
    coordinate->offsets = NEW(arena, double, count);
    TRY(arena_check(arena, error));
    double step = (variable->max - variable->min) / (double)(count - 1);
    double best_level = round((coordinate->shifted_minimizer - variable->min) / step);
    for (size_t level = 0; level < count; level++) {
        coordinate->offsets[is_categorical ? order[level] : level] =
            ((double)level - best_level) * step;
    }
    *variable = is_categorical
                    ? (gasurr_variable){variable->name, GASURR_CATEGORICAL, .count = count,
                                        .labels = LABELS}
                    : (gasurr_variable){variable->name, GASURR_INTEGER, .max = (double)(count - 1)};
    return GASURR_OK;
}

gasurr_status instance_create(Builtin *builtin, BuiltinParameters *parameters, Arena *arena,
                              gasurr_error *error) {
    const TestFunction *function = builtin->data;
    size_t dimension = parameters->dimension ? parameters->dimension : DEFAULT_DIMENSION;
    size_t min_dimension = max_size(function->min_dimension, parameters->mixed ? 2 : 1);
    if (dimension < min_dimension) {
        return error_invalid(error, "dimension is %zu; expected at least %zu for %s%s", dimension,
                             min_dimension, parameters->mixed ? "a mixed " : "", builtin->name);
    }
    Instance *instance = NEW(arena, Instance, 1);
    Coordinate *coordinates = NEW(arena, Coordinate, dimension);
    gasurr_variable *variables = NEW(arena, gasurr_variable, dimension);
    TRY(arena_check(arena, error));
    *instance = (Instance){function, dimension, .coordinates = coordinates};
    Random random = random_create_stream(parameters->instance, dimension);
    double minimizer[MAX_BUILTIN_DIMENSION] = {};
    for (size_t i = 0; i < dimension; i++) {
        variables[i] = (gasurr_variable){arena_format(arena, "x%zu", i + 1), GASURR_REAL,
                                         .min = function->low, .max = function->high};
        minimizer[i] = function->get_minimizer ? function->get_minimizer(i) : function->minimizer;
        double fraction = SHIFT_MARGIN + (1 - 2 * SHIFT_MARGIN) * random_uniform(&random);
        double shifted = function->low + fraction * (function->high - function->low);
        coordinates[i] = (Coordinate){
            minimizer[i], .shifted_minimizer = parameters->instance ? shifted : minimizer[i]};
    }
    TRY(parameters->instance ? draw_rotation(instance, &random, arena, error) : GASURR_OK);
    for (size_t k = 0; parameters->mixed && k < dimension / 2; k++) {
        size_t i = dimension - dimension / 2 + k;
        TRY(discretize_variable(&variables[i], &coordinates[i], k % 2 == 0, &random, arena, error));
    }
    parameters->dimension = dimension;
    builtin->problem = (gasurr_problem){
        .variable_count = dimension, .variables = variables, .output_count = 1, .outputs = &OUTPUT};
    builtin->optimum = function->evaluate(dimension, minimizer);
    builtin->evaluate_instance = evaluate_instance;
    builtin->data = instance;
    return arena_check(arena, error);
}
