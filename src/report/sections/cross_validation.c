// The quality of the report's model: cross-validated predictions against measurements.
#include "report/plot/parity.h"
#include "report/sections/sections.h"

static const char *format_rmse(Html *page, const ReportModel *model) {
    double rmse = model->quality.scores.rmse;
    bool is_log = model->predictor.is_log;
    return html_format(page, "%s%s", is_log ? "a factor of " : "",
                       format_rounded(is_log ? exp(rmse) : rmse, 3).text);
}

static void write_conclusion(Html *page, const ReportModel *model) {
    static const char *const CONCLUSIONS[] = {
        [FIT_POOR] = "No, it is poor. More trials, spread more widely, would improve it.",
        [FIT_FAIR] = "In part: it is fair. It captures the trends, but not the detail.",
        [FIT_GOOD] = "Yes, it is good.",
    };
    const PredictionScores *scores = &model->quality.scores;
    html_put(page, "p class=conclusion", "%s", CONCLUSIONS[model->quality.grade]);
    html_put(
        page, "p",
        "In cross-validation, which predicts points left out of training, R² is %.2f, and %.2f "
        "on the most widely spread half. 1 is perfect, and 0 no better than the mean. The "
        "typical error (RMSE) in %s is %s, and %.0f%% of the measurements lie in the 95%% "
        "prediction interval.",
        scores->r2, model->quality.r2_space_filling, model->output->name, format_rmse(page, model),
        100 * scores->coverage);
}

static const char *format_method(Html *page, const ReportModel *model) {
    const ValidationSet *set = &model->validation;
    const char *text =
        html_format(page, "The surrogate %s of %s%s, validated on %zu points",
                    model->fitted->spec.type ? model->fitted->spec.type->name : GP_MCMC_TYPE.name,
                    model->predictor.is_log ? "the logarithm of " : "", model->output->name,
                    set->samples.count);
    if (set->samples.count < set->distinct_count) {
        text = html_format(page, "%s, a space-filling subset of %zu", text, set->distinct_count);
    }
    if (set->distinct_count + set->outlier_count < model->output->observations.count) {
        text = html_format(page, "%s, with replicates averaged", text);
    }
    return set->outlier_count
               ? html_format(page, "%s. Extreme outliers excluded: %zu.", text, set->outlier_count)
               : html_format(page, "%s.", text);
}

static void write_parity_plot(Html *page, const ReportModel *model, const char *caption) {
    const OutputData *output = model->output;
    SampleSet samples = model->validation.samples;
    parity_put_figure(page,
                      (Figure){html_format(page, "validation%s", output->file_suffix),
                               html_format(page, "Predicted against measured %s", output->name),
                               .caption = caption},
                      &(ParityData){output->name, model->predictor.is_log, samples.count,
                                    .measured = samples.values,
                                    .predicted = model->quality.predicted,
                                    .limits = output->observations.output});
}

// An output that is only constrained has its scores in a caption, so that many fit on a screen.
static void write_constraint_gallery(Html *page, const ReportModel *models, size_t count) {
    html_put(page, "h3", "Constrained outputs");
    html_begin_gallery(page);
    for (const ReportModel *model = models; model < models + count; model++) {
        if (model->predictor.model) {
            const PredictionScores *scores = &model->quality.scores;
            write_parity_plot(
                page, model,
                html_format(
                    page,
                    "The model of %s is %s: cross-validated R² %.2f, RMSE %s, and %.0f%% of the "
                    "measurements in the 95%% prediction interval.",
                    model->output->name, fit_grade_get_name(model->quality.grade), scores->r2,
                    format_rmse(page, model), 100 * scores->coverage));
        }
    }
    html_end_gallery(page);
}

void section_write_cross_validation(Html *page, ReportModels models) {
    size_t modelled_count = 0, constraint_count = 0;
    for (size_t i = 0; i < models.count; i++) {
        modelled_count += models.items[i].predictor.model != nullptr;
        constraint_count += models.items[i].predictor.model && i >= models.objective_count;
    }
    if (modelled_count) {
        html_put(page, "h2", "Can I trust the model?");
    }
    for (const ReportModel *model = models.items; model < models.items + models.objective_count;
         model++) {
        if (model->predictor.model && models.count > 1) {
            html_put(page, "h3", "%s", model->output->name);
        }
        if (model->predictor.model) {
            write_conclusion(page, model);
            write_parity_plot(page, model, format_method(page, model));
        }
    }
    if (constraint_count) {
        write_constraint_gallery(page, models.items + models.objective_count,
                                 models.count - models.objective_count);
    }
}
