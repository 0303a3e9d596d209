// One variable and six local maxima: the usual first example of Bayesian optimisation.
#include "problems/problems.h"

#include <math.h>

static const gasurr_variable VARIABLE = {.name = "x", .max = 1};
static const gasurr_output OUTPUT = {.name = "y", .goal = GASURR_MAXIMIZE};

static void evaluate(const double *x, double *outputs) {
    outputs[0] = sin(12 * M_PI * *x) / (1 + *x) + 2 * cos(7 * M_PI * *x) * pow(*x, 5);
}

const Builtin builtin_wavy = {
    .name = "wavy",
    .problem = {.variable_count = 1, .variables = &VARIABLE, .output_count = 1, .outputs = &OUTPUT},
    .optimum = 1.48583,
    .evaluate = evaluate,
};
