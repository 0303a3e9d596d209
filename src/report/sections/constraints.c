// The constrained outputs: a table of them, the region that meets all limits, and their effects.
#include "analysis/feasibility_map.h"
#include "numeric/normal.h"
#include "report/description.h"
#include "report/sections/sections.h"

#include <gsl/gsl_sort_double.h>

// With more outputs than this, the plots of each are collapsed.
constexpr size_t MAX_EXPANDED_OUTPUTS = 2;

static gasurr_status write_row(Html *page, const ReportData *data, const ReportModel *model,
                               gasurr_error *error) {
    const OutputData *output = model->output;
    const Observations *observations = &output->observations;
    size_t met_count = 0;
    for (size_t i = 0; i < observations->count; i++) {
        met_count += output_compute_violation(observations->output, observations->values[i]) == 0;
    }
    html_begin_row(page, output->name);
    html_put_text_cell(page, description_format_output(observations->output, &page->arena));
    html_put(page, "td", "%zu of %zu", met_count, observations->count);
    const gasurr_record *anchor = report_data_get_anchor(data);
    if (anchor && data->models->items[output->index].predictor.model) {
        double probit;
        TRY(feasibility_map_compute(data->models, output->index, 1, anchor->x, &probit, error));
        double percent = 100 * normal_cdf(probit);
        html_put(page, "td", "%s%.0f%%",
                 percent > 99  ? "> "
                 : percent < 1 ? "< "
                               : "",
                 clamp(percent, 1, 99));
    } else if (anchor) {
        html_put_text_cell(page, "");
    }
    bool has_effect = model->importances.count > 0 && model->importances.items[0].fraction > 0;
    html_put_text_cell(
        page, has_effect ? observations->space->names[model->importances.items[0].variable] : "");
    html_put_text_cell(page,
                       model->predictor.model ? fit_grade_get_name(model->quality.grade) : "none");
    return GASURR_OK;
}

static gasurr_status write_table(Html *page, const ReportData *data, ReportModels models,
                                 gasurr_error *error) {
    const gasurr_record *anchor = report_data_get_anchor(data);
    const char *columns[6] = {"output", "limits", "#results within them"};
    size_t count = 3;
    if (anchor) {
        columns[count++] = anchor == data->result->recommended
                               ? "#probability at the recommended trial"
                               : "#probability at the least infeasible trial";
    }
    columns[count++] = "most important variable";
    columns[count++] = "model";
    html_begin_table(page, count, columns);
    for (size_t i = 0; i < models.count; i++) {
        if (output_has_constraint(models.items[i].output->observations.output)) {
            TRY(write_row(page, data, &models.items[i], error));
        }
    }
    html_end_table(page);
    return GASURR_OK;
}

// Over the two variables with the largest sum of importances for the constrained outputs.
static gasurr_status write_map(Html *page, const ReportData *data, ReportModels models,
                               gasurr_error *error) {
    double *sums = NEW(&page->arena, double, data->config->space.variable_count);
    TRY(arena_check(&page->arena, error));
    const ReportModel *first = nullptr;
    for (const ReportModel *model = models.items; model < models.items + models.count; model++) {
        if (output_has_constraint(model->output->observations.output) && model->slice_count > 1) {
            first = first ? first : model;
            for (size_t i = 0; i < model->importances.count; i++) {
                sums[model->importances.items[i].variable] += model->importances.items[i].fraction;
            }
            if (model->quality.grade == FIT_POOR) {
                page->figure_warning =
                    html_format(page, "Based on a poor model of %s.", model->output->name);
            }
        }
    }
    if (first && feasibility_map_is_available(data->models)) {
        double *slice_sums = NEW(&page->arena, double, first->slice_count);
        TRY(arena_check(&page->arena, error));
        for (size_t i = 0; i < first->slice_count; i++) {
            slice_sums[i] = sums[first->slices[i].grid.variable];
        }
        size_t largest[2];
        gsl_sort_largest_index(largest, 2, slice_sums, 1, first->slice_count);
        TRY(section_write_contour(page, first, CONTOUR_FEASIBILITY, &first->slices[largest[0]],
                                  &first->slices[largest[1]], error));
    }
    page->figure_warning = nullptr;
    return GASURR_OK;
}

gasurr_status section_write_constraints(Html *page, const ReportData *data, ReportModels models,
                                        gasurr_error *error) {
    TRY(write_table(page, data, models, error));
    TRY(write_map(page, data, models, error));
    bool is_collapsed = models.count - models.objective_count > MAX_EXPANDED_OUTPUTS;
    for (size_t i = models.objective_count; i < models.count; i++) {
        const OutputData *output = models.items[i].output;
        fputs(is_collapsed ? "<details>" : "", page->file);
        html_put(page, is_collapsed ? "summary" : "h3", "%s, %s", output->name,
                 description_format_output(output->observations.output, &page->arena));
        TRY(section_write_effects(page, &models.items[i], error));
        fputs(is_collapsed ? "</details>\n" : "", page->file);
    }
    return GASURR_OK;
}
