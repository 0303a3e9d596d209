// A parity plot: predictions against measurements.
#pragma once

#include "report/html.h"

typedef struct {
    const char *output_name;
    bool log;
    size_t count;
    const double *measured, *predicted; // by cross-validation
    size_t test_count;                  // may be 0
    const double *test_measured, *test_predicted;
    const gasurr_output *limits; // optional
} ParityData;

// Takes the name, title and caption from `figure`.
void parity_put_figure(Html *page, Figure figure, const ParityData *data);
