// The models behind a report's plots. The sections use them only through these declarations.
#pragma once

#include "analysis/fit_quality.h"
#include "analysis/importance.h"
#include "analysis/posterior_snapshot.h"
#include "analysis/slice.h"
#include "report/data.h"

typedef struct {
    const ReportData *data;
    const OutputData *output;
    const PredictiveOutput *fitted; // the study's own model
    ValidationSet validation;
    FitQuality quality;
    Predictor predictor; // `model` is nullptr with too few points, or a constant response
    const char *failure; // why cross-validation failed, or nullptr
    Importances importances;
    size_t slice_count;
    Slice *slices; // in order of importance
} ReportModel;

// Of the objectives, and then of the other constrained outputs.
typedef struct {
    size_t count, objective_count;
    ReportModel *items;
} ReportModels;

[[nodiscard]] gasurr_status report_model_init(ReportModel *model, const ReportData *data,
                                              const OutputData *output, Arena *arena,
                                              gasurr_error *error);

// The role of the observation that anchors a plot, such as "recommended".
const char *report_model_describe_anchor(const ReportModel *model, size_t index);

typedef struct {
    SnapshotSpec spec;
    gasurr_output score; // what is modelled: the output, or its distance from the value to match
    PredictiveSpec training;
    const char *surrogate_name;
    size_t initial_count; // the size of the strategy's initial design; 0 if it has none
} SnapshotModel;

// Sets all but the observations and the grid.
[[nodiscard]] gasurr_status snapshot_model_init(SnapshotModel *model, const ReportData *data,
                                                size_t output, Arena *arena, gasurr_error *error);
