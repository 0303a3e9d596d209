// A curve's model. It is trained on the residuals, and derives from them the posterior of their sum
// of squares, whose own landscape is far harder to learn.
#pragma once

#include "model/output_model.h"
#include "surrogate/gp/vector_gp.h"

typedef struct {
    const gasurr_output *output;
    const FeatureEncoding *encoding; // outlives the model
    size_t count;
    const double *rows;
    const double *const *curves; // of each row, oldest first
    gasurr_noise noise;
    State state; // optional
} CurveData;

// The most rows to train on. A fit is cubic in their count.
static inline size_t curve_model_get_max_row_count(const FeatureEncoding *encoding) {
    return min_size(max_size(8 * encoding->feature_count, 100), 200);
}

// `model->surrogate.model` stays nullptr if the curves are all equal, or if there is no feature.
[[nodiscard]] gasurr_status curve_model_fit(OutputModel *model, const CurveData *curves,
                                            gasurr_error *error);

// The process of the residuals, in an orthonormal basis and in units of the square root of
// `-model->scaling.unit`. A norm above 1 is compressed to 1 plus its logarithm. nullptr unless the
// model comes from that function.
VectorGp *curve_model_get_process(const OutputModel *model);
