// The runtime ECDF of each strategy, on one problem or averaged over all.
#include "report/sections/convergence.h"

#include <math.h>

typedef struct {
    const gasurr_comparison *comparison;
    LegendEntry *legend;
    const char *axis_name;
} EcdfPlot;

static void draw_ecdf(Chart *chart, const void *data) {
    const EcdfPlot *plot = data;
    const gasurr_comparison *comparison = plot->comparison;
    Axis x_axis = {plot->axis_name, 1, 2, .log = true, .is_integer = true};
    for (size_t i = 0; i < comparison->count; i++) {
        x_axis.high = fmax(x_axis.high, (double)comparison->standings[i].budget);
    }
    x_axis.low = x_axis.high >= 100 ? 10 : 1; // the first few evaluations are random everywhere
    chart_begin(chart,
                &(Frame){x_axis, axis_pad((Axis){"fraction of targets reached", .high = 1}),
                         fmin(340, 0.8 * chart->width), comparison->count, .legend = plot->legend});
    for (size_t i = 0; i < comparison->count; i++) {
        const gasurr_standing *standing = &comparison->standings[i];
        path_begin(chart, plot->legend[i].pen);
        // A point for every 2% more evaluations, and one at the budget.
        for (size_t n = (size_t)x_axis.low; n < standing->budget; n += 1 + n / 50) {
            path_add_point(chart, (double)n, standing->runtime_ecdf[n - 1]);
        }
        if (standing->budget) {
            path_add_point(chart, (double)standing->budget,
                           standing->runtime_ecdf[standing->budget - 1]);
        }
        path_end(chart);
    }
    chart_end(chart);
}

gasurr_status section_write_runtime_ecdf(Html *page, const ComparisonData *data,
                                         gasurr_error *error) {
    const gasurr_comparison *comparison = data->comparison;
    EcdfPlot plot = {comparison, NEW(&page->arena, LegendEntry, comparison->count),
                     convergence_format_axis_name(page, comparison, true)};
    TRY(arena_check(&page->arena, error));
    for (size_t i = 0; i < comparison->count; i++) {
        const gasurr_standing *standing = &comparison->standings[i];
        plot.legend[i] = (LegendEntry){standing->runtime_ecdf ? standing->label : nullptr,
                                       convergence_get_pen(page, data, i)};
    }
    const double *targets = comparison->ecdf_targets;
    const char *range =
        comparison->problems
            ? "on each problem"
            : html_format(page, "from %s to %s", format_rounded(targets[0], 4).text,
                          format_rounded(targets[GASURR_ECDF_TARGET_COUNT - 1], 4).text);
    html_put_figure(
        page, (Figure){html_format(page, "runtime-ecdf%s", data->file_suffix),
                       "The fraction of runs and targets that each strategy has solved",
                       html_format(page,
                                   "The runtime ECDF, over all runs and %d targets %s. Higher is "
                                   "better. A line ends at its budget.",
                                   GASURR_ECDF_TARGET_COUNT, range),
                       .is_wide = true, .draw = draw_ecdf, .data = &plot});
    return GASURR_OK;
}
