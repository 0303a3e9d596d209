// An output's `min` and `max` in a plot. Each function ignores an `output` of nullptr.
#pragma once

#include "report/plot/chart.h"

// Its label is nullptr unless a limit lies on `axis`.
LegendEntry limits_get_legend_entry(const gasurr_output *output, const Axis *axis);

// Widens the axis to each limit, unless that would flatten the data.
void limits_include(const gasurr_output *output, Axis *axis);

// A line at each limit, and a tint beyond it. Vertical lines are for an output on the x axis.
void limits_draw(Chart *chart, const gasurr_output *output, bool is_vertical);
