// Slice plots: the prediction along one variable at a time.
#include "report/plot/slice.h"
#include "report/plot/limits.h"
#include "report/sections/sections.h"

constexpr size_t MAX_EXPANDED_SLICES = 9;

static gasurr_status write_slice(Html *page, const OutputData *output, const Slice *slice,
                                 Axis response, size_t anchor_index, gasurr_error *error) {
    const Space *space = &output->config->space;
    const Variable *variable = &space->variables[slice->grid.variable];
    SlicePlot plot = {&output->observations, slice, .response = response};
    TRY(axis_init_from_grid(&plot.variable, space, &slice->grid, &page->arena, error));
    const char *caption = "";
    if (slice->anchor_index != anchor_index) {
        caption =
            html_format(page, "From trial %s, %sin which this variable is active. ",
                        output->records[slice->anchor_index]->id,
                        output->observations.output->goal == GASURR_RECORD ? "" : "the best ");
    }
    if (variable->labels && variable->level_count > slice->grid.count) {
        caption = html_format(page, "%sThe best %zu of %zu categories.", caption, slice->grid.count,
                              variable->level_count);
    }
    html_put_figure(
        page, (Figure){html_format(page, "effect%s-%zu-%s", output->file_suffix,
                                   slice->grid.variable + 1, variable->name),
                       html_format(page, "The effect of %s on %s", variable->name, output->name),
                       caption, .draw = slice_plot_draw, .data = &plot});
    return GASURR_OK;
}

gasurr_status section_write_slices(Html *page, const ReportModel *model, gasurr_error *error) {
    size_t count = model->slice_count;
    const Slice *slices = model->slices;
    const OutputData *output = model->output;
    const Space *space = &output->config->space;
    Axis response = axis_create_empty(output->name);
    response.log = model->predictor.is_log;
    for (const Slice *slice = slices; slice < slices + count; slice++) {
        axis_include_all(&response, slice->grid.count, slice->low);
        axis_include_all(&response, slice->grid.count, slice->high);
        axis_include(&response, output->observations.values[slice->anchor_index]);
    }
    const gasurr_output *spec = output->observations.output;
    limits_include(spec, &response);
    response = axis_pad(response);
    size_t anchor = observations_find_anchor(&output->observations, 0, nullptr);
    const char *limits = limits_get_legend_entry(spec, &response).label
                             ? " A dashed line is a limit, and the tinted side violates it."
                         : output_has_constraint(spec) ? " No limit is near this range."
                                                       : "";
    html_put(page, "p",
             "Each slice plot below varies one variable from the %s trial, %s (the diamond). It "
             "shows the predicted %s with its 95%% interval.%s%s",
             report_model_describe_anchor(model, anchor), output->records[anchor]->id, output->name,
             limits,
             space->mixture_count || space->constraint_count ? " Gaps violate the constraints."
                                                             : "");
    html_begin_gallery(page);
    for (size_t i = 0; i < count; i++) {
        if (i == MAX_EXPANDED_SLICES) {
            html_end_gallery(page);
            fputs("<details>", page->file);
            html_put(page, "summary", "%zu more, of less importance", count - i);
            html_begin_gallery(page);
        }
        TRY(write_slice(page, output, &slices[i], response, anchor, error));
    }
    html_end_gallery(page);
    fputs(count > MAX_EXPANDED_SLICES ? "</details>\n" : "", page->file);
    return GASURR_OK;
}
