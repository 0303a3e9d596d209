// The Pareto front of a multi-objective study.
#include "analysis/progress.h"
#include "report/sections/sections.h"

typedef struct {
    const gasurr_result *result;
    const OutputData *x_objective, *y_objective;
    Axis x, y;
    bool has_staircase; // there are only these two objectives, so the front is a staircase
} FrontPlot;

static void add_record(Chart *chart, const FrontPlot *plot, const gasurr_record *record) {
    path_add_point(
        chart, clamp(output_data_get_score(plot->x_objective, record), chart->x.low, chart->x.high),
        clamp(output_data_get_score(plot->y_objective, record), chart->y.low, chart->y.high));
}

static void draw_results(Chart *chart, const FrontPlot *plot, Pen pen, bool is_eligible) {
    path_begin(chart, pen);
    for (size_t i = 0; i < plot->x_objective->observations.count; i++) {
        if (plot->x_objective->observations.is_eligible[i] == is_eligible) {
            add_record(chart, plot, plot->x_objective->records[i]);
        }
    }
    path_end(chart);
}

// The boundary of the dominated region. The front is sorted by the first objective, best first.
static void draw_staircase(Chart *chart, const FrontPlot *plot) {
    const gasurr_record *const *front = plot->result->front;
    path_begin(chart, (Pen){.style = "thin orange"});
    for (size_t i = 0; i < plot->result->front_count; i++) {
        path_add_point(chart, output_data_get_score(plot->x_objective, front[i]),
                       output_data_get_score(plot->y_objective, front[i - (i > 0)]));
        add_record(chart, plot, front[i]);
    }
    path_end(chart);
}

static void draw_front(Chart *chart, const void *data) {
    const FrontPlot *plot = data;
    const gasurr_result *result = plot->result;
    bool has_infeasible = false;
    for (size_t i = 0; i < plot->x_objective->observations.count; i++) {
        has_infeasible |= !plot->x_objective->observations.is_eligible[i];
    }
    enum { FRONT, COMPROMISE, DOMINATED, INFEASIBLE };
    const LegendEntry legend[] = {
        [FRONT] = {"Pareto front", {"dot orange", SHAPE_DOT}},
        [COMPROMISE] = {"compromise", {"filled", SHAPE_DIAMOND}},
        [DOMINATED] = {"dominated", chart_get_feasible_pen(plot->x_objective->observations.count)},
        [INFEASIBLE] = {has_infeasible ? "infeasible" : nullptr,
                        chart_get_infeasible_pen(plot->x_objective->observations.count)},
    };
    chart_begin(chart, &(Frame){plot->x, plot->y, fmin(0.7 * chart->width, 340), COUNT_OF(legend),
                                .legend = legend});
    draw_results(chart, plot, legend[INFEASIBLE].pen, false);
    draw_results(chart, plot, legend[DOMINATED].pen, true);
    if (plot->has_staircase) {
        draw_staircase(chart, plot);
    }
    path_begin(chart, legend[FRONT].pen);
    for (size_t i = 0; i < result->front_count; i++) {
        add_record(chart, plot, result->front[i]);
    }
    path_end(chart);
    chart_draw_point(chart, legend[COMPROMISE].pen,
                     output_data_get_score(plot->x_objective, result->best),
                     output_data_get_score(plot->y_objective, result->best));
    chart_end(chart);
}

static Axis build_objective_axis(const OutputData *objective, const gasurr_result *result) {
    const Observations *observations = &objective->observations;
    ValueRange range =
        value_range_compute_inliers(observations->scores, observations->count, observations->sign);
    Axis axis = {objective->score_name, range.low, range.high, .log = range.log};
    for (size_t i = 0; i < result->front_count; i++) {
        axis_include(&axis, output_data_get_score(objective, result->front[i]));
    }
    return axis_pad(axis);
}

static void write_front_plot(Html *page, const gasurr_result *result, const OutputData *x_objective,
                             const OutputData *y_objective, bool is_only_pair) {
    FrontPlot plot = {result,
                      x_objective,
                      y_objective,
                      build_objective_axis(x_objective, result),
                      build_objective_axis(y_objective, result),
                      is_only_pair};
    Figure figure = {
        .name = html_format(page, "front%s%s", x_objective->file_suffix, y_objective->file_suffix),
        .title = html_format(page, "The Pareto front in %s and %s", x_objective->name,
                             y_objective->name),
        .caption = html_format(page, "Better is towards the %s %s.",
                               y_objective->observations.sign > 0 ? "top" : "bottom",
                               x_objective->observations.sign > 0 ? "right" : "left"),
        .is_wide = is_only_pair,
        .draw = draw_front,
        .data = &plot,
    };
    html_put_figure(page, figure);
}

gasurr_status section_write_pareto_front(Html *page, const ReportData *data, size_t count,
                                         const OutputData *objectives, gasurr_error *error) {
    const gasurr_result *result = data->result;
    html_put(
        page, "p class=conclusion",
        "The Pareto front has %zu trial%s: no other is better in one objective without being "
        "worse in another. The compromise solution is trial %s, whose weakest objective is best.",
        result->front_count, get_plural_suffix(result->front_count), result->best->id);
    fputs(count > 2 ? "<div class=gallery>" : "<div>", page->file);
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a + 1; b < count; b++) {
            write_front_plot(page, result, &objectives[a], &objectives[b], count == 2);
        }
    }
    fputs("</div>\n", page->file);
    return section_write_trials(page, data, "front", result->front_count, result->front, error);
}

void section_write_front_trend(Html *page, const ReportData *data) {
    const gasurr_result *result = data->result;
    size_t recent_count = progress_get_recent_count(result->evaluations);
    size_t new_count = report_data_count_recent_front(data, recent_count);
    if (recent_count > 1) {
        html_put(page, "p class=conclusion",
                 "%s: the last %zu evaluations gave %zu of the %zu trials on the front.",
                 new_count ? "Yes" : "Not recently", recent_count, new_count, result->front_count);
    }
}
