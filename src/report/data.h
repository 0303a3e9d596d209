// The input of a study's report: its trials, and the observations of each modelled output.
#pragma once

#include "analysis/generation_log.h"
#include "analysis/observations.h"
#include "config/config.h"
#include "model/predictive_set.h"

#include <gasurr/study.h>

typedef struct {
    const Config *config;
    const gasurr_result *result;
    const PredictiveSet *models; // behind the result
    GenerationLog *generations;  // optional
    bool is_builtin; // the results come from the config's built-in, whose true values are known
} ReportData;

// The best eligible score of `output` in the first `evaluation_count` evaluations, or NaN.
double report_data_get_best_after(const ReportData *data, size_t output, size_t evaluation_count);

// The trial that slices and contours pass through: the recommended, or else the least infeasible.
// It may be nullptr.
const gasurr_record *report_data_get_anchor(const ReportData *data);

static inline double report_data_get_min_probability(const Config *config) {
    double probability = config->settings.min_feasibility_probability;
    return probability > 0 ? probability : GASURR_DEFAULT_FEASIBILITY_PROBABILITY;
}

// The number of Pareto-optimal trials among the last `evaluation_count` evaluations.
size_t report_data_count_recent_front(const ReportData *data, size_t evaluation_count);

typedef struct {
    const Config *config;
    size_t index; // among the config's outputs
    const char *name;
    const char *score_name;        // `name`, or its distance from the value to match
    const char *file_suffix;       // distinguishes its plots from those of other outputs
    Observations observations;     // without suspected outliers
    const gasurr_record **records; // of each observation
} OutputData;

[[nodiscard]] gasurr_status report_data_load_output(OutputData *output, const ReportData *data,
                                                    size_t index, Arena *arena,
                                                    gasurr_error *error);

static inline double output_data_get_score(const OutputData *output, const gasurr_record *record) {
    return output_compute_score(output->observations.output, record->outputs[output->index]);
}

static inline bool record_is_evaluation(const gasurr_record *record) {
    return !record->is_other_task &&
           (record->state == GASURR_RECORD_DONE || record->state == GASURR_RECORD_FAILED);
}

// The text that a record-only output holds in place of a number, or nullptr.
static inline const char *record_get_text(const Config *config, const gasurr_record *record,
                                          size_t output) {
    return record->texts && !config->outputs.items[output].curve ? record->texts[output] : nullptr;
}
