// The reports. Each call appends to the body of a page.
#pragma once

#include "report/data.h"
#include "report/html.h"

#include <gasurr/model.h>

[[nodiscard]] gasurr_status report_write_study(Html *page, const ReportData *data,
                                               gasurr_error *error);

// Two parts of that report: the one that needs no model, and the recommendation with the forecast.
[[nodiscard]] gasurr_status report_write_progress(Html *page, const ReportData *data,
                                                  gasurr_error *error);
void report_write_advice(Html *page, const ReportData *data);

// `logs` has an item for each entry of each problem.
[[nodiscard]] gasurr_status report_write_comparison(Html *page, const Config *config,
                                                    const gasurr_comparison *comparison,
                                                    const StrategyLogs *logs, gasurr_error *error);

// `file_suffix` distinguishes its plots from those of other objectives.
void report_write_fit(Html *page, const gasurr_ranking *ranking, const char *file_suffix);
