// The prediction along one variable, with its interval and its anchor.
#pragma once

#include "report/plot/chart.h"

typedef struct {
    const Observations *observations;
    const Slice *slice;
    Axis variable, response;

} SlicePlot;

// Figure.draw for a SlicePlot.
void slice_plot_draw(Chart *chart, const void *data);
