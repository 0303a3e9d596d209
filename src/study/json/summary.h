// The parts of document.c that summarise a study or a comparison.
#pragma once

#include "base/json_writer.h"
#include "study/study.h"

// Under the key "x"; null if the point does not fit the config.
void summary_put_point(JsonWriter *writer, const Config *config, const gasurr_record *record);

// nullptr gives null.
void summary_put_record(JsonWriter *writer, const char *key, const Config *config,
                        const gasurr_record *record);

void summary_put_exclusions(JsonWriter *writer, const Config *config,
                            const gasurr_exclusions *exclusions);

// An object with one value for each objective.
void summary_put_objective_values(JsonWriter *writer, const char *key, const Outputs *outputs,
                                  const double *values);

// These write the members of an open object.
void summary_put_result(JsonWriter *writer, const Config *config, const gasurr_result *result);
void summary_put_comparison(JsonWriter *writer, const Config *config,
                            const gasurr_comparison *comparison);

// The ids of the trials, each once.
void summary_put_outliers(JsonWriter *writer, const gasurr_suspected_outliers *outliers);
