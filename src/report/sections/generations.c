#include "report/sections/generations.h"

#include "analysis/curve_quartiles.h"
#include "report/sections/convergence.h"

// The y axis of the RMSE is logarithmic if its values span this ratio.
constexpr double MIN_LOG_AXIS_RATIO = 30;

typedef struct {
    size_t count;
    Axis x, y;
    CurveQuartiles *curves; // of each strategy; empty if it has no generations
    LegendEntry *legend;
    Pen *bands;
} GenerationPlot;

static size_t count_evaluations(const StrategyLogs *strategy) {
    double count = 0;
    for (size_t r = 0; r < strategy->run_count; r++) {
        const GenerationLog *log = &strategy->runs[r];
        count = fmax(count, log->count ? log->items[log->count - 1].evaluation_count : 0);
    }
    return (size_t)count;
}

// Each evaluation takes the value of its generation. `offset` is that of a field of
// GenerationScores.
static gasurr_status compute_quartiles(CurveQuartiles *quartiles, const StrategyLogs *strategy,
                                       size_t offset, gasurr_error *error) {
    SCRATCH(scratch);
    size_t length = count_evaluations(strategy);
    double *values = NEW(&scratch, double, (length * strategy->run_count));
    TRY(arena_check(&scratch, error));
    for (size_t r = 0; r < strategy->run_count; r++) {
        const GenerationLog *log = &strategy->runs[r];
        for (size_t n = 1, g = 0; n <= length; n++) {
            g += g < log->count && (double)n > log->items[g].evaluation_count;
            bool is_covered = g < log->count && (double)n > log->items[0].evaluation_count -
                                                                log->items[0].point_count;
            values[r * length + n - 1] =
                is_covered ? *(const double *)((const char *)&log->items[g] + offset) : NAN;
        }
    }
    QuartileSpec spec = {values, strategy->run_count, length, .sign = -1, .first_evaluation = 1};
    return length ? curve_quartiles_compute(quartiles, spec, error) : GASURR_OK;
}

static void draw_generations(Chart *chart, const void *data) {
    const GenerationPlot *plot = data;
    chart_begin(chart, &(Frame){plot->x, plot->y, 200, plot->count, .legend = plot->legend});
    for (size_t i = 0; i < plot->count; i++) {
        const CurveQuartiles *q = &plot->curves[i];
        chart_draw_band(chart, plot->bands[i], q->count, q->evaluations, q->better, q->worse);
    }
    for (size_t i = 0; i < plot->count; i++) {
        const CurveQuartiles *q = &plot->curves[i];
        chart_draw_points(chart, plot->legend[i].pen, q->count, q->evaluations, q->median);
    }
    chart_end(chart);
}

static gasurr_status write_plot(Html *page, GenerationPlot plot, const StrategyLogs *strategies,
                                size_t offset, Figure figure, gasurr_error *error) {
    for (size_t i = 0; i < plot.count; i++) {
        CurveQuartiles *quartiles = &plot.curves[i];
        TRY(compute_quartiles(quartiles, &strategies[i], offset, error));
        axis_include_all(&plot.y, quartiles->count, quartiles->median);
    }
    plot.y.log = plot.y.low > 0 && plot.y.high > MIN_LOG_AXIS_RATIO * plot.y.low;
    plot.y = axis_pad(plot.y);
    figure.is_wide = true;
    figure.draw = draw_generations;
    figure.data = &plot;
    html_put_figure(page, figure);
    return GASURR_OK;
}

gasurr_status section_write_generations(Html *page, const Outputs *outputs, size_t count,
                                        const StrategyLogs *strategies, const char *heading,
                                        const char *file_suffix, gasurr_error *error) {
    GenerationPlot plot = {count,
                           {"evaluations", .is_integer = true},
                           .curves = NEW(&page->arena, CurveQuartiles, count),
                           .legend = NEW(&page->arena, LegendEntry, count),
                           .bands = NEW(&page->arena, Pen, count)};
    TRY(arena_check(&page->arena, error));
    for (size_t i = 0; i < count; i++) {
        size_t length = count_evaluations(&strategies[i]);
        axis_include(&plot.x, (double)length);
        const char *color = count > 1 ? convergence_get_color(i) : "blue";
        plot.legend[i] = (LegendEntry){length && count > 1 ? strategies[i].label : nullptr,
                                       {.style = html_format(page, "line %s", color)}};
        plot.bands[i].style = html_format(page, "band light-fill %s", color);
    }
    if (plot.x.high == 0) {
        return GASURR_OK;
    }
    const char *output_name = outputs_get_objective(outputs, 0)->name;
    html_put(page, heading, "How accurate was the surrogate during the search?");
    html_put(page, "p",
             "For each evaluated generation, the predictions of %s that selected its points, "
             "against their true values.%s",
             output_name,
             strategies->run_count > 1
                 ? " Each line is the median of the runs, and its band the interquartile range."
                 : "");
    const struct {
        const char *name;
        size_t offset;
        Axis y;
        const char *caption;
    } FIGURES[] = {
        {"rank-correlation",
         offsetof(GenerationScores, rank_correlation),
         {"rank correlation", .low = -1, .high = 1},
         "Spearman's correlation within a generation: 1 is a perfect ranking, and 0 no better than "
         "chance."},
        {"rmse", offsetof(GenerationScores, rmse),
         axis_create_empty(html_format(page, "RMSE of %s", output_name)),
         "The root mean squared error. It includes the optimism of having selected the best "
         "predictions."},
        {"control-fraction",
         offsetof(GenerationScores, control_fraction),
         {.name = "control fraction"},
         "The fraction that is evaluated: of the generations in generation-based control, and of "
         "the offspring in individual-based control."},
    };
    for (size_t i = 0; i < COUNT_OF(FIGURES); i++) {
        plot.y = FIGURES[i].y;
        Figure figure = {html_format(page, "generation-%s%s", FIGURES[i].name, file_suffix),
                         html_format(page, "The %s in each generation", plot.y.name),
                         .caption = FIGURES[i].caption};
        TRY(write_plot(page, plot, strategies, FIGURES[i].offset, figure, error));
    }
    return GASURR_OK;
}
