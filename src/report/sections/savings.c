// The savings of a comparison with their intervals: over the baseline, or due to the surrogate.
#include "report/sections/convergence.h"

#include <math.h>

typedef struct {
    double saved, lower_bound;
    const double *interval;
    Pen interval_pen, marker_pen;
} SavingRow;

typedef struct {
    size_t count;
    const char **labels;
    SavingRow *rows;
    bool has_cost;
} SavingsPlot;

#define SHAPE_ARROW_RIGHT "m0-7l12 7-12 7z"

static void draw_savings(Chart *chart, const void *context) {
    const SavingsPlot *plot = context;
    Axis x_axis = {plot->has_cost ? "cost saved (%)" : "evaluations saved (%)", .low = 0,
                   .high = 100};
    for (size_t i = 0; i < plot->count; i++) {
        axis_include(&x_axis, 100 * fmax(plot->rows[i].saved, plot->rows[i].lower_bound));
        axis_include(&x_axis, clamp(100 * plot->rows[i].interval[0], -100, 0));
    }
    x_axis.low -= 0.04 * (x_axis.high - x_axis.low);
    chart_begin(
        chart,
        &(Frame){.x = x_axis, .y = axis_create_categorical("strategy", plot->count, plot->labels)});
    chart_draw_segment(chart, (Pen){.style = "thin muted"}, 0, chart->y.low, 0, chart->y.high);
    for (size_t i = 0; i < plot->count; i++) {
        const SavingRow *row = &plot->rows[i];
        double y = (double)i, saved = fmax(row->saved, row->lower_bound);
        if (isnan(saved)) {
            chart_draw_text(chart, "tick end", chart->right, chart_map_y(chart, y) + 4.5,
                            "did not reach the target", chart->right - chart->left);
            continue;
        }
        chart_draw_segment(chart, row->interval_pen, fmax(100 * row->interval[0], x_axis.low), y,
                           100 * row->interval[1], y);
        chart_draw_point(chart, row->marker_pen, 100 * saved, y);
    }
    chart_end(chart);
}

gasurr_status section_write_savings(Html *page, const ComparisonData *data, bool by_surrogate,
                                    gasurr_error *error) {
    const gasurr_comparison *comparison = data->comparison;
    SavingsPlot plot = {.labels = NEW(&page->arena, const char *, comparison->count),
                        .rows = NEW(&page->arena, SavingRow, comparison->count),
                        .has_cost = comparison->cost_step > 0};
    TRY(arena_check(&page->arena, error));
    for (size_t i = 0; i < comparison->count; i++) {
        const gasurr_standing *standing = &comparison->standings[i];
        if (by_surrogate ? !standing->control : i == 0) {
            continue;
        }
        SavingRow row = by_surrogate
                            ? (SavingRow){standing->saved_by_surrogate,
                                          standing->saved_by_surrogate_lower_bound,
                                          .interval = standing->saved_by_surrogate_interval}
                            : (SavingRow){standing->saved, standing->saved_lower_bound,
                                          .interval = standing->saved_interval};
        const char *color = convergence_get_color(convergence_find_entry(data, i));
        row.interval_pen.style = html_format(page, "interval %s", color);
        row.marker_pen = (Pen){html_format(page, "filled %s", color),
                               isnan(row.saved) ? SHAPE_ARROW_RIGHT : SHAPE_DIAMOND};
        plot.labels[plot.count] = standing->label;
        plot.rows[plot.count++] = row;
    }
    const char *reference =
        by_surrogate ? "each strategy's matched control" : comparison->standings[0].label;
    html_put_figure(
        page,
        (Figure){
            html_format(page, "saved%s%s", by_surrogate ? "-by-surrogate" : "", data->file_suffix),
            by_surrogate ? "The fraction of its control's evaluations that each strategy saves"
                         : "The fraction of the baseline's evaluations that each strategy saves",
            html_format(page,
                        "Against %s, with 95%% intervals. An interval that touches the left "
                        "edge extends beyond it. An arrow marks a lower bound.",
                        reference),
            .is_wide = true, .draw = draw_savings, .data = &plot});
    return GASURR_OK;
}
