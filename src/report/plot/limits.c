#include "report/plot/limits.h"

#include <math.h>

constexpr double MAX_AXIS_GROWTH = 3; // on each side, as a multiple of its length

static const Pen LIMIT_PEN = {.style = "thin dashed red"};

// NaN if there is none.
static double get_limit(const gasurr_output *output, bool is_max) {
    bool has_limit = output && (is_max ? output->has_max : output->has_min);
    return !has_limit ? NAN : is_max ? output->max : output->min;
}

static bool is_near_axis(const Axis *axis, double value, double margin) {
    return (value > 0 || !axis->log) && fabs(axis_normalize(axis, value) - 0.5) <= 0.5 + margin;
}

LegendEntry limits_get_legend_entry(const gasurr_output *output, const Axis *axis) {
    bool is_shown = is_near_axis(axis, get_limit(output, false), 0) ||
                    is_near_axis(axis, get_limit(output, true), 0);
    return (LegendEntry){is_shown ? "limit" : nullptr, LIMIT_PEN};
}

void limits_include(const gasurr_output *output, Axis *axis) {
    Axis padded = axis_pad(*axis);
    for (int is_max = 0; is_max < 2; is_max++) {
        double limit = get_limit(output, is_max);
        axis_include(axis, is_near_axis(&padded, limit, MAX_AXIS_GROWTH) ? limit : NAN);
    }
}

static void draw_pixels(Chart *chart, Pen pen, size_t count, const double *x, const double *y) {
    path_begin(chart, pen);
    for (size_t i = 0; i < count; i++) {
        path_add_pixel(chart, x[i], y[i]);
    }
    path_end(chart);
}

void limits_draw(Chart *chart, const gasurr_output *output, bool is_vertical) {
    const Axis *axis = is_vertical ? &chart->x : &chart->y;
    for (int is_max = 0; is_max < 2; is_max++) {
        double limit = get_limit(output, is_max), end = is_max ? axis->high : axis->low;
        if (isnan(limit)) {
            continue;
        }
        const double values[] = {clamp(limit, axis->low, axis->high), end};
        double x[4], y[4];
        for (size_t i = 0; i < 4; i++) {
            bool is_far_side = i == 1 || i == 2;
            x[i] = is_vertical   ? chart_map_x(chart, values[i / 2])
                   : is_far_side ? chart->right
                                 : chart->left;
            y[i] = !is_vertical  ? chart_map_y(chart, values[i / 2])
                   : is_far_side ? chart->top
                                 : chart->bottom;
        }
        if (values[0] != end) {
            draw_pixels(chart, (Pen){.style = "band faint-fill red"}, 4, x, y);
        }
        if (values[0] == limit) {
            draw_pixels(chart, LIMIT_PEN, 2, x, y);
        }
    }
}
