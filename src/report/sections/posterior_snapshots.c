// A one-dimensional search over time: the posterior and the acquisition function.
#include "evaluate/evaluator.h"
#include "report/sections/sections.h"

constexpr size_t STEPS_PER_SNAPSHOT = 10;
constexpr size_t MAX_SNAPSHOT_COUNT = 21;
constexpr size_t MAX_DRAWN_OBSERVATIONS = 1024;
constexpr double ACQUISITION_HEIGHT = 46; // pixels

typedef struct {
    SnapshotModel model;
    Axis x, response;
    double *true_values; // on the grid, or nullptr
    size_t observation_count;
    PosteriorSnapshot snapshot;
} SnapshotPlot;

static void draw_acquisition(Chart *chart, const SnapshotPlot *plot, Pen pen) {
    const SnapshotSpec *spec = &plot->model.spec;
    double base = chart->bottom + ACQUISITION_HEIGHT;
    path_begin(chart, pen);
    path_add_pixel(chart, chart->left, base);
    for (size_t i = 0; i < spec->grid.count; i++) {
        path_add_pixel(chart, chart_map_x(chart, spec->grid.positions[i]),
                       base - (ACQUISITION_HEIGHT - 8) * plot->snapshot.acquisition[i]);
    }
    path_add_pixel(chart, chart->right, base);
    path_end(chart);
    chart_draw_text(chart, "tick end", chart->left - 7, base - 12, spec->acquisition.type->name,
                    INFINITY);
}

static void draw_snapshot(Chart *chart, const void *data) {
    const SnapshotPlot *plot = data;
    const SliceGrid *grid = &plot->model.spec.grid;
    const Observations *observations = plot->model.spec.observations;
    size_t count = plot->observation_count;
    enum { OBSERVED, MEAN, BAND, TRUE_VALUES, ACQUISITION };
    const LegendEntry legend[] = {
        [OBSERVED] = {"observations",
                      {count > 200 ? "small-dot translucent" : "dot translucent", SHAPE_DOT}},
        [MEAN] = {"prediction", {.style = "line blue"}},
        [BAND] = {"95% interval", {.style = "band blue"}},
        [TRUE_VALUES] = {plot->true_values ? "true function" : nullptr,
                         {.style = "thin dashed red"}},
        [ACQUISITION] = {"acquisition", {.style = "band dark-fill green"}},
    };
    chart_begin(chart, &(Frame){plot->x, plot->response, 170, COUNT_OF(legend), legend,
                                .margin_below = ACQUISITION_HEIGHT});
    chart_draw_band(chart, legend[BAND].pen, grid->count, grid->positions, plot->snapshot.low,
                    plot->snapshot.high);
    chart_draw_points(chart, legend[MEAN].pen, grid->count, grid->positions, plot->snapshot.mean);
    chart_draw_points(chart, legend[TRUE_VALUES].pen, plot->true_values ? grid->count : 0,
                      grid->positions, plot->true_values);
    path_begin(chart, legend[OBSERVED].pen);
    for (size_t i = 0; i < count; i += 1 + count / MAX_DRAWN_OBSERVATIONS) {
        path_add_point(chart, observations_get_point(observations, i)[grid->variable],
                       observations->scores[i]);
    }
    path_end(chart);
    chart_end(chart);
    draw_acquisition(chart, plot, legend[ACQUISITION].pen);
}

static gasurr_status evaluate_grid(SnapshotPlot *plot, Evaluator *evaluator, gasurr_error *error) {
    const SnapshotSpec *spec = &plot->model.spec;
    const Space *space = spec->observations->space;
    for (size_t i = 0; i < spec->grid.count; i++) {
        Outcome outcome;
        TRY(evaluator_start(evaluator, i + 1, "grid", &spec->points[i * space->variable_count],
                            error));
        TRY(evaluator_wait(evaluator, INFINITY, &outcome, error));
        plot->true_values[i] =
            outcome.kind == OUTCOME_DONE
                ? output_compute_score(spec->observations->output, outcome.noiseless_value)
                : NAN;
        axis_include(&plot->response, plot->true_values[i]);
    }
    return GASURR_OK;
}

static gasurr_status add_true_values(SnapshotPlot *plot, const Config *config, Arena *arena,
                                     gasurr_error *error) {
    plot->true_values = NEW(arena, double, plot->model.spec.grid.count);
    TRY(arena_check(arena, error));
    Evaluator *evaluator;
    TRY(evaluator_open(config, &(EvaluatorOptions){}, &evaluator, error));
    gasurr_status status = evaluate_grid(plot, evaluator, error);
    evaluator_close(evaluator);
    return status;
}

static gasurr_status write_gallery(Html *page, SnapshotPlot *plot, gasurr_error *error) {
    const SnapshotModel *model = &plot->model;
    size_t total = model->spec.observations->count;
    size_t first =
        min_size(model->initial_count ? model->initial_count : STEPS_PER_SNAPSHOT, total);
    size_t stride =
        STEPS_PER_SNAPSHOT * (1 + (total - first) / (STEPS_PER_SNAPSHOT * MAX_SNAPSHOT_COUNT));
    html_put(page, "h2", "How did the search go?");
    html_put(
        page, "p",
        "Every %zu steps, the surrogate model (%s) is refitted to the observations so far. The "
        "acquisition function (%s) peaks at the point that it would evaluate next.",
        stride, model->surrogate_name, model->spec.acquisition.type->name);
    html_begin_gallery(page);
    for (size_t step = 0; plot->observation_count < total; step += stride) {
        size_t count = plot->observation_count = min_size(first + step, total);
        TRY(posterior_snapshot_compute(&plot->snapshot, &model->spec, count, error));
        const char *title = html_format(page, "Step %zu: %zu observations", count - first, count);
        html_put_figure(page, (Figure){html_format(page, "step-%03zu", count - first), title, title,
                                       .draw = draw_snapshot, .data = plot});
    }
    html_end_gallery(page);
    return GASURR_OK;
}

gasurr_status section_write_snapshots(Html *page, const ReportData *data,
                                      const OutputData *objective, gasurr_error *error) {
    Arena *arena = &page->arena;
    const Observations *observations = &objective->observations;
    SnapshotPlot plot = {.model.spec.observations = observations};
    TRY(posterior_snapshot_init_grid(&plot.model.spec, arena, error));
    if (!plot.model.spec.grid.count || observations->count < 2 ||
        observations_are_constant(observations)) {
        return GASURR_OK;
    }
    TRY(axis_init_from_grid(&plot.x, observations->space, &plot.model.spec.grid, arena, error));
    ValueRange range =
        value_range_compute_inliers(observations->scores, observations->count, observations->sign);
    plot.response = (Axis){objective->score_name, .low = range.low, .high = range.high};
    TRY(data->is_builtin ? add_true_values(&plot, data->config, arena, error) : GASURR_OK);
    plot.response = axis_pad(axis_pad(plot.response));
    TRY(snapshot_model_init(&plot.model, data, objective->index, arena, error));
    return write_gallery(page, &plot, error);
}
