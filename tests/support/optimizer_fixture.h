// The ask and tell loop, on the unit square. Check runs each test in a process of its own.
#pragma once

#include "base/number.h"
#include "support/assertions.h"

#include <gasurr/optimizer.h>

typedef void TestFunction(const double *x, double *outputs);

static const gasurr_variable UNIT_SQUARE[] = {{.name = "a", .max = 1}, {.name = "b", .max = 1}};
static const gasurr_output COST = {.name = "cost", .goal = GASURR_MINIMIZE};
static const gasurr_problem SQUARE_PROBLEM = {
    .variable_count = 2, .variables = UNIT_SQUARE, .output_count = 1, .outputs = &COST};

static inline double distance_to_optimum(const double *x) {
    return hypot(x[0] - 0.3, x[1] - 0.6);
}

static inline void sphere(const double *x, double *outputs) {
    outputs[0] = square(distance_to_optimum(x));
}

static inline gasurr_optimizer *create_optimizer(const gasurr_problem *problem,
                                                 gasurr_settings settings) {
    gasurr_optimizer *optimizer;
    assert_ok(gasurr_create(problem, &settings, &optimizer, nullptr));
    return optimizer;
}

static inline void run_evaluations(gasurr_optimizer *optimizer, TestFunction *objective,
                                   size_t count) {
    for (size_t i = 0; i < count; i++) {
        const gasurr_trial *trial;
        double outputs[2];
        assert_ok(gasurr_ask(optimizer, &trial, nullptr));
        objective(trial->x, outputs);
        assert_ok(gasurr_tell(optimizer, trial->id, outputs, nullptr));
    }
}

static inline void add_result(gasurr_optimizer *optimizer, const double *x, const double *outputs) {
    const gasurr_trial *trial;
    assert_ok(gasurr_add(optimizer, x, &trial, nullptr));
    assert_ok(gasurr_tell(optimizer, trial->id, outputs, nullptr));
}

// The minimum distance between two trials.
static inline double compute_min_pair_distance(const gasurr_optimizer *optimizer) {
    double minimum = INFINITY;
    for (size_t i = 0; i < gasurr_trial_count(optimizer); i++) {
        for (size_t j = 0; j < i; j++) {
            const double *a = gasurr_trial_at(optimizer, i)->x;
            const double *b = gasurr_trial_at(optimizer, j)->x;
            minimum = fmin(minimum, hypot(a[0] - b[0], a[1] - b[1]));
        }
    }
    return minimum;
}
