#include "study/json/summary.h"

#include "report/advice.h"
#include "sheet/candidate_table.h"
#include "study/codec.h"

#include <string.h>

static void put_candidate_cells(JsonWriter *writer, const Config *config, const double *x) {
    gasurr_candidate_cell cells[GASURR_MAX_CANDIDATE_CELLS];
    size_t count = candidate_table_get_cells(config->candidate_table, &config->space, x, cells);
    if (count > 0) {
        json_open(writer, "candidate", '{');
        for (size_t c = 0; c < count; c++) {
            json_put_text(writer, cells[c].name, cells[c].text);
        }
        json_close(writer, '}');
    }
}

void summary_put_point(JsonWriter *writer, const Config *config, const gasurr_record *record) {
    if (record->x) {
        point_json_write(writer, "x", &config->space, record->x);
        put_candidate_cells(writer, config, record->x);
    } else {
        json_put_literal(writer, "x", "null");
    }
}

void summary_put_record(JsonWriter *writer, const char *key, const Config *config,
                        const gasurr_record *record) {
    if (!record) {
        json_put_literal(writer, key, "null");
        return;
    }
    json_open(writer, key, '{');
    json_put_text(writer, "trial", record->id);
    summary_put_point(writer, config, record);
    codec_put_outputs(writer, "outputs", &config->outputs, record->outputs, record->texts);
    json_close(writer, '}');
}

void summary_put_objective_values(JsonWriter *writer, const char *key, const Outputs *outputs,
                                  const double *values) {
    json_open(writer, key, '{');
    for (size_t g = 0; g < outputs->objective_count; g++) {
        json_put_real(writer, outputs_get_objective(outputs, g)->name, values[g]);
    }
    json_close(writer, '}');
}

void summary_put_exclusions(JsonWriter *writer, const Config *config,
                            const gasurr_exclusions *exclusions) {
    json_open(writer, "better_excluded", '{');
    json_put_number(writer, "count", exclusions->count);
    json_open(writer, "trials", '[');
    for (size_t i = 0; i < exclusions->listed_count; i++) {
        json_open(writer, nullptr, '{');
        json_put_text(writer, "trial", exclusions->listed[i].trial);
        summary_put_objective_values(writer, "outputs", &config->outputs,
                                     exclusions->listed[i].values);
        json_put_text(writer, "reason", exclusions->listed[i].reason);
        json_close(writer, '}');
    }
    json_close(writer, ']');
    json_close(writer, '}');
}

void summary_put_outliers(JsonWriter *writer, const gasurr_suspected_outliers *outliers) {
    json_open(writer, "suspected_outliers", '[');
    for (size_t i = 0; i < outliers->count; i++) {
        if (i == 0 || strcmp(outliers->items[i].trial, outliers->items[i - 1].trial) != 0) {
            json_put_text(writer, nullptr, outliers->items[i].trial);
        }
    }
    json_close(writer, ']');
}

static void put_front(JsonWriter *writer, const Config *config, const gasurr_result *result) {
    json_open(writer, "front", '[');
    for (size_t i = 0; i < result->front_count; i++) {
        summary_put_record(writer, nullptr, config, result->front[i]);
    }
    json_close(writer, ']');
}

static void put_recommended(JsonWriter *writer, const Config *config, const gasurr_result *result) {
    if (!result->recommended) {
        json_put_literal(writer, "recommended", "null");
        return;
    }
    json_open(writer, "recommended", '{');
    json_put_text(writer, "trial", result->recommended->id);
    summary_put_point(writer, config, result->recommended);
    codec_put_estimates(writer, &config->outputs, result->estimates, false);
    json_put_bool(writer, "modelled", result->modelled);
    json_put_real(writer, "feasibility_probability", result->feasibility_probability);
    json_put_text(writer, "noise",
                  (const char *[]){"exact", "undecided", "noisy"}[result->verdict]);
    summary_put_record(writer, "alternative", config, result->alternative);
    json_close(writer, '}');
}

static void put_forecast(JsonWriter *writer, const Space *space, const gasurr_forecast *forecast) {
    json_open(writer, "forecast", '{');
    json_put_number(writer, "evaluation_count", forecast->evaluation_count);
    json_put_real(writer, "improvement_probability", forecast->improvement_probability);
    json_put_real(writer, "expected_improvement", forecast->expected_improvement);
    json_open(writer, "rare_levels", '[');
    for (size_t i = 0; i < min_size(forecast->rare_level_count, GASURR_MAX_RARE_LEVELS); i++) {
        const Variable *variable = &space->variables[forecast->rare_levels[i].variable];
        json_open(writer, nullptr, '{');
        json_put_text(writer, "variable", variable->name);
        json_put_text(writer, "level",
                      variable_format(variable, forecast->rare_levels[i].value, &(NumberText){}));
        json_put_number(writer, "trial_count", forecast->rare_levels[i].trial_count);
        json_close(writer, '}');
    }
    json_close(writer, ']');
    json_close(writer, '}');
}

static void put_similarities(JsonWriter *writer, const Space *space, const gasurr_result *result) {
    json_open(writer, "similarities", '[');
    for (size_t i = 0; i < result->similarity_count; i++) {
        const gasurr_similarity *similarity = &result->similarities[i];
        json_open(writer, nullptr, '{');
        point_json_write(writer, "x", space, similarity->x);
        json_put_number(writer, "result_count", similarity->result_count);
        json_put_real(writer, "probability", similarity->probability);
        json_put_real(writer, "correlation", similarity->correlation);
        json_put_text(writer, "verdict", advice_get_verdict(similarity));
        json_close(writer, '}');
    }
    json_close(writer, ']');
}

static void put_open_trials(JsonWriter *writer, const gasurr_result *result) {
    json_open(writer, "open", '[');
    for (size_t i = 0; i < result->trial_count; i++) {
        const gasurr_record *record = &result->trials[i];
        if (gasurr_record_is_open(record)) {
            json_open(writer, nullptr, '{');
            json_put_text(writer, "trial", record->id);
            json_put_text(writer, "state", gasurr_record_state_name(record->state));
            json_put_number(writer, "age", gasurr_record_age(record));
            json_close(writer, '}');
        }
    }
    json_close(writer, ']');
}

void summary_put_result(JsonWriter *writer, const Config *config, const gasurr_result *result) {
    json_put_number(writer, "evaluations", result->evaluations);
    json_put_number(writer, "failed", result->failed);
    json_put_number(writer, "pending", result->pending);
    json_put_number(writer, "lost", result->lost);
    json_put_number(writer, "abandoned", result->abandoned);
    json_put_number(writer, "unused", result->unused);
    json_put_text(writer, "stopped", result->stopped);
    json_put_bool(writer, "live", result->live);
    json_put_bool(writer, "flat", result->flat);
    codec_put_seed(writer, result->trial_count ? &result->seed : nullptr);
    summary_put_record(writer, "best", config, result->best);
    put_recommended(writer, config, result);
    put_forecast(writer, &config->space, &result->forecast);
    if (config->outputs.objective_count > 1) {
        put_front(writer, config, result);
    }
    summary_put_exclusions(writer, config, &result->better_excluded);
    summary_put_outliers(writer, &result->suspected_outliers);
    put_open_trials(writer, result);
    if (config->problem.cost) {
        json_put_real(writer, "cost", result->cost);
    }
    if (config->space.has_roles) {
        json_put_number(writer, "other_task_count", result->other_task_count);
        put_similarities(writer, &config->space, result);
    }
    if (result->nearest_miss) {
        summary_put_record(writer, "nearest_miss", config, result->nearest_miss);
    }
}
