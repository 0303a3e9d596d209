// The sections of a study's report. Each has its own file, and writes the content of one heading.
#pragma once

#include "report/html.h"
#include "report/model.h"

void section_write_recommendation(Html *page, const ReportData *data);
[[nodiscard]] gasurr_status section_write_progress(Html *page, const ReportData *data,
                                                   const OutputData *objective,
                                                   gasurr_error *error);
[[nodiscard]] gasurr_status section_write_effects(Html *page, const ReportModel *model,
                                                  gasurr_error *error);
[[nodiscard]] gasurr_status section_write_constraints(Html *page, const ReportData *data,
                                                      ReportModels models, gasurr_error *error);
void section_write_cross_validation(Html *page, ReportModels models);
[[nodiscard]] gasurr_status section_write_failures(Html *page, const ReportData *data,
                                                   gasurr_error *error);

// Includes its heading. `output` is a curve.
[[nodiscard]] gasurr_status section_write_curve(Html *page, const ReportData *data,
                                                const OutputData *output, gasurr_error *error);

// The slices share one response axis.
[[nodiscard]] gasurr_status section_write_slices(Html *page, const ReportModel *model,
                                                 gasurr_error *error);

typedef enum { CONTOUR_PREDICTION, CONTOUR_FEASIBILITY } ContourKind;

// Over the variables of two of the model's slices.
[[nodiscard]] gasurr_status section_write_contour(Html *page, const ReportModel *model,
                                                  ContourKind kind, const Slice *first,
                                                  const Slice *second, gasurr_error *error);

// A sortable table of `records`, or of the first `count` trials if that is nullptr.
[[nodiscard]] gasurr_status section_write_trials(Html *page, const ReportData *data, const char *id,
                                                 size_t count, const gasurr_record *const *records,
                                                 gasurr_error *error);

// These two need several objectives, and a front that is not empty.
[[nodiscard]] gasurr_status section_write_pareto_front(Html *page, const ReportData *data,
                                                       size_t count, const OutputData *objectives,
                                                       gasurr_error *error);
void section_write_front_trend(Html *page, const ReportData *data);

// Includes its heading. It writes nothing unless the space has one variable, which is numeric.
[[nodiscard]] gasurr_status section_write_snapshots(Html *page, const ReportData *data,
                                                    const OutputData *objective,
                                                    gasurr_error *error);

// Includes its heading. It writes nothing without another task or fidelity.
void section_write_sources(Html *page, const ReportData *data);

// The variables, outputs, constraints and objective.
void section_write_problem(Html *page, const Config *config);

// All of a strategy's options, including defaults.
const char *section_format_strategy(Html *page, const gasurr_settings *settings, size_t batch);
