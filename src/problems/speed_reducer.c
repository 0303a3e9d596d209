// Golinski's speed reducer: the lightest gearbox under eleven constraints, each normalised to a
// maximum of 1.
#include "base/number.h"
#include "problems/problems.h"

#include <math.h>
#include <string.h>

static const gasurr_variable VARIABLES[] = {
    {.name = "width", .min = 2.6, .max = 3.6},
    {.name = "module", .min = 0.7, .max = 0.8},
    {.name = "teeth", .type = GASURR_INTEGER, .min = 17, .max = 28},
    {.name = "length1", .min = 7.3, .max = 8.3},
    {.name = "length2", .min = 7.8, .max = 8.3},
    {.name = "diameter1", .min = 2.9, .max = 3.9},
    {.name = "diameter2", .min = 5, .max = 5.5},
};

static const gasurr_output OUTPUTS[] = {
    {.name = "weight", .goal = GASURR_MINIMIZE},
    {.name = "bending", .has_max = true, .max = 1},
    {.name = "contact", .has_max = true, .max = 1},
    {.name = "deflection1", .has_max = true, .max = 1},
    {.name = "deflection2", .has_max = true, .max = 1},
    {.name = "stress1", .has_max = true, .max = 1},
    {.name = "stress2", .has_max = true, .max = 1},
    {.name = "size", .has_max = true, .max = 1},
    {.name = "narrowness", .has_max = true, .max = 1},
    {.name = "wideness", .has_max = true, .max = 1},
    {.name = "clearance1", .has_max = true, .max = 1},
    {.name = "clearance2", .has_max = true, .max = 1},
};

static void evaluate(const double *x, double *outputs) {
    double b = x[0], m = x[1], z = x[2], l1 = x[3], l2 = x[4], d1 = x[5], d2 = x[6];
    double gears = 0.7854 * b * m * m * (3.3333 * z * z + 14.9334 * z - 43.0934) -
                   1.508 * b * (d1 * d1 + d2 * d2);
    double shafts = 7.4777 * (pow(d1, 3) + pow(d2, 3)) + 0.7854 * (l1 * d1 * d1 + l2 * d2 * d2);
    double values[COUNT_OF(OUTPUTS)] = {
        gears + shafts,
        27 / (b * m * m * z),
        397.5 / (b * square(m * z)),
        1.93 * pow(l1, 3) / (m * z * pow(d1, 4)),
        1.93 * pow(l2, 3) / (m * z * pow(d2, 4)),
        sqrt(square(745 * l1 / (m * z)) + 16.9e6) / (110 * pow(d1, 3)),
        sqrt(square(745 * l2 / (m * z)) + 157.5e6) / (85 * pow(d2, 3)),
        m * z / 40,
        5 * m / b,
        b / (12 * m),
        (1.5 * d1 + 1.9) / l1,
        (1.1 * d2 + 1.9) / l2,
    };
    memcpy(outputs, values, sizeof values);
}

const Builtin builtin_speed_reducer = {
    .name = "speed-reducer",
    .problem = {.variable_count = COUNT_OF(VARIABLES),
                .variables = VARIABLES,
                .output_count = COUNT_OF(OUTPUTS),
                .outputs = OUTPUTS},
    .optimum = 2996.3482,
    .evaluate = evaluate,
};
