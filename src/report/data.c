#include "report/data.h"

#include "report/description.h"
#include "space/encoding.h"
#include "space/roles.h"

#include <string.h>

static bool has_observation(const ReportData *data, const gasurr_record *record, size_t output) {
    const gasurr_suspected_outliers *outliers = &data->result->suspected_outliers;
    for (size_t i = 0; i < outliers->count; i++) {
        if (outliers->items[i].output == output &&
            strcmp(outliers->items[i].trial, record->id) == 0) {
            return false;
        }
    }
    return record->state == GASURR_RECORD_DONE && record->x &&
           roles_is_target(&data->config->space, record->x) && isfinite(record->outputs[output]);
}

static bool is_eligible(const Config *config, const gasurr_record *record) {
    return outputs_are_feasible(&config->outputs, record->outputs) &&
           space_admits_observation(&config->space, record->x);
}

double report_data_get_best_after(const ReportData *data, size_t output, size_t evaluation_count) {
    const gasurr_output *objective = &data->config->outputs.items[output];
    double sign = output_get_sign(objective), best = NAN;
    for (size_t i = 0, seen = 0; i < data->result->trial_count && seen < evaluation_count; i++) {
        const gasurr_record *record = &data->result->trials[i];
        seen += record_is_evaluation(record);
        double score = output_compute_score(objective, record->outputs[output]);
        if (has_observation(data, record, output) && !(sign * score <= sign * best) &&
            is_eligible(data->config, record)) {
            best = score;
        }
    }
    return best;
}

size_t report_data_count_recent_front(const ReportData *data, size_t evaluation_count) {
    const gasurr_result *result = data->result;
    size_t start = result->trial_count, count = 0;
    for (size_t seen = 0; seen < evaluation_count;) {
        seen += record_is_evaluation(&result->trials[--start]);
    }
    for (size_t i = 0; i < result->front_count; i++) {
        count += result->front[i] >= &result->trials[start];
    }
    return count;
}

const gasurr_record *report_data_get_anchor(const ReportData *data) {
    return data->result->recommended ? data->result->recommended : data->result->nearest_miss;
}

static const char *format_file_suffix(const Outputs *outputs, size_t index, Arena *arena) {
    if (outputs->items[index].goal == GASURR_RECORD) {
        return arena_format(arena, "-limit%zu", index + 1);
    }
    return outputs->objective_count > 1 ? arena_format(arena, "-goal%zu", index + 1) : "";
}

gasurr_status report_data_load_output(OutputData *output, const ReportData *data, size_t index,
                                      Arena *arena, gasurr_error *error) {
    const Config *config = data->config;
    const gasurr_output *spec = &config->outputs.items[index];
    size_t trial_count = data->result->trial_count, dimension = config->space.variable_count;
    *output = (OutputData){
        .config = config,
        .index = index,
        .name = spec->name,
        .score_name = description_format_score_name(spec, arena),
        .file_suffix = format_file_suffix(&config->outputs, index, arena),
        .observations = {.space = &config->space,
                         .output = spec,
                         .sign = spec->goal == GASURR_RECORD && !spec->has_max
                                     ? 1
                                     : output_get_sign(spec),
                         .points = NEW(arena, double, (trial_count * dimension)),
                         .values = NEW(arena, double, trial_count),
                         .scores = NEW(arena, double, trial_count),
                         .evaluation_numbers = NEW(arena, double, trial_count),
                         .is_eligible = NEW(arena, bool, trial_count)},
        .records = NEW(arena, const gasurr_record *, trial_count),
    };
    FeatureEncoding encoding;
    TRY(encoding_init(&encoding, &config->space, arena, error));
    for (size_t i = 0; i < trial_count; i++) {
        if (has_observation(data, &data->result->trials[i], index)) {
            encoding_add_point(&encoding, &config->space, data->result->trials[i].x);
        }
    }
    Observations *observations = &output->observations;
    for (size_t i = 0, evaluation_count = 0; i < trial_count; i++) {
        const gasurr_record *record = &data->result->trials[i];
        evaluation_count += record_is_evaluation(record);
        if (has_observation(data, record, index) &&
            encoding_can_encode_point(&encoding, &config->space, record->x)) {
            size_t n = observations->count++;
            output->records[n] = record;
            memcpy(&observations->points[n * dimension], record->x, dimension * sizeof *record->x);
            if (record == report_data_get_anchor(data)) {
                observations->preferred_point = observations_get_point(observations, n);
            }
            observations->values[n] = record->outputs[index];
            observations->scores[n] = output_data_get_score(output, record);
            observations->evaluation_numbers[n] = (double)evaluation_count;
            observations->is_eligible[n] = is_eligible(config, record);
        }
    }
    return GASURR_OK;
}
