// The part of chart.h that draws inside the frame.
#include "report/plot/chart.h"
#include "report/plot/markup.h"

#include <math.h>
#include <stdlib.h>

// Far outside any plot, but within the range of every renderer.
constexpr double MAX_COORDINATE = 20'000;

constexpr size_t MAX_LARGE_MARKERS = 600;

Pen chart_get_feasible_pen(size_t count) {
    return (Pen){count > MAX_LARGE_MARKERS ? "small-dot translucent blue" : "dot translucent blue",
                 SHAPE_DOT};
}

Pen chart_get_infeasible_pen(size_t count) {
    return count > MAX_LARGE_MARKERS ? (Pen){"small-dot translucent muted", SHAPE_DOT}
                                     : (Pen){"thin translucent muted", SHAPE_RING};
}

double chart_map_x(const Chart *chart, double value) {
    return chart->left + axis_normalize(&chart->x, value) * (chart->right - chart->left);
}

// Categories run from top to bottom.
double chart_map_y(const Chart *chart, double value) {
    double fraction = axis_normalize(&chart->y, value);
    return chart->top + (chart->y.labels ? fraction : 1 - fraction) * (chart->bottom - chart->top);
}

void chart_draw_text(const Chart *chart, const char *style, double x, double y, const char *text,
                     double max_width) {
    fprintf(chart->file, "<text class=\"%s\" x=\"%ld\" y=\"%ld\">", style, lround(x), lround(y));
    markup_write_truncated(chart->file, text, max_width);
    fputs("</text>", chart->file);
}

void path_begin(Chart *chart, Pen pen) {
    chart->pen = pen;
    chart->pen_down = false;
    fprintf(chart->file, "<path class=\"%s\" d=\"", pen.style);
}

void path_add_pixel(Chart *chart, double x, double y) {
    if (isnan(x) || isnan(y)) {
        chart->pen_down = false;
        return;
    }
    long x_tenths = lround(10 * clamp(x, -MAX_COORDINATE, MAX_COORDINATE));
    long y_tenths = lround(10 * clamp(y, -MAX_COORDINATE, MAX_COORDINATE));
    if (chart->pen_down && x_tenths == chart->last_pixel[0] && y_tenths == chart->last_pixel[1]) {
        return;
    }
    // Integers print several times faster than floating-point numbers.
    fprintf(chart->file, "%c%ld.%ld %ld.%ld%s", chart->pen_down && !chart->pen.shape ? 'L' : 'M',
            x_tenths / 10, labs(x_tenths % 10), y_tenths / 10, labs(y_tenths % 10),
            chart->pen.shape ? chart->pen.shape : "");
    chart->pen_down = true;
    chart->last_pixel[0] = x_tenths;
    chart->last_pixel[1] = y_tenths;
}

void path_add_point(Chart *chart, double x, double y) {
    path_add_pixel(chart, chart_map_x(chart, x), chart_map_y(chart, y));
}

void path_end(Chart *chart) {
    fputs("\"/>\n", chart->file);
}

void chart_draw_points(Chart *chart, Pen pen, size_t count, const double *x, const double *y) {
    path_begin(chart, pen);
    for (size_t i = 0; i < count; i++) {
        path_add_point(chart, x[i], y[i]);
    }
    path_end(chart);
}

void chart_draw_point(Chart *chart, Pen pen, double x, double y) {
    chart_draw_points(chart, pen, 1, &x, &y);
}

void chart_draw_segment(Chart *chart, Pen pen, double x0, double y0, double x1, double y1) {
    chart_draw_points(chart, pen, 2, (double[]){x0, x1}, (double[]){y0, y1});
}

void chart_draw_band(Chart *chart, Pen pen, size_t count, const double *x, const double *low,
                     const double *high) {
    path_begin(chart, pen);
    for (size_t start = 0, end = 0; start < count; start = ++end) {
        for (; end < count && !isnan(low[end]) && !isnan(high[end]); end++) {
            path_add_point(chart, x[end], high[end]);
        }
        for (size_t i = end; i > start; i--) {
            path_add_point(chart, x[i - 1], low[i - 1]);
        }
        path_add_point(chart, NAN, NAN);
    }
    path_end(chart);
}
