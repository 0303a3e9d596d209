// A plot in SVG: a frame with its legend and axes, and marks in data coordinates.
#pragma once

#include "report/plot/axis.h"

#include <stdio.h>

// A pen without a shape draws a line through its points; any other draws the shape at each.
typedef struct {
    const char *style; // classes of plot.css
    const char *shape; // path data, relative to the point
} Pen;

#define SHAPE_DOT "h.01"
#define SHAPE_CROSS "m-3.5-3.5l7 7m0-7l-7 7"
#define SHAPE_RING "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0"
#define SHAPE_DIAMOND "m0-7l7 7-7 7-7-7z"
#define SHAPE_TRIANGLE "m0-4l4 7h-8z"

// For a scatter plot of `count` results. Many results get smaller markers.
Pen chart_get_feasible_pen(size_t count);
Pen chart_get_infeasible_pen(size_t count);

typedef struct {
    const char *label; // nullptr omits the entry
    Pen pen;
} LegendEntry;

typedef struct {
    Axis x, y;
    double height; // of the plotting area; 0 gives each label of `y` a row
    size_t legend_count;
    const LegendEntry *legend;
    double margin_above, margin_below; // pixels reserved for the caller, next to the plotting area
} Frame;

// The caller initialises the first three fields.
typedef struct {
    FILE *file;
    double width;
    const char *title;
    Axis x, y;
    double left, right, top, bottom; // of the plotting area
    Pen pen;
    bool pen_down;
    long last_pixel[2]; // the pen's position, in tenths of a pixel
} Chart;

// Whatever is drawn between these two is clipped to the plotting area. After chart_end(), the
// caller may still draw in the margins that it reserved.
void chart_begin(Chart *chart, const Frame *frame);
void chart_end(Chart *chart);

// From data coordinates to pixels.
double chart_map_x(const Chart *chart, double value);
double chart_map_y(const Chart *chart, double value);

// `x` and `y` are in pixels. The text is truncated to `max_width`.
void chart_draw_text(const Chart *chart, const char *style, double x, double y, const char *text,
                     double max_width);

// One path. A point with NaN leaves a gap.
void path_begin(Chart *chart, Pen pen);
void path_add_point(Chart *chart, double x, double y);
void path_add_pixel(Chart *chart, double x, double y);
void path_end(Chart *chart);

void chart_draw_points(Chart *chart, Pen pen, size_t count, const double *x, const double *y);
void chart_draw_point(Chart *chart, Pen pen, double x, double y);
void chart_draw_segment(Chart *chart, Pen pen, double x0, double y0, double x1, double y1);

// The area from `low` to `high`, with gaps where they are NaN.
void chart_draw_band(Chart *chart, Pen pen, size_t count, const double *x, const double *low,
                     const double *high);
