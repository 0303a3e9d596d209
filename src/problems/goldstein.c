// The mixed Goldstein function of Pelamatti et al. (2019), without its constraint.
#include "base/number.h"
#include "problems/problems.h"

static const char *const LABELS[] = {"a", "b", "c"};
static const double LEVELS[] = {20, 50, 80};

static const gasurr_variable VARIABLES[] = {
    {.name = "x1", .max = 100},
    {.name = "x2", .max = 100},
    {.name = "z1", .type = GASURR_CATEGORICAL, .count = COUNT_OF(LABELS), .labels = LABELS},
    {.name = "z2", .type = GASURR_CATEGORICAL, .count = COUNT_OF(LABELS), .labels = LABELS},
};
static const gasurr_output OUTPUT = {.name = "y", .goal = GASURR_MINIMIZE};

static void evaluate(const double *x, double *outputs) {
    double a = x[0], b = x[1], c = LEVELS[(size_t)x[2]], d = LEVELS[(size_t)x[3]];
    double main_effects = a * (0.184901 + a * a * (-5.02914e-6 + 7.72522e-8 * a)) - 0.0870775 * b +
                          c * (-0.106959 + 7.98772e-6 * c * c) +
                          d * (0.00242482 + 1.32851e-6 * d * d);
    double two_way_terms = -a * (0.00146393 * b + 0.00301588 * c + 0.00272291 * d) +
                           b * (0.0017004 * c + 0.0038428 * d) - 0.000198969 * c * d;
    double three_way_terms =
        a * b * (1.86025e-5 * c - 1.88719e-6 * d) + c * d * (2.50923e-5 * a - 5.62199e-5 * b);
    outputs[0] = 53.3108 + main_effects + two_way_terms + three_way_terms;
}

const Builtin builtin_goldstein = {
    .name = "goldstein",
    .problem = {.variable_count = COUNT_OF(VARIABLES),
                .variables = VARIABLES,
                .output_count = 1,
                .outputs = &OUTPUT},
    .optimum = 38.084713,
    .evaluate = evaluate,
};
