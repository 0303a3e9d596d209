// A generalised linear model with a normal response: its design matrix and ridge regression.
#pragma once

#include "space/encoding.h"

// Standardises one numeric feature, after clamping it to [low, high].
typedef struct {
    double mean, inverse_sd, low, high;
} FeatureScaling;

// A one-hot term: 1 where the discrete feature `column` equals `level`, else 0.
typedef struct {
    size_t column;
    size_t level;
} Indicator;

// In order: the numeric features, an indicator for each observed discrete level, and the intercept.
typedef struct {
    const FeatureEncoding *encoding;
    size_t term_count;
    FeatureScaling *scalings;
    size_t indicator_count;
    Indicator *indicators;
} GlmTerms;

// Column-major, with `stride` values per term. Padding rows are 0, so the intercept column also
// masks them.
typedef struct {
    size_t row_count, stride;
    size_t feature_count;
    size_t input_count; // leading terms that are numeric
    size_t term_count;
    double *columns;
} DesignMatrix;

size_t glm_get_max_term_count(const FeatureEncoding *encoding);

[[nodiscard]] gasurr_status glm_init_terms(GlmTerms *terms, const FeatureEncoding *encoding,
                                           size_t row_count, const double *rows, Arena *arena,
                                           gasurr_error *error);

// Writes the design matrix of the rows at `row_indices` (nullptr: the first `row_count`) to
// `columns`, which holds term_count columns padded to the SIMD width.
DesignMatrix glm_build_design(const GlmTerms *terms, size_t row_count, const double *rows,
                              const size_t *row_indices, double *columns);

// Ridge regression with an unpenalised intercept. The penalty resolves the rank deficiency of the
// indicators. `workspace` holds term_count^2 values.
void glm_fit(const DesignMatrix *design, const double *y, double ridge, double *coefficients,
             double *workspace);

// Writes the linear combination of the terms in [first, end) to `values`.
void glm_evaluate(const DesignMatrix *design, const double *coefficients, size_t first, size_t end,
                  double *values);
