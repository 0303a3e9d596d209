#include "report/plot/slice.h"

#include "report/plot/limits.h"

void slice_plot_draw(Chart *chart, const void *data) {
    const SlicePlot *plot = data;
    const Slice *slice = plot->slice;
    const SliceGrid *grid = &slice->grid;
    double position = slice_grid_find_position(
        grid, observations_get_point(plot->observations, slice->anchor_index)[grid->variable]);
    double observed = plot->observations->values[slice->anchor_index];
    Pen anchor = {"filled orange", SHAPE_DIAMOND};
    if (grid->is_categorical) {
        chart_begin(chart, &(Frame){.x = plot->response, .y = plot->variable});
        limits_draw(chart, plot->observations->output, true);
        for (size_t i = 0; i < grid->count; i++) {
            double row = grid->positions[i];
            chart_draw_segment(chart, (Pen){.style = "interval blue"}, slice->low[i], row,
                               slice->high[i], row);
        }
        chart_draw_points(chart, (Pen){"dot blue", SHAPE_DOT}, grid->count, slice->mean,
                          grid->positions);
        chart_draw_point(chart, anchor, observed, position);
    } else {
        chart_begin(chart, &(Frame){.x = plot->variable, .y = plot->response, .height = 150});
        limits_draw(chart, plot->observations->output, false);
        chart_draw_band(chart, (Pen){.style = "band blue"}, grid->count, grid->positions,
                        slice->low, slice->high);
        chart_draw_points(chart, (Pen){.style = "line blue"}, grid->count, grid->positions,
                          slice->mean);
        chart_draw_point(chart, anchor, position, observed);
    }
    chart_end(chart);
}
