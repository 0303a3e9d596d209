// The report of a study: its sections, in order.
#include "history/formulas.h"
#include "report/advice.h"
#include "report/report.h"
#include "report/sections/generations.h"
#include "report/sections/sections.h"

#include <inttypes.h>

// The outputs that have an observation: the objectives, and then the other constrained ones.
typedef struct {
    size_t count, objective_count;
    OutputData *items;
} OutputList;

static void write_counts(Html *page, const ReportData *data) {
    const gasurr_result *result = data->result;
    const char *text = html_format(page, "%zu evaluation%s: %zu done, %zu failed",
                                   result->evaluations, get_plural_suffix(result->evaluations),
                                   result->evaluations - result->failed, result->failed);
    const size_t counts[] = {result->pending, result->lost, result->abandoned, result->unused,
                             result->other_task_count};
    const char *names[] = {"pending", "lost", "abandoned",
                           "excluded as incompatible with this config", "more of other tasks"};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        text = counts[i] ? html_format(page, "%s; %zu %s", text, counts[i], names[i]) : text;
    }
    text = result->cost > 0 ? html_format(page, "%s. Total cost %.6g", text, result->cost) : text;
    html_put(page, "p class=muted", "%s.%s", text,
             result->live      ? " A run is in progress."
             : result->stopped ? html_format(page, " Stopped: %s.", result->stopped)
                               : "");
}

static void write_warnings(Html *page, const ReportData *data) {
    const gasurr_result *result = data->result;
    for (size_t i = 0; i < result->suspected_outliers.count; i++) {
        const gasurr_suspected_outlier *outlier = &result->suspected_outliers.items[i];
        html_put(page, "p class=warning",
                 "Trial %s is a suspected outlier: %s is %s, possibly a typing error for %s. It is "
                 "not recommended, and the models and their plots omit it. Correct it, or measure "
                 "a replicate.",
                 outlier->trial, data->config->outputs.items[outlier->output].name,
                 number_format(outlier->value).text, number_format(outlier->correction).text);
    }
    const char *undefined = advice_format_undefined(data->config, result, &page->arena);
    if (*undefined) {
        html_put(page, "p class=warning", "%s", undefined);
    }
    const gasurr_exclusions *exclusions = &result->better_excluded;
    for (size_t i = 0; i < exclusions->listed_count; i++) {
        html_put(page, "p class=warning", "Trial %s, with %s %s, is better but excluded: %s.",
                 exclusions->listed[i].trial,
                 outputs_get_objective(&data->config->outputs, 0)->name,
                 number_format(exclusions->listed[i].values[0]).text, exclusions->listed[i].reason);
    }
    if (exclusions->count > exclusions->listed_count) {
        html_put(page, "p class=warning", "Further better trials that are excluded: %zu.",
                 exclusions->count - exclusions->listed_count);
    }
}

static void write_objective_heading(Html *page, const OutputList *outputs, size_t i) {
    if (outputs->objective_count > 1) {
        html_put(page, "h3", "%s", outputs->items[i].name);
    }
}

static gasurr_status write_models(Html *page, const ReportData *data, const OutputList *outputs,
                                  gasurr_error *error) {
    ReportModels models = {outputs->count, outputs->objective_count,
                           NEW(&page->arena, ReportModel, outputs->count)};
    TRY(arena_check(&page->arena, error));
    bool has_constraint = false;
    for (size_t i = 0; i < models.count; i++) {
        TRY(report_model_init(&models.items[i], data, &outputs->items[i], &page->arena, error));
        has_constraint |= output_has_constraint(outputs->items[i].observations.output);
    }
    if (models.objective_count) {
        html_put(page, "h2", "What matters?");
    }
    for (size_t i = 0; i < models.objective_count; i++) {
        write_objective_heading(page, outputs, i);
        TRY(section_write_effects(page, &models.items[i], error));
    }
    if (has_constraint) {
        html_put(page, "h2", "Where are the limits met?");
        TRY(section_write_constraints(page, data, models, error));
    }
    section_write_cross_validation(page, models);
    return GASURR_OK;
}

static void write_forecast(Html *page, const ReportData *data, bool needs_heading) {
    const char *forecast = advice_format_forecast(data->config, data->result, &page->arena);
    const char *rare_levels =
        advice_format_rare_levels(data->config, &data->result->forecast, &page->arena);
    if (needs_heading || *forecast || *rare_levels) {
        html_put(page, "h2", "Is it still improving?");
    }
    if (*forecast) {
        html_put(page, "p class=conclusion", "%s", forecast);
    }
    if (*rare_levels) {
        html_put(page, "p", "%s", rare_levels);
    }
}

static gasurr_status write_results(Html *page, const ReportData *data, const OutputList *outputs,
                                   gasurr_error *error) {
    for (size_t i = 0; i < outputs->objective_count; i++) {
        if (observations_are_constant(&outputs->items[i].observations)) {
            html_put(page, "p class=warning",
                     "The response is constant: %s was the same at every point. Check that the "
                     "objective reads the variables.",
                     outputs->items[i].name);
        }
    }
    html_put(page, "h2", "What should I use?");
    bool has_front = outputs->objective_count > 1 && data->result->front_count;
    if (has_front) {
        TRY(section_write_pareto_front(page, data, outputs->objective_count, outputs->items,
                                       error));
    }
    section_write_recommendation(page, data);
    for (size_t i = 0; i < outputs->objective_count; i++) {
        const OutputData *output = &outputs->items[i];
        TRY(output->observations.output->curve ? section_write_curve(page, data, output, error)
                                               : GASURR_OK);
    }
    write_forecast(page, data, outputs->objective_count > 0);
    if (has_front) {
        section_write_front_trend(page, data);
    }
    for (size_t i = 0; i < outputs->objective_count; i++) {
        write_objective_heading(page, outputs, i);
        TRY(section_write_progress(page, data, &outputs->items[i], error));
    }
    if (outputs->objective_count == 1) {
        TRY(section_write_snapshots(page, data, outputs->items, error));
    }
    section_write_sources(page, data);
    return write_models(page, data, outputs, error);
}

static void write_settings(Html *page, const ReportData *data) {
    const Config *config = data->config;
    html_put(page, "h2", "Settings");
    html_put(page, "p", "Strategy %s%s.",
             section_format_strategy(page, &config->settings, config->batch),
             data->result->trial_count ? html_format(page, ", seed %" PRIu64, data->result->seed)
                                       : "");
    section_write_problem(page, config);
}

static gasurr_status load_outputs(OutputList *list, const ReportData *data, Arena *arena,
                                  gasurr_error *error) {
    const Outputs *outputs = &data->config->outputs;
    *list = (OutputList){.items = NEW(arena, OutputData, outputs->count)};
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < outputs->objective_count + outputs->count; i++) {
        bool is_objective = i < outputs->objective_count;
        size_t index = is_objective ? outputs->objective_indices[i] : i - outputs->objective_count;
        const gasurr_output *spec = &outputs->items[index];
        if (is_objective || (spec->goal == GASURR_RECORD && output_has_constraint(spec) &&
                             !outputs_is_exact(outputs, index))) {
            OutputData *output = &list->items[list->count];
            TRY(report_data_load_output(output, data, index, arena, error));
            list->count += output->observations.count > 0;
            list->objective_count = is_objective ? list->count : list->objective_count;
        }
    }
    return GASURR_OK;
}

gasurr_status report_write_study(Html *page, const ReportData *data, gasurr_error *error) {
    const gasurr_result *result = data->result;
    OutputList outputs;
    TRY(load_outputs(&outputs, data, &page->arena, error));
    write_counts(page, data);
    write_warnings(page, data);
    if (outputs.count) {
        TRY(write_results(page, data, &outputs, error));
    } else {
        html_put(page, "p class=warning", "%s",
                 result->evaluations == 0                ? "There are no results yet."
                 : result->failed == result->evaluations ? "Every evaluation has failed."
                 : data->config->space.fidelity.count
                     ? "There is no result at the target fidelity yet."
                     : "No result is compatible with this config.");
    }
    if (data->generations) {
        TRY(section_write_generations(page, &data->config->outputs, 1,
                                      &(StrategyLogs){.run_count = 1, .runs = data->generations},
                                      "h2", "-run", error));
    }
    if (result->evaluations) {
        html_put(page, "h2", "What went wrong?");
        TRY(section_write_failures(page, data, error));
    }
    if (result->trial_count) {
        html_put(page, "h2", "Every trial");
        TRY(section_write_trials(page, data, "trials", result->trial_count, nullptr, error));
    }
    write_settings(page, data);
    return GASURR_OK;
}

gasurr_status report_write_progress(Html *page, const ReportData *data, gasurr_error *error) {
    OutputList outputs;
    TRY(load_outputs(&outputs, data, &page->arena, error));
    write_warnings(page, data);
    if (outputs.objective_count > 1 && data->result->front_count) {
        html_put(page, "h2", "Pareto front");
        TRY(section_write_pareto_front(page, data, outputs.objective_count, outputs.items, error));
    }
    for (size_t i = 0; i < outputs.objective_count; i++) {
        html_put(page, "h2", "Progress of %s", outputs.items[i].score_name);
        TRY(section_write_progress(page, data, &outputs.items[i], error));
    }
    return GASURR_OK;
}

void report_write_advice(Html *page, const ReportData *data) {
    section_write_recommendation(page, data);
    write_forecast(page, data, false);
}
