// The region of a plot where a function on a grid is below a level (marching squares).
#pragma once

#include "report/plot/chart.h"

typedef struct {
    const SliceGrid *x, *y;
    const double *values; // row-major; linear between numbers, and constant within a category
} GridFunction;

void region_draw_area(Chart *chart, Pen pen, const GridFunction *function, double level);
void region_draw_boundary(Chart *chart, Pen pen, const GridFunction *function, double level);
