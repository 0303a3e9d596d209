// The part of chart.h that lays out the frame. Lengths are in pixels.
#include "report/plot/chart.h"

#include "report/plot/markup.h"

#include <math.h>
#include <string.h>

constexpr double LINE_HEIGHT = 19;
constexpr double BASELINE_OFFSET = 4.5;   // from the middle of a text
constexpr double GAP = 7;                 // between an axis and its labels
constexpr double ROW_HEIGHT = 22;         // of one category
constexpr double SWATCH_WIDTH = 28;       // in the legend
constexpr double CLIP_MARGIN = 7;         // around the plotting area
constexpr double MAX_ROTATED_WIDTH = 120; // of a label under the plot

static void draw_legend_entry(Chart *chart, const LegendEntry *entry, double x, double y) {
    Pen pen = entry->pen;
    if (!pen.shape) {
        pen.shape = strstr(pen.style, "band") ? "m-11-5h22v10h-22z" : "m-11 0h22";
    }
    path_begin(chart, pen);
    path_add_pixel(chart, x + SWATCH_WIDTH / 2, y);
    path_end(chart);
    chart_draw_text(chart, "", x + SWATCH_WIDTH + 2, y + BASELINE_OFFSET, entry->label,
                    chart->width - SWATCH_WIDTH - GAP);
}

// Wraps the entries into lines, and returns their height.
static double lay_out_legend(Chart *chart, const Frame *frame, bool draw) {
    double x = INFINITY, height = 0;
    for (size_t i = 0; i < frame->legend_count; i++) {
        const LegendEntry *entry = &frame->legend[i];
        if (!entry->label) {
            continue;
        }
        double width = SWATCH_WIDTH + markup_estimate_width(entry->label) + GAP;
        if (x + width > chart->width) {
            x = 0;
            height += LINE_HEIGHT;
        }
        if (draw) {
            draw_legend_entry(chart, entry, x, height - LINE_HEIGHT / 2 + 2);
        }
        x += width + GAP;
    }
    return height;
}

static double find_max_label_width(const Axis *axis) {
    double max_width = 0;
    for (size_t i = 0; i < axis->label_count; i++) {
        max_width = fmax(max_width, markup_estimate_width(axis->labels[i]));
    }
    return max_width;
}

// A text that reads upwards, anchored at (`x`, `y`).
static void draw_rotated_text(const Chart *chart, const char *style, double x, double y,
                              const char *text, double max_width) {
    fputs("<g transform=\"rotate(-90)\">", chart->file);
    chart_draw_text(chart, style, -y, x + BASELINE_OFFSET, text, max_width);
    fputs("</g>", chart->file);
}

static void draw_grid(Chart *chart, const Ticks *x_ticks, const Ticks *y_ticks) {
    path_begin(chart, (Pen){.style = "grid"});
    for (size_t i = 0; i < x_ticks->count + y_ticks->count; i++) {
        bool is_vertical = i < x_ticks->count;
        double position = is_vertical ? chart_map_x(chart, x_ticks->values[i])
                                      : chart_map_y(chart, y_ticks->values[i - x_ticks->count]);
        path_add_pixel(chart, is_vertical ? position : chart->left,
                       is_vertical ? chart->top : position);
        path_add_pixel(chart, is_vertical ? position : chart->right,
                       is_vertical ? chart->bottom : position);
        path_add_pixel(chart, NAN, NAN);
    }
    path_end(chart);
    fprintf(chart->file, "<path class=\"frame\" d=\"M%.0f %.0fV%.0fH%.0f\"/>", chart->left,
            chart->top, chart->bottom, chart->right);
}

// The title of a categorical axis goes above its rows, where it fits however few they are.
static void draw_y_labels(const Chart *chart, const Ticks *ticks, bool has_rows) {
    const Axis *axis = &chart->y;
    double edge = chart->left - GAP;
    for (size_t i = 0; i < ticks->count; i++) {
        chart_draw_text(chart, "tick end", edge,
                        chart_map_y(chart, ticks->values[i]) + BASELINE_OFFSET,
                        ticks->texts[i].text, INFINITY);
    }
    for (size_t i = 0; i < axis->label_count; i++) {
        chart_draw_text(chart, "end", edge, chart_map_y(chart, (double)i) + BASELINE_OFFSET,
                        axis->labels[i], edge - (has_rows ? 0 : LINE_HEIGHT));
    }
    if (has_rows) {
        chart_draw_text(chart, "axis-title", 2, chart->top - GAP, axis->name,
                        chart->width - 2 * LINE_HEIGHT);
    } else {
        draw_rotated_text(chart, "axis-title middle", LINE_HEIGHT / 2,
                          (chart->top + chart->bottom) / 2, axis->name,
                          0.93 * (chart->bottom - chart->top + 2 * GAP));
    }
}

// The height of the labels of the x axis, which are rotated if they do not fit side by side.
static double compute_x_label_height(const Chart *chart) {
    double max_width = find_max_label_width(&chart->x);
    bool is_rotated = (max_width + GAP) * (double)chart->x.label_count > chart->right - chart->left;
    return is_rotated ? fmax(LINE_HEIGHT + 1, fmin(max_width, MAX_ROTATED_WIDTH) + GAP + 1)
                      : LINE_HEIGHT;
}

static void draw_x_labels(const Chart *chart, const Ticks *ticks, double top) {
    const Axis *axis = &chart->x;
    double height = compute_x_label_height(chart);
    for (size_t i = 0; i < ticks->count; i++) {
        chart_draw_text(chart, "tick middle", chart_map_x(chart, ticks->values[i]),
                        top + LINE_HEIGHT - 2, ticks->texts[i].text, INFINITY);
    }
    for (size_t i = 0; i < axis->label_count; i++) {
        double x = chart_map_x(chart, (double)i);
        if (height > LINE_HEIGHT) {
            draw_rotated_text(chart, "end", x, top + GAP, axis->labels[i], MAX_ROTATED_WIDTH);
        } else {
            chart_draw_text(chart, "middle", x, top + LINE_HEIGHT - 2, axis->labels[i], INFINITY);
        }
    }
    double max_width = 0.9 * chart->width; // bold is wider
    double half_width = fmin(markup_estimate_width(axis->name), max_width) / 0.9 / 2;
    chart_draw_text(chart, "axis-title middle",
                    fmin((chart->left + chart->right) / 2, chart->width - half_width),
                    top + height + LINE_HEIGHT - 1, axis->name, max_width);
}

void chart_begin(Chart *chart, const Frame *frame) {
    bool has_rows = frame->height == 0;
    chart->x = frame->x;
    chart->y = frame->y;
    chart->top = lay_out_legend(chart, frame, false) + frame->margin_above +
                 (has_rows ? LINE_HEIGHT + GAP : 12);
    chart->bottom =
        chart->top + (has_rows ? ROW_HEIGHT * (double)frame->y.label_count : frame->height);
    Ticks y_ticks = axis_compute_ticks(&chart->y, chart->bottom - chart->top, false);
    double y_label_width =
        fmax(y_ticks.max_width, fmin(find_max_label_width(&chart->y), 0.42 * chart->width));
    chart->left = ceil(y_label_width + GAP + (has_rows ? 2 : LINE_HEIGHT + 4));
    double overhang = axis_compute_ticks(&chart->x, chart->width - chart->left, true).max_width / 2;
    chart->right = floor(chart->width - fmax(CLIP_MARGIN, overhang + 2));
    chart->left = fmax(chart->left, ceil(overhang + 2));
    Ticks x_ticks = axis_compute_ticks(&chart->x, chart->right - chart->left, true);
    double height =
        chart->bottom + frame->margin_below + compute_x_label_height(chart) + LINE_HEIGHT + GAP;

    fprintf(chart->file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"plot\" role=\"img\" width=\"%.0f\" "
            "height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" aria-label=\"",
            chart->width, height, chart->width, height);
    markup_write_text(chart->file, chart->title);
    fputs("\"><rect class=\"background\" width=\"100%\" height=\"100%\"/>\n", chart->file);
    lay_out_legend(chart, frame, true);
    draw_grid(chart, &x_ticks, &y_ticks);
    draw_y_labels(chart, &y_ticks, has_rows);
    draw_x_labels(chart, &x_ticks, chart->bottom + frame->margin_below);
    // A nested svg clips its content, and unlike a clip path needs no unique id.
    double x = chart->left - CLIP_MARGIN, y = chart->top - CLIP_MARGIN;
    double clip_width = chart->right + CLIP_MARGIN - x,
           clip_height = chart->bottom + CLIP_MARGIN - y;
    fprintf(chart->file,
            "\n<svg x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"%.0f\" "
            "viewBox=\"%.0f %.0f %.0f %.0f\">",
            x, y, clip_width, clip_height, x, y, clip_width, clip_height);
}

void chart_end(Chart *chart) {
    fputs("</svg>", chart->file);
}
