// Regret with an objective given as a formula, and with its value alone. docs/benchmarks.md gives
// the method.
//
//     formulas [RUNS [FIRST_SEED]]
#include "base/number.h"
#include "base/random.h"

#include <gasurr/optimizer.h>

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

constexpr size_t DIMENSION = 4;
constexpr size_t BUDGET = 20;
constexpr size_t MAX_RUNS = 1000;
constexpr size_t REFERENCE_STEPS = 100'000;

typedef struct {
    const char *formula; // of the variables a to d, and the measured outputs u and v
    double (*compute)(const double *x, double u, double v);
} Problem;

static double compute_profit(const double *x, double u, double) {
    return 3 * u - 2 * (x[0] > 0.3) * x[1] - exp(2 * x[2]) / 4;
}

static double compute_selectivity(const double *, double u, double v) {
    return u / (u + square(v));
}

static double compute_weaker(const double *, double u, double v) {
    return fmin(u, v);
}

static double compute_deviation(const double *, double u, double v) {
    return -fabs(u - 0.6) - fabs(v - 0.5);
}

static const Problem PROBLEMS[] = {
    {"3 * u - 2 * (a > 0.3) * b - exp(2 * c) / 4", compute_profit},
    {"u / (u + v^2)", compute_selectivity},
    {"min(u, v)", compute_weaker},
    {"-abs(u - 0.6) - abs(v - 0.5)", compute_deviation},
};

typedef struct {
    const Problem *problem;
    double centers[2][DIMENSION]; // of the peaks of u and v
} Instance;

static int evaluate(const double *x, double *outputs, void *user) {
    const Instance *instance = user;
    for (size_t k = 0; k < 2; k++) {
        double distance2 = 0;
        for (size_t i = 0; i < DIMENSION; i++) {
            distance2 += square(x[i] - instance->centers[k][i]);
        }
        outputs[1 + k] = exp(-1.5 * distance2);
    }
    outputs[0] = instance->problem->compute(x, outputs[1], outputs[2]);
    return 0;
}

// By a random search whose steps have every scale.
static double find_optimum(Instance *instance, Random *random) {
    double best[DIMENSION] = {}, optimum = -INFINITY;
    for (size_t step = 0; step < REFERENCE_STEPS; step++) {
        double x[DIMENSION], outputs[3], scale = pow(10, -4 * random_uniform(random));
        for (size_t i = 0; i < DIMENSION; i++) {
            x[i] = clamp(best[i] + scale * random_normal(random), 0, 1);
        }
        evaluate(x, outputs, instance);
        for (size_t i = 0; i < DIMENSION && outputs[0] > optimum; i++) {
            best[i] = x[i];
        }
        optimum = fmax(optimum, outputs[0]);
    }
    return optimum;
}

static double run_search(Instance *instance, uint64_t seed, bool uses_formula) {
    static const gasurr_variable VARIABLES[] = {
        {"a", .max = 1}, {"b", .max = 1}, {"c", .max = 1}, {"d", .max = 1}};
    gasurr_output outputs[] = {
        {"y", GASURR_MAXIMIZE, .formula = uses_formula ? instance->problem->formula : nullptr},
        {.name = "u"},
        {.name = "v"}};
    gasurr_problem problem = {DIMENSION, VARIABLES, COUNT_OF(outputs), .outputs = outputs};
    double x[DIMENSION], values[COUNT_OF(outputs)];
    gasurr_error error;
    if (gasurr_optimize(&problem, &(gasurr_settings){.seed = seed, .budget = BUDGET}, evaluate,
                        instance, x, values, &error) != GASURR_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
    return values[0];
}

int main(int argc, char **argv) {
    size_t run_count = min_size(argc > 1 ? strtoul(argv[1], nullptr, 10) : 20, MAX_RUNS);
    uint64_t first_seed = argc > 2 ? strtoul(argv[2], nullptr, 10) : 0;
    for (const Problem *problem = PROBLEMS; problem < PROBLEMS + COUNT_OF(PROBLEMS); problem++) {
        double regrets[2][MAX_RUNS];
        for (size_t run = 0; run < run_count; run++) {
            Random random = random_create_stream(~(first_seed + run), 0);
            Instance instance = {.problem = problem};
            for (size_t i = 0; i < 2 * DIMENSION; i++) {
                instance.centers[i / DIMENSION][i % DIMENSION] = random_uniform(&random);
            }
            double optimum = find_optimum(&instance, &random);
            for (size_t k = 0; k < 2; k++) {
                regrets[k][run] = optimum - run_search(&instance, first_seed + run, k);
            }
        }
        printf("%s: median regret %.2g with the formula, %.2g without\n", problem->formula,
               gsl_stats_median(regrets[1], 1, run_count),
               gsl_stats_median(regrets[0], 1, run_count));
    }
}
