// A filled contour plot of the prediction, or of the probability of feasibility, over two
// variables.
#include "analysis/feasibility_map.h"
#include "numeric/normal.h"
#include "report/plot/region.h"
#include "report/sections/sections.h"

#include <gsl/gsl_cdf.h>

constexpr size_t LEVEL_COUNT = 20;
constexpr double COLOR_BAR_HEIGHT = 62; // pixels

static const Pen SHADE_PEN = {.style = "shade"};

typedef struct {
    const ReportModel *model;
    Contour contour;
    Axis x, y, response;
    ContourKind kind;
    double *probits; // of the joint probability of feasibility; nullptr if there is none
    double min_probability;
    const char *outline_label;
} ContourPlot;

// From dark violet through teal to yellow. Lightness is monotonic, so it also reads in greyscale.
static void begin_level_path(const Chart *chart, const ContourPlot *plot, size_t level) {
    static const double STOPS[][3] = {
        {68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}};
    if (level == LEVEL_COUNT) {
        fputs("<path class=\"cells blank\" d=\"", chart->file);
        return;
    }
    bool is_reversed = plot->kind == CONTOUR_PREDICTION &&
                       plot->model->output->observations.output->goal == GASURR_MINIMIZE;
    double position =
        ((double)(is_reversed ? LEVEL_COUNT - 1 - level : level) + 0.5) / LEVEL_COUNT * 4;
    const double *low = STOPS[(size_t)position], *high = STOPS[(size_t)position + 1];
    unsigned color = 0;
    for (size_t i = 0; i < 3; i++) {
        color = color << 8 | (unsigned)(low[i] + (position - floor(position)) * (high[i] - low[i]));
    }
    fprintf(chart->file, "<path class=\"cells\" color=\"#%06x\" d=\"", color);
}

// LEVEL_COUNT for an infeasible cell.
static size_t get_level(const ContourPlot *plot, size_t row, size_t column) {
    double fraction =
        axis_normalize(&plot->response, plot->contour.mean[row * plot->contour.x.count + column]);
    return isnan(fraction) ? LEVEL_COUNT
                           : (size_t)clamp(fraction * LEVEL_COUNT, 0, LEVEL_COUNT - 1);
}

// The edge before cell `i`.
static double get_cell_edge(const SliceGrid *grid, const Axis *axis, size_t i) {
    if (i == 0 || i == grid->count) {
        return i ? axis->high : axis->low;
    }
    double before = grid->positions[i - 1], after = grid->positions[i];
    return axis->log ? sqrt(before) * sqrt(after) : before / 2 + after / 2;
}

static void add_rectangle(FILE *file, double left, double top, double right, double bottom) {
    fprintf(file, "M%ld %ldH%ldV%ldH%ldz", lround(left), lround(top), lround(right), lround(bottom),
            lround(left));
}

static void draw_cells(Chart *chart, const ContourPlot *plot, size_t level) {
    const SliceGrid *x = &plot->contour.x, *y = &plot->contour.y;
    begin_level_path(chart, plot, level);
    for (size_t row = 0; row < y->count; row++) {
        for (size_t start = 0, end = 0; start < x->count; start = ++end) {
            while (end < x->count && get_level(plot, row, end) == level) {
                end++;
            }
            if (end > start) {
                add_rectangle(chart->file, chart_map_x(chart, get_cell_edge(x, &chart->x, start)),
                              chart_map_y(chart, get_cell_edge(y, &chart->y, row)),
                              chart_map_x(chart, get_cell_edge(x, &chart->x, end)),
                              chart_map_y(chart, get_cell_edge(y, &chart->y, row + 1)));
            }
        }
    }
    path_end(chart);
}

// The layers of shade add up as the probability falls. Blank cells then cover what lies on them.
static void draw_feasibility(Chart *chart, const ContourPlot *plot) {
    GridFunction probits = {&plot->contour.x, &plot->contour.y, plot->probits};
    static const double FRACTIONS[] = {1, 0.55, 0.11}; // 90%, 50% and 10% by default
    for (size_t i = 0; plot->kind == CONTOUR_PREDICTION && i < COUNT_OF(FRACTIONS); i++) {
        region_draw_area(chart, SHADE_PEN, &probits,
                         gsl_cdf_ugaussian_Pinv(FRACTIONS[i] * plot->min_probability));
    }
    double level = gsl_cdf_ugaussian_Pinv(plot->min_probability);
    region_draw_boundary(chart, (Pen){.style = "halo"}, &probits, level);
    region_draw_boundary(chart, (Pen){.style = "outline"}, &probits, level);
    draw_cells(chart, plot, LEVEL_COUNT);
}

static void draw_color_bar(Chart *chart, const ContourPlot *plot) {
    double length = fmin(chart->width - 80, 320), left = 40,
           top = chart->top - COLOR_BAR_HEIGHT + 14;
    chart_draw_text(chart, "axis-title middle", left + length / 2, top - 6, plot->response.name,
                    length);
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        begin_level_path(chart, plot, level);
        add_rectangle(chart->file, left + length * (double)level / LEVEL_COUNT, top,
                      left + length * (double)(level + 1) / LEVEL_COUNT, top + 12);
        path_end(chart);
    }
    Ticks ticks = axis_compute_ticks(&plot->response, length, true);
    for (size_t i = 0; i < ticks.count; i++) {
        double x = left + length * axis_normalize(&plot->response, ticks.values[i]);
        fprintf(chart->file, "<path class=\"frame\" d=\"M%.1f %.0fv4\"/>", x, top + 12);
        chart_draw_text(chart, "tick middle", x, top + 29, ticks.texts[i].text, INFINITY);
    }
}

static void draw_trials(Chart *chart, const ContourPlot *plot, Pen pen, size_t count,
                        const double *points) {
    const Space *space = plot->model->output->observations.space;
    const SliceGrid *x = &plot->contour.x, *y = &plot->contour.y;
    path_begin(chart, pen);
    for (size_t i = 0; i < count; i++) {
        path_add_point(
            chart, slice_grid_find_position(x, points[i * space->variable_count + x->variable]),
            slice_grid_find_position(y, points[i * space->variable_count + y->variable]));
    }
    path_end(chart);
}

static void draw_contour(Chart *chart, const void *data) {
    const ContourPlot *plot = data;
    const LegendEntry legend[] = {
        {"trials", {"marker", SHAPE_RING}},
        {report_model_describe_anchor(plot->model, plot->contour.anchor_index),
         {"marker", SHAPE_DIAMOND}},
        {plot->outline_label, {"marker", "m-11-1.5h22v3h-22z"}},
        {plot->probits && plot->kind == CONTOUR_PREDICTION ? "less probable" : nullptr,
         {SHADE_PEN.style, "m-11-5h22v10h-22z"}}};
    double height = fmax(fmin(0.65 * chart->width, 340), 20 * (double)plot->y.label_count);
    chart_begin(chart, &(Frame){plot->x, plot->y, height, COUNT_OF(legend), legend,
                                .margin_above = COLOR_BAR_HEIGHT});
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        draw_cells(chart, plot, level);
    }
    if (plot->probits) {
        draw_feasibility(chart, plot);
    }
    SampleSet samples = plot->model->validation.samples;
    draw_trials(chart, plot, (Pen){"marker", "m-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0"}, samples.count,
                samples.points);
    draw_trials(chart, plot, legend[1].pen, 1,
                plot->model->output->records[plot->contour.anchor_index]->x);
    chart_end(chart);
    draw_color_bar(chart, plot);
}

static const char *describe_feasibility(Html *page, const ContourPlot *plot) {
    size_t valid_count = 0, feasible_count = 0;
    for (size_t i = 0; plot->probits && i < plot->contour.x.count * plot->contour.y.count; i++) {
        bool is_valid = !isnan(plot->contour.mean[i]);
        valid_count += is_valid;
        feasible_count += is_valid && normal_cdf(plot->probits[i]) >= plot->min_probability;
    }
    const char *region = feasible_count == 0                ? "nowhere on this plot"
                         : feasible_count == valid_count    ? "everywhere on this plot"
                         : plot->kind == CONTOUR_PREDICTION ? "in the outlined region without grey"
                                                            : "on the lighter side of the outline";
    return !plot->probits
               ? ""
               : html_format(
                     page,
                     " The true values meet every limit with a probability of %g%% or more %s.%s",
                     100 * plot->min_probability, region,
                     plot->kind == CONTOUR_PREDICTION && feasible_count < valid_count
                         ? " The greyer, the less probable that is."
                         : "");
}

static const char *format_caption(Html *page, const ContourPlot *plot) {
    const OutputData *output = plot->model->output;
    const Space *space = &output->config->space;
    const char *others = html_format(
        page,
        " The other variables are fixed as in trial %s%s; trials are drawn regardless of them.",
        output->records[plot->contour.anchor_index]->id,
        space->mixture_count ? ", with a mixture's components in proportion" : "");
    return html_format(page, "Lighter is %s.%s%s%s",
                       plot->kind == CONTOUR_FEASIBILITY                   ? "more probable"
                       : output->observations.output->goal == GASURR_MATCH ? "higher"
                                                                           : "better",
                       describe_feasibility(page, plot),
                       space->mixture_count || space->constraint_count
                           ? " Blank areas violate the constraints."
                           : "",
                       space->variable_count > 2 ? others : "");
}

// Sets the plot's response axis, and what it shows of feasibility.
static gasurr_status prepare_layers(Html *page, ContourPlot *plot, gasurr_error *error) {
    const ReportData *data = plot->model->data;
    Contour *contour = &plot->contour;
    size_t count = contour->x.count * contour->y.count;
    if (feasibility_map_is_available(data->models)) {
        plot->probits = NEW(&page->arena, double, count);
        TRY(arena_check(&page->arena, error));
        TRY(feasibility_map_compute(data->models, ALL_OUTPUTS, count, contour->points,
                                    plot->probits, error));
        plot->min_probability = report_data_get_min_probability(data->config);
        plot->outline_label =
            html_format(page, "%g%% probability of feasibility", 100 * plot->min_probability);
    }
    if (plot->probits && plot->kind == CONTOUR_FEASIBILITY) {
        plot->response = (Axis){"probability of meeting every limit (%)", .high = 100};
        for (size_t i = 0; i < count; i++) {
            contour->mean[i] = isnan(contour->mean[i]) ? NAN : 100 * normal_cdf(plot->probits[i]);
        }
        return GASURR_OK;
    }
    plot->response =
        axis_create_empty(html_format(page, "predicted %s", plot->model->output->name));
    plot->response.log = plot->model->predictor.is_log;
    axis_include_all(&plot->response, count, contour->mean);
    plot->response = axis_pad(plot->response);
    return GASURR_OK;
}

static size_t count_categories(const Slice *slice) {
    return slice->grid.is_categorical ? slice->grid.count : 0;
}

gasurr_status section_write_contour(Html *page, const ReportModel *model, ContourKind kind,
                                    const Slice *first, const Slice *second, gasurr_error *error) {
    const OutputData *output = model->output;
    const Space *space = &output->config->space;
    ContourPlot plot = {model, .kind = kind};
    bool swap = count_categories(first) > count_categories(second); // labels fit better in rows
    TRY(slice_compute_contour(&plot.contour, &output->observations, &model->predictor,
                              swap ? second : first, swap ? first : second, &page->arena, error));
    if (plot.contour.anchor_index == SIZE_MAX) {
        html_put(page, "p class=note",
                 "There is no contour plot, since no trial has both %s and %s.",
                 space->names[first->grid.variable], space->names[second->grid.variable]);
        return GASURR_OK;
    }
    TRY(axis_init_from_grid(&plot.x, space, &plot.contour.x, &page->arena, error));
    TRY(axis_init_from_grid(&plot.y, space, &plot.contour.y, &page->arena, error));
    TRY(prepare_layers(page, &plot, error));
    bool is_prediction = kind == CONTOUR_PREDICTION;
    html_put_figure(
        page,
        (Figure){
            is_prediction ? html_format(page, "map%s", output->file_suffix) : "feasibility",
            html_format(page, "A contour plot of %s over %s and %s",
                        is_prediction ? output->name : "the probability of meeting every limit",
                        plot.x.name, plot.y.name),
            format_caption(page, &plot), .is_wide = true, .draw = draw_contour, .data = &plot});
    return GASURR_OK;
}
