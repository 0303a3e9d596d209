#include "report/sections/convergence.h"

#include "analysis/curve_quartiles.h"
#include "report/description.h"

#include <string.h>

// The x axis is logarithmic if the largest budget is this many times the fewest evaluations to
// target.
constexpr double MIN_LOG_AXIS_RATIO = 12;

typedef struct {
    CurveQuartiles quartiles;
    Pen band, target_marker;
} StrategyCurve;

typedef struct {
    const gasurr_comparison *comparison;
    Axis x, y;
    StrategyCurve *curves;
    LegendEntry *legend; // an entry for each strategy, then for the target
} ConvergencePlot;

static const char *const COLORS[] = {"muted", "blue", "orange", "green", "pink", "red", "sky"};

size_t convergence_find_entry(const ComparisonData *data, size_t standing_index) {
    size_t index = standing_index;
    while (strcmp(data->config->strategies[index].label,
                  data->comparison->standings[standing_index].label) != 0) {
        index++;
    }
    return index;
}

const char *convergence_get_color(size_t entry_index) {
    // The first colour is the baseline's alone.
    return COLORS[entry_index ? 1 + (entry_index - 1) % (COUNT_OF(COLORS) - 1) : 0];
}

Pen convergence_get_pen(Html *page, const ComparisonData *data, size_t standing_index) {
    static const char *const DASHES[] = {"", "dashed", "dotted"};
    size_t index = convergence_find_entry(data, standing_index);
    size_t color_cycle = index ? (index - 1) / (COUNT_OF(COLORS) - 1) : 0;
    return (Pen){.style = html_format(page, "line %s %s", convergence_get_color(index),
                                      DASHES[(index + color_cycle) % COUNT_OF(DASHES)])};
}

const char *convergence_format_axis_name(Html *page, const gasurr_comparison *comparison,
                                         bool is_log) {
    double step = comparison->cost_step;
    return html_format(page, "%s%s",
                       step == 0   ? "evaluations"
                       : step == 1 ? "cost"
                                   : html_format(page, "cost / %g", step),
                       is_log ? " (log scale)" : "");
}

static Axis build_evaluation_axis(Html *page, const gasurr_comparison *comparison) {
    double max_budget = 1, min_evaluations = INFINITY;
    for (size_t i = 0; i < comparison->count; i++) {
        const gasurr_standing *standing = &comparison->standings[i];
        max_budget = fmax(max_budget, (double)standing->budget);
        min_evaluations =
            fmin(min_evaluations, fmin(standing->evaluations, (double)standing->budget));
    }
    bool log = max_budget >= MIN_LOG_AXIS_RATIO * min_evaluations;
    return (Axis){convergence_format_axis_name(page, comparison, log),
                  log ? min_evaluations >= 20 ? 10 : 1 : 0, max_budget, log, .is_integer = true};
}

// Ignores the first few evaluations, whose poor values would compress the rest.
static Axis build_score_axis(const ConvergencePlot *plot, const char *name) {
    Axis axis = axis_create_empty(name), final_medians = axis_create_empty("");
    for (size_t i = 0; i < plot->comparison->count; i++) {
        const CurveQuartiles *quartiles = &plot->curves[i].quartiles;
        double end = quartiles->evaluations[quartiles->count - 1];
        for (size_t k = 0; k < quartiles->count; k++) {
            if (quartiles->evaluations[k] >= fmin(0.03 * end, 10)) {
                axis_include(&axis, quartiles->median[k]);
                axis_include(&axis, quartiles->better[k]);
            }
        }
        axis_include(&axis, quartiles->worse[quartiles->count - 1]);
        axis_include(&final_medians, quartiles->median[quartiles->count - 1]);
    }
    axis_include(&axis, plot->comparison->target);
    axis.log = axis.low > 0 && axis.high > 30 * axis.low &&
               axis_normalize(&axis, final_medians.low) < 0.05;
    return axis_pad(axis);
}

static void draw_convergence(Chart *chart, const void *data) {
    const ConvergencePlot *plot = data;
    const gasurr_comparison *comparison = plot->comparison;
    size_t count = comparison->count;
    chart_begin(chart, &(Frame){plot->x, plot->y, fmin(340, 0.8 * chart->width), count + 1,
                                .legend = plot->legend});
    for (size_t i = 0; i < count; i++) {
        const CurveQuartiles *q = &plot->curves[i].quartiles;
        chart_draw_band(chart, plot->curves[i].band, q->count, q->evaluations, q->worse, q->better);
    }
    chart_draw_segment(chart, plot->legend[count].pen, plot->x.low, comparison->target,
                       plot->x.high, comparison->target);
    for (size_t i = 0; i < count; i++) {
        const CurveQuartiles *q = &plot->curves[i].quartiles;
        chart_draw_points(chart, plot->legend[i].pen, q->count, q->evaluations, q->median);
    }
    for (size_t i = 0; i < count; i++) {
        chart_draw_point(chart, plot->curves[i].target_marker, comparison->standings[i].evaluations,
                         comparison->target);
    }
    chart_end(chart);
}

gasurr_status section_write_convergence(Html *page, const ComparisonData *data,
                                        gasurr_error *error) {
    const gasurr_comparison *comparison = data->comparison;
    size_t count = comparison->count;
    ConvergencePlot plot = {.comparison = comparison,
                            .x = build_evaluation_axis(page, comparison),
                            .curves = NEW(&page->arena, StrategyCurve, count),
                            .legend = NEW(&page->arena, LegendEntry, count + 1)};
    TRY(arena_check(&page->arena, error));
    for (size_t i = 0; i < count; i++) {
        const gasurr_standing *standing = &comparison->standings[i];
        QuartileSpec spec = {standing->values, standing->repeats,   standing->budget,
                             data->sign,       fmax(plot.x.low, 1), plot.x.log};
        TRY(curve_quartiles_compute(&plot.curves[i].quartiles, spec, error));
        const char *color = convergence_get_color(convergence_find_entry(data, i));
        plot.curves[i].band.style = html_format(page, "band light-fill %s", color);
        plot.curves[i].target_marker = (Pen){html_format(page, "filled %s", color), SHAPE_DIAMOND};
        plot.legend[i] = (LegendEntry){standing->label, convergence_get_pen(page, data, i)};
    }
    plot.legend[count] =
        (LegendEntry){isnan(comparison->target) ? nullptr : "target", {.style = "thin dash-dot"}};
    const Outputs *outputs = &data->config->outputs;
    const char *score_name =
        outputs->objective_count > 1
            ? "hypervolume"
            : description_format_score_name(outputs_get_objective(outputs, 0), &page->arena);
    plot.y = build_score_axis(&plot, html_format(page, "best %s so far", score_name));
    const char *caption = html_format(
        page,
        "Each line is the median of a strategy's runs, and its band the interquartile range. A "
        "diamond marks where half had reached the target. %s is better.%s",
        data->sign > 0 ? "Higher" : "Lower",
        comparison->true_values ? " Each run is scored by true values, without noise." : "");
    html_put_figure(page,
                    (Figure){html_format(page, "comparison%s", data->file_suffix),
                             "Each strategy's best so far, against the evaluations that it used",
                             caption, .is_wide = true, .draw = draw_convergence, .data = &plot});
    return GASURR_OK;
}
