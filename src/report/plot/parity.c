#include "report/plot/parity.h"

#include "report/plot/limits.h"

constexpr size_t MAX_LARGE_MARKERS = 500;

typedef struct {
    const ParityData *data;
    Axis x, y;
} ParityPlot;

static void draw_parity(Chart *chart, const void *context) {
    const ParityPlot *plot = context;
    const ParityData *data = plot->data;
    bool is_dense = data->count + data->test_count > MAX_LARGE_MARKERS;
    const LegendEntry legend[] = {
        {"cross-validated",
         {is_dense ? "small-dot translucent blue" : "dot translucent blue", SHAPE_DOT}},
        {data->test_count ? "test" : nullptr,
         is_dense ? (Pen){"small-dot orange", SHAPE_DOT} : (Pen){"thin orange", SHAPE_RING}},
        {"perfect", {.style = "thin dashed muted"}},
        limits_get_legend_entry(data->limits, &plot->x),
    };
    chart_begin(chart, &(Frame){plot->x, plot->y, 260, COUNT_OF(legend), .legend = legend});
    limits_draw(chart, data->limits, true);
    chart_draw_points(chart, legend[0].pen, data->count, data->measured, data->predicted);
    chart_draw_points(chart, legend[1].pen, data->test_count, data->test_measured,
                      data->test_predicted);
    chart_draw_segment(chart, legend[2].pen, plot->x.low, plot->x.low, plot->x.high, plot->x.high);
    chart_end(chart);
}

void parity_put_figure(Html *page, Figure figure, const ParityData *data) {
    Axis axis = axis_create_empty(html_format(page, "measured %s", data->output_name));
    axis.log = data->log;
    axis_include_all(&axis, data->count, data->measured);
    axis_include_all(&axis, data->count, data->predicted);
    axis_include_all(&axis, data->test_count, data->test_measured);
    axis_include_all(&axis, data->test_count, data->test_predicted);
    ParityPlot plot = {data, axis_pad(axis), axis_pad(axis)};
    plot.y.name = html_format(page, "predicted %s", data->output_name);
    figure.draw = draw_parity;
    figure.data = &plot;
    html_put_figure(page, figure);
}
