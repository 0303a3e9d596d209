// A cheap objective that is used only for timing. kiln.py has its config.
#pragma once

#include <math.h>
#include <stddef.h>

// Writes the loss, and two more outputs that conflict with it.
static inline void evaluate_kiln(size_t variable_count, const double *x, double outputs[static 3]) {
    outputs[0] = outputs[1] = outputs[2] = 0;
    for (size_t i = 0; i < variable_count; i++) {
        double offset = x[i] - (double)(i * 5 % 7) * 0.4;
        outputs[0] += offset * offset + sin(2 * x[i] + x[(i + 1) % variable_count]);
        outputs[1] += x[i] / (double)variable_count;
        outputs[2] += cos(x[i]) / (double)variable_count;
    }
}
