// Each variable's importance and slice, and an objective's contour of the two most important.
#include "report/sections/sections.h"

constexpr double MIN_RELEVANT_FRACTION = 0.01;

typedef struct {
    Importances importances;
    const char **names;
} ImportancePlot;

static void draw_importances(Chart *chart, const void *data) {
    const ImportancePlot *plot = data;
    const Importance *items = plot->importances.items;
    size_t count = plot->importances.count;
    double high = 100 * fmax(items[0].fraction, MIN_RELEVANT_FRACTION) * (1 + 100 / chart->width);
    chart_begin(chart, &(Frame){.x = {"importance (%)", .high = high},
                                .y = axis_create_categorical("variable", count, plot->names)});
    for (size_t i = 0; i < count; i++) {
        double value = 100 * items[i].fraction;
        NumberText text;
        snprintf(text.text, sizeof text.text, "%.1f", value);
        chart_draw_segment(chart, (Pen){.style = "bar blue"}, 0, (double)i, value, (double)i);
        chart_draw_text(chart, "tick", chart_map_x(chart, value) + 5,
                        chart_map_y(chart, (double)i) + 4.5, text.text, INFINITY);
    }
    chart_end(chart);
}

static void write_conclusion(Html *page, const ImportancePlot *plot) {
    const Importance *items = plot->importances.items;
    size_t irrelevant_count = 0;
    for (size_t i = 0; i < plot->importances.count; i++) {
        irrelevant_count += items[i].fraction < MIN_RELEVANT_FRACTION;
    }
    const char *second =
        items[1].fraction < MIN_RELEVANT_FRACTION
            ? ""
            : html_format(page, ", then %s (%.0f%%)", plot->names[1], 100 * items[1].fraction);
    const char *rest = irrelevant_count == 0
                           ? ""
                           : html_format(page, " %zu of the %zu variables %s for under 1%%.",
                                         irrelevant_count, plot->importances.count,
                                         irrelevant_count == 1 ? "accounts" : "each account");
    html_put(page, "p class=conclusion",
             "In the model, %s is the most important variable (%.0f%%)%s.%s", plot->names[0],
             100 * items[0].fraction, second, rest);
}

static gasurr_status write_bar_chart(Html *page, const OutputData *output, Importances importances,
                                     gasurr_error *error) {
    const Space *space = &output->config->space;
    ImportancePlot plot = {importances, NEW(&page->arena, const char *, importances.count)};
    TRY(arena_check(&page->arena, error));
    for (size_t i = 0; i < importances.count; i++) {
        plot.names[i] = space->names[importances.items[i].variable];
    }
    write_conclusion(page, &plot);
    const char *caption = html_format(
        page,
        "Sobol total-effect indices, scaled to sum to 100%%: how much the predicted %s varies with "
        "each variable over the whole space, including its interactions.%s",
        output->name,
        space->mixture_count ? " Changing a component of a mixture changes the others too, so even "
                               "an inert one has some importance."
                             : "");
    html_put_figure(
        page, (Figure){html_format(page, "importance%s", output->file_suffix),
                       html_format(page, "The importance of each variable for %s", output->name),
                       caption, .is_wide = true, .draw = draw_importances, .data = &plot});
    return GASURR_OK;
}

static void write_quality_warning(Html *page, const ReportModel *model) {
    const FitQuality *quality = &model->quality;
    if (quality->grade == FIT_POOR) {
        page->figure_warning = "Based on a poor model.";
        html_put(page, "p class=warning",
                 "The model predicts %s poorly (cross-validated R² %.2f), so these plots are "
                 "unreliable.",
                 model->output->name, fmin(quality->scores.r2, quality->r2_space_filling));
    } else if (quality->grade == FIT_FAIR) {
        html_put(page, "p class=note",
                 "The model is only fair: trust the large effects, not the detail.");
    }
}

static void explain_missing_model(Html *page, const ReportModel *model) {
    size_t count = model->validation.distinct_count;
    if (model->failure) {
        html_put(page, "p class=warning", "There is no model: %s.", model->failure);
    } else if (observations_are_constant(&model->output->observations)) {
        html_put(page, "p class=conclusion", "Nothing so far, since %s is constant.",
                 model->output->name);
    } else {
        html_put(page, "p class=conclusion",
                 "It is too early to say. A model needs %zu different points, with results that "
                 "differ; there %s %zu.",
                 MIN_VALIDATION_POINTS, count == 1 ? "is" : "are", count);
    }
}

gasurr_status section_write_effects(Html *page, const ReportModel *model, gasurr_error *error) {
    if (!model->predictor.model) {
        explain_missing_model(page, model);
        return GASURR_OK;
    }
    write_quality_warning(page, model);
    if (model->importances.count > 1) {
        TRY(write_bar_chart(page, model->output, model->importances, error));
    }
    TRY(model->slice_count > 0 ? section_write_slices(page, model, error) : GASURR_OK);
    if (model->slice_count > 1 && model->output->observations.output->goal != GASURR_RECORD) {
        TRY(section_write_contour(page, model, CONTOUR_PREDICTION, &model->slices[0],
                                  &model->slices[1], error));
    }
    page->figure_warning = nullptr;
    return GASURR_OK;
}
