// The best trial, and the one that the model recommends.
#include "report/advice.h"
#include "report/description.h"
#include "report/sections/sections.h"

#include <float.h>

// Variable values keep all their digits, so that they can be copied.
static void write_records(Html *page, const Config *config, size_t count,
                          const gasurr_record *const *records, const char *const *columns) {
    html_begin_table(page, count + 1, columns);
    html_begin_row(page, "trial");
    for (size_t r = 0; r < count; r++) {
        html_put_text_cell(page, records[r]->id);
    }
    for (size_t i = 0; i < config->outputs.count; i++) {
        const gasurr_output *output = &config->outputs.items[i];
        fputs(output->goal == GASURR_RECORD ? "<tr>" : "<tr class=best>", page->file);
        html_put(page, "th", "%s %s (%s)", output->formula ? "computed" : "measured", output->name,
                 description_format_output(output, &page->arena));
        for (size_t r = 0; r < count; r++) {
            const char *text = record_get_text(config, records[r], i);
            html_put(page, text ? "td class=text" : "td class=short-text", "%s",
                     text ? text : format_rounded(records[r]->outputs[i], DBL_DIG).text);
        }
    }
    for (size_t i = 0; i < config->space.variable_count; i++) {
        const Variable *variable = &config->space.variables[i];
        html_begin_row(page, variable->name);
        for (size_t r = 0; r < count; r++) {
            double value = records[r]->x[i];
            html_put(page, variable->labels ? "td class=text" : "td class=short-text", "%s",
                     isnan(value) ? "inactive" : variable_format(variable, value, &(NumberText){}));
        }
    }
    html_end_table(page);
}

static void write_conclusion(Html *page, const Config *config, const gasurr_result *result) {
    const Outputs *outputs = &config->outputs;
    const gasurr_record *record = result->recommended;
    if (result->modelled || outputs->objective_count == 0) {
        html_put(page, "p class=conclusion", "Trial %s.", record->id);
    } else if (outputs->objective_count == 1) {
        html_put(page, "p class=conclusion", "Trial %s, which measured %s = %s.", record->id,
                 outputs->items[outputs->first_objective].name,
                 format_rounded(record->outputs[outputs->first_objective], DBL_DIG).text);
    }
    const char *text = advice_format_estimates(config, result, &page->arena);
    if (*text) {
        html_put(page, "p", "%s", text);
    }
}

void section_write_recommendation(Html *page, const ReportData *data) {
    const Config *config = data->config;
    const gasurr_result *result = data->result;
    if (result->recommended) {
        write_conclusion(page, config, result);
        const gasurr_record *records[3] = {result->recommended};
        const char *best =
            config->outputs.objective_count > 1 ? "Compromise solution" : "Best observed";
        const char *columns[4] = {"", result->recommended == result->best
                                          ? html_format(page, "%s, and recommended", best)
                                          : "Recommended"};
        size_t count = 1;
        if (result->best && result->best != result->recommended) {
            records[count] = result->best;
            columns[++count] = best;
        }
        if (result->alternative && result->alternative != result->best) {
            records[count] = result->alternative;
            columns[++count] = "Other candidate";
        }
        write_records(page, config, count, records, columns);
    } else if (result->best) {
        html_put(page, "p class=warning", "No trial can be recommended yet.");
        write_records(page, config, 1, &result->best, (const char *[]){"", "Best observed"});
    } else if (result->nearest_miss) {
        html_put(page, "p class=warning",
                 "No trial is feasible. This one violates the output constraints least.");
        write_records(page, config, 1, &result->nearest_miss,
                      (const char *[]){"", "Least infeasible"});
    } else {
        html_put(page, "p class=warning",
                 "No result lies within the current bounds and constraints.");
    }
}
