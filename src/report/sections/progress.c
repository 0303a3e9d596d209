// The optimisation history: every result in order, and the best so far.
#include "analysis/progress.h"
#include "report/sections/sections.h"

typedef enum { MARK_FEASIBLE, MARK_INFEASIBLE, MARK_OUTLIER, MARK_COUNT } Mark;

typedef struct {
    const ReportData *data;
    const OutputData *objective;
    Progress progress;
    bool has_mark[MARK_COUNT];
    double *totals; // after each trial: the cost so far, or without one the evaluations
} ProgressPlot;

static Mark get_mark(const ProgressPlot *plot, size_t i) {
    const Observations *observations = &plot->objective->observations;
    ValueRange range = plot->progress.range;
    if (observations->scores[i] < range.low || observations->scores[i] > range.high) {
        return MARK_OUTLIER;
    }
    return observations->is_eligible[i] ? MARK_FEASIBLE : MARK_INFEASIBLE;
}

static double get_position(const ProgressPlot *plot, size_t observation) {
    return plot->totals[plot->objective->records[observation] - plot->data->result->trials];
}

static void draw_running_best(Chart *chart, const ProgressPlot *plot, Pen pen) {
    const Observations *observations = &plot->objective->observations;
    double best = NAN;
    path_begin(chart, pen);
    for (size_t i = 0; i < observations->count; i++) {
        if (plot->progress.running_best[i] != best) {
            path_add_point(chart, get_position(plot, i), best);
            best = plot->progress.running_best[i];
            path_add_point(chart, get_position(plot, i), best);
        }
    }
    path_add_point(chart, chart->x.high, best);
    path_end(chart);
}

// Failures have no value, so they are drawn below the plotting area, at most one per pixel.
static void draw_failures(Chart *chart, const ProgressPlot *plot, Pen pen) {
    const gasurr_result *result = plot->data->result;
    double last_x = -INFINITY;
    path_begin(chart, pen);
    for (size_t i = 0; i < result->trial_count; i++) {
        double x = chart_map_x(chart, plot->totals[i]);
        if (result->trials[i].state == GASURR_RECORD_FAILED && !result->trials[i].is_other_task &&
            x >= last_x + 1) {
            path_add_pixel(chart, last_x = x, chart->bottom + 10);
        }
    }
    path_end(chart);
}

static void draw_progress(Chart *chart, const void *data) {
    const ProgressPlot *plot = data;
    const Observations *observations = &plot->objective->observations;
    const Config *config = plot->data->config;
    const gasurr_result *result = plot->data->result;
    const bool *has_mark = plot->has_mark;
    bool has_target = config->has_target && config->outputs.objective_count == 1;
    enum { BEST = MARK_COUNT, FAILED, TARGET };
    const LegendEntry legend[] = {
        [MARK_FEASIBLE] = {has_mark[MARK_FEASIBLE] ? "result" : nullptr,
                           chart_get_feasible_pen(observations->count)},
        [MARK_INFEASIBLE] = {has_mark[MARK_INFEASIBLE] ? "infeasible" : nullptr,
                             chart_get_infeasible_pen(observations->count)},
        [MARK_OUTLIER] = {has_mark[MARK_OUTLIER] ? "off the scale" : nullptr,
                          {"thin pink", SHAPE_TRIANGLE}},
        [BEST] = {has_mark[MARK_FEASIBLE] ? "best so far" : nullptr, {.style = "line orange"}},
        [FAILED] = {result->failed ? "failed" : nullptr, {"thin red", SHAPE_CROSS}},
        [TARGET] = {has_target ? "target" : nullptr, {.style = "thin dash-dot"}},
    };
    ValueRange range = plot->progress.range;
    Axis x = {result->cost > 0 ? "cost" : "evaluations", 0, plot->totals[result->trial_count - 1],
              .is_integer = result->cost == 0};
    Axis y = {plot->objective->score_name, range.low, range.high, .log = range.log};
    axis_include(&y, has_target ? config->target : NAN);
    chart_begin(chart, &(Frame){x, axis_pad(y), 250, COUNT_OF(legend), legend,
                                .margin_below = result->failed ? 16 : 0});
    for (Mark mark = MARK_COUNT; mark-- > 0;) {
        path_begin(chart, legend[mark].pen);
        for (size_t i = 0; i < observations->count; i++) {
            if (get_mark(plot, i) == mark) {
                path_add_point(chart, get_position(plot, i),
                               clamp(observations->scores[i], chart->y.low, chart->y.high));
            }
        }
        path_end(chart);
    }
    if (has_target) {
        chart_draw_segment(chart, legend[TARGET].pen, 0, config->target, x.high, config->target);
    }
    draw_running_best(chart, plot, legend[BEST].pen);
    chart_end(chart);
    draw_failures(chart, plot, legend[FAILED].pen);
}

static const char *format_trend(Html *page, const ProgressPlot *plot) {
    const Progress *progress = &plot->progress;
    size_t recent_count = progress_get_recent_count(plot->data->result->evaluations);
    double before = progress->previous_best;
    double best = plot->objective->observations.scores[progress->best_index];
    if (recent_count < 2 || isnan(before)) {
        return "";
    }
    if (before == best) {
        return html_format(page, "The last %zu evaluations brought no improvement.", recent_count);
    }
    int digits = count_display_digits(fmin(before, best), fmax(before, best), 3);
    return html_format(page, "The last %zu evaluations took %s from %s to %s.", recent_count,
                       plot->objective->score_name, format_rounded(before, digits).text,
                       format_rounded(best, digits).text);
}

gasurr_status section_write_progress(Html *page, const ReportData *data,
                                     const OutputData *objective, gasurr_error *error) {
    const Observations *observations = &objective->observations;
    ProgressPlot plot = {.data = data, .objective = objective};
    TRY(progress_compute(&plot.progress, observations, data->result->evaluations, &page->arena,
                         error));
    plot.totals = NEW(&page->arena, double, data->result->trial_count);
    TRY(arena_check(&page->arena, error));
    for (size_t i = 0; i < data->result->trial_count; i++) {
        const gasurr_record *record = &data->result->trials[i];
        double cost = data->result->cost > 0 ? record->cost : 1;
        plot.totals[i] = (i ? plot.totals[i - 1] : 0) + (record_is_evaluation(record) ? cost : 0);
    }
    for (size_t i = 0; i < observations->count; i++) {
        plot.has_mark[get_mark(&plot, i)] = true;
    }
    size_t best = plot.progress.best_index;
    if (observations->is_eligible[best]) {
        html_put(page, "p", "%s The best came at evaluation %.0f of %zu.",
                 format_trend(page, &plot), observations->evaluation_numbers[best],
                 data->result->evaluations);
    } else {
        html_put(page, "p class=conclusion", "There is no best yet: no trial is feasible.");
    }
    const char *caption = html_format(
        page, "%s is better.%s", observations->sign > 0 ? "Higher" : "Lower",
        data->result->modelled ? " The results appear noisy, so a small gain may not be real."
                               : "");
    html_put_figure(page, (Figure){html_format(page, "progress%s", objective->file_suffix),
                                   html_format(page, "Each result for %s, and the best so far",
                                               objective->score_name),
                                   caption, .is_wide = true, .draw = draw_progress, .data = &plot});
    return GASURR_OK;
}
