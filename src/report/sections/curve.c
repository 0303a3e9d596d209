// A curve's best fit over its data, and how closely the data determines each parameter.
#include "analysis/identifiability.h"
#include "report/sections/sections.h"
#include "sheet/curve_text.h"

constexpr size_t MAX_LARGE_MARKERS = 150;

// Within this fraction of its range from a bound, a value is at that bound.
constexpr double BOUND_TOLERANCE = 1e-3;

typedef struct {
    const gasurr_output *output;
    const char *label; // of the fitted curve
    double *indices, *values, *residuals;
} CurvePlot;

static Axis create_index_axis(const CurvePlot *plot) {
    Axis axis = axis_create_empty("position in the curve");
    axis.is_integer = true;
    axis_include_all(&axis, plot->output->curve_length, plot->indices);
    return axis_pad(axis);
}

static Pen get_data_pen(size_t count) {
    return (Pen){count > MAX_LARGE_MARKERS ? "small-dot translucent blue" : "dot blue", SHAPE_DOT};
}

static void draw_fit(Chart *chart, const void *context) {
    const CurvePlot *plot = context;
    size_t count = plot->output->curve_length;
    Axis y = axis_create_empty(plot->output->name);
    axis_include_all(&y, count, plot->output->curve);
    axis_include_all(&y, count, plot->values);
    const LegendEntry legend[] = {
        {"data", get_data_pen(count)},
        {plot->label, {"line orange", count == 1 ? SHAPE_CROSS : nullptr}}};
    chart_begin(chart, &(Frame){create_index_axis(plot), axis_pad(y), 240, COUNT_OF(legend),
                                .legend = legend});
    chart_draw_points(chart, legend[0].pen, count, plot->indices, plot->output->curve);
    chart_draw_points(chart, legend[1].pen, count, plot->indices, plot->values);
    chart_end(chart);
}

static void draw_residuals(Chart *chart, const void *context) {
    const CurvePlot *plot = context;
    size_t count = plot->output->curve_length;
    Axis x = create_index_axis(plot);
    Axis y = axis_create_empty(plot->output->weights ? "weighted residual" : "residual");
    axis_include(&y, 0);
    axis_include_all(&y, count, plot->residuals);
    chart_begin(chart, &(Frame){x, axis_pad(y), .height = 240});
    chart_draw_segment(chart, (Pen){.style = "thin dashed muted"}, x.low, 0, x.high, 0);
    chart_draw_points(chart, get_data_pen(count), count, plot->indices, plot->residuals);
    chart_end(chart);
}

static gasurr_status write_plots(Html *page, const OutputData *output, const gasurr_record *record,
                                 gasurr_error *error) {
    const gasurr_output *spec = output->observations.output;
    CurvePlot plot = {spec, html_format(page, "trial %s", record->id),
                      NEW(&page->arena, double, spec->curve_length),
                      NEW(&page->arena, double, spec->curve_length),
                      NEW(&page->arena, double, spec->curve_length)};
    TRY(arena_check(&page->arena, error));
    TRY(curve_text_parse(spec, record->texts[output->index], plot.values, error));
    for (size_t i = 0; i < spec->curve_length; i++) {
        plot.indices[i] = (double)i + 1;
        plot.residuals[i] = curve_compute_residual(spec, plot.values, i);
    }
    html_begin_gallery(page);
    html_put_figure(page,
                    (Figure){html_format(page, "curve%s", output->file_suffix),
                             html_format(page, "The best curve of %s over the data", spec->name),
                             .draw = draw_fit, .data = &plot});
    html_put_figure(page, (Figure){html_format(page, "residuals%s", output->file_suffix),
                                   html_format(page, "The residuals of %s", spec->name),
                                   "The curve minus the data. A pattern suggests that the model is "
                                   "wrong, or that the search has not converged.",
                                   .draw = draw_residuals, .data = &plot});
    html_end_gallery(page);
    return GASURR_OK;
}

static const char *describe_estimate(Html *page, const Space *space, ParameterEstimate estimate,
                                     double value) {
    if (estimate.verdict == PARAMETER_DETERMINED) {
        double unit = variable_to_unit(&space->variables[estimate.variable], value);
        return fmin(unit, 1 - unit) < BOUND_TOLERANCE ? "at its bound, which may be too narrow"
                                                      : "determined";
    }
    const char *cause = estimate.partner == SIZE_MAX ? "it hardly affects the curve"
                                                     : html_format(page, "%s can compensate for it",
                                                                   space->names[estimate.partner]);
    return html_format(page, "not determined%s: %s",
                       estimate.verdict == PARAMETER_UNRESOLVED ? " by the trials so far" : "",
                       cause);
}

static void write_conclusion(Html *page, const Space *space, ParameterEstimates estimates) {
    const char *names = "";
    for (size_t i = 0; i < estimates.count; i++) {
        if (estimates.items[i].verdict != PARAMETER_DETERMINED) {
            names = html_format(page, "%s%s%s", names, *names ? ", " : "",
                                space->names[estimates.items[i].variable]);
        }
    }
    html_put(page, "p class=conclusion", "%s",
             *names ? html_format(page, "The data does not pin down %s.", names)
                    : "The data determines each parameter below.");
}

static void write_estimates(Html *page, const Space *space, ParameterEstimates estimates,
                            const double *x) {
    html_begin_table(page, 4,
                     (const char *[]){"parameter", "#value", "95% interval", "identifiability"});
    for (size_t i = 0; i < estimates.count; i++) {
        ParameterEstimate estimate = estimates.items[i];
        Interval interval = estimate.interval;
        int digits = count_display_digits(interval.low, interval.high, 2);
        html_begin_row(page, space->names[estimate.variable]);
        html_put_number_cell(page, format_rounded(x[estimate.variable], digits));
        html_put_text_cell(page, estimate.verdict == PARAMETER_UNRESOLVED
                                     ? ""
                                     : html_format(page, "%s to %s",
                                                   format_rounded(interval.low, digits).text,
                                                   format_rounded(interval.high, digits).text));
        html_put_text_cell(page, describe_estimate(page, space, estimate, x[estimate.variable]));
    }
    html_end_table(page);
    html_put(page, "p class=note",
             "The intervals linearise the model at this trial, and take its residuals for "
             "independent errors of the data. Other variables are held fixed.");
}

gasurr_status section_write_curve(Html *page, const ReportData *data, const OutputData *output,
                                  gasurr_error *error) {
    const gasurr_record *record =
        output->records[observations_find_best(&output->observations, 0, nullptr)];
    const Space *space = &data->config->space;
    ParameterEstimates estimates;
    TRY(identifiability_estimate(&estimates, &data->models->items[output->index], record->x,
                                 record->outputs[output->index], &page->arena, error));
    html_put(page, "h2", "How well does %s fit?", output->name);
    TRY(write_plots(page, output, record, error));
    if (estimates.count > 0) {
        write_conclusion(page, space, estimates);
        write_estimates(page, space, estimates, record->x);
    }
    return GASURR_OK;
}
