#include "surrogate/rbf/glm.h"

#include "numeric/vector.h"
#include "surrogate/rbf/solve.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

// A numeric feature with at most this many levels also gets indicators.
constexpr size_t MAX_DISCRETE_LEVELS = 8;

// Bounds the cost of a fit. Above it, the rarest levels get no indicator.
constexpr size_t MAX_INDICATORS = 512;

// The limit of extrapolation, as a fraction of the training range.
constexpr double EXTRAPOLATION_MARGIN = 0.25;

static size_t count_discrete_levels(const FeatureEncoding *encoding, size_t column) {
    size_t level_count = encoding->level_counts[column];
    return column >= encoding->numeric_feature_count || level_count <= MAX_DISCRETE_LEVELS
               ? level_count
               : 0;
}

static size_t count_all_levels(const FeatureEncoding *encoding) {
    size_t level_count = 0;
    for (size_t c = 0; c < encoding->feature_count; c++) {
        level_count += count_discrete_levels(encoding, c);
    }
    return level_count;
}

size_t glm_get_max_term_count(const FeatureEncoding *encoding) {
    size_t level_count = count_all_levels(encoding);
    return encoding->numeric_feature_count + min_size(level_count, MAX_INDICATORS) + 1;
}

static size_t get_level_index(const FeatureEncoding *encoding, size_t column, double value) {
    if (column >= encoding->numeric_feature_count) {
        return (size_t)value;
    }
    return (size_t)lround(fmin(fmax(value, 0), 1) * (double)(encoding->level_counts[column] - 1));
}

static FeatureScaling compute_scaling(size_t row_count, const double *values, size_t stride) {
    double low = values[0], high = values[0], mean = 0, variance = 0;
    for (size_t i = 0; i < row_count; i++) {
        low = fmin(low, values[i * stride]);
        high = fmax(high, values[i * stride]);
        mean += values[i * stride] / row_count;
    }
    for (size_t i = 0; i < row_count; i++) {
        variance += (values[i * stride] - mean) * (values[i * stride] - mean) / row_count;
    }
    return (FeatureScaling){
        .mean = mean,
        .inverse_sd = high - low > 1e-12 ? 1 / sqrt(variance) : 0,
        .low = low - EXTRAPOLATION_MARGIN * (high - low),
        .high = high + EXTRAPOLATION_MARGIN * (high - low),
    };
}

// Lists the non-constant levels with at least `min_frequency` rows. False above MAX_INDICATORS.
static bool list_indicators(GlmTerms *terms, size_t row_count, const size_t *frequency,
                            size_t min_frequency) {
    terms->indicator_count = 0;
    for (size_t c = 0; c < terms->encoding->feature_count; c++) {
        for (size_t level = 0; level < count_discrete_levels(terms->encoding, c);
             level++, frequency++) {
            if (*frequency < min_frequency || *frequency == row_count) {
                continue;
            }
            if (terms->indicator_count == MAX_INDICATORS) {
                return false;
            }
            terms->indicators[terms->indicator_count++] = (Indicator){c, level};
        }
    }
    return true;
}

gasurr_status glm_init_terms(GlmTerms *terms, const FeatureEncoding *encoding, size_t row_count,
                             const double *rows, Arena *arena, gasurr_error *error) {
    *terms = (GlmTerms){
        .encoding = encoding,
        .scalings = NEW(arena, FeatureScaling, encoding->numeric_feature_count),
        .indicators = NEW(arena, Indicator, glm_get_max_term_count(encoding)),
    };
    SCRATCH(scratch);
    size_t *frequency = NEW(&scratch, size_t, count_all_levels(encoding));
    TRY(arena_check(arena, error));
    TRY(arena_check(&scratch, error));
    for (size_t c = 0; c < encoding->numeric_feature_count; c++) {
        terms->scalings[c] = compute_scaling(row_count, rows + c, encoding->feature_count);
    }
    for (size_t c = 0, first = 0; c < encoding->feature_count;
         first += count_discrete_levels(encoding, c++)) {
        for (size_t i = 0; count_discrete_levels(encoding, c) && i < row_count; i++) {
            frequency[first +
                      get_level_index(encoding, c, rows[i * encoding->feature_count + c])]++;
        }
    }
    size_t min_frequency = 1;
    while (!list_indicators(terms, row_count, frequency, min_frequency)) {
        min_frequency += 1 + min_frequency / 8;
    }
    terms->term_count = encoding->numeric_feature_count + terms->indicator_count + 1;
    return GASURR_OK;
}

DesignMatrix glm_build_design(const GlmTerms *terms, size_t row_count, const double *rows,
                              const size_t *row_indices, double *columns) {
    const FeatureEncoding *encoding = terms->encoding;
    size_t stride = round_up_to_simd_width(row_count);
    memset(columns, 0, terms->term_count * stride * sizeof *columns);
    for (size_t i = 0; i < row_count; i++) {
        const double *row = rows + (row_indices ? row_indices[i] : i) * encoding->feature_count;
        double *cell = columns + i;
        for (size_t c = 0; c < encoding->numeric_feature_count; c++, cell += stride) {
            const FeatureScaling *scaling = &terms->scalings[c];
            double value = row[c] < scaling->low ? scaling->low : row[c];
            value = value > scaling->high ? scaling->high : value;
            *cell = (value - scaling->mean) * scaling->inverse_sd;
        }
        for (size_t k = 0; k < terms->indicator_count; k++, cell += stride) {
            Indicator indicator = terms->indicators[k];
            *cell = get_level_index(encoding, indicator.column, row[indicator.column]) ==
                    indicator.level;
        }
        *cell = 1;
    }
    return (DesignMatrix){
        row_count,         stride, encoding->feature_count, encoding->numeric_feature_count,
        terms->term_count, columns};
}

void glm_fit(const DesignMatrix *design, const double *y, double ridge, double *coefficients,
             double *workspace) {
    size_t terms = design->term_count;
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, terms, design->row_count, 1, design->columns,
                design->stride, 0, workspace, terms);
    cblas_dgemv(CblasColMajor, CblasTrans, design->row_count, terms, 1, design->columns,
                design->stride, y, 1, 0, coefficients, 1);
    for (size_t t = 0; t + 1 < terms; t++) {
        workspace[t * terms + t] += ridge;
    }
    if (!solve_positive_definite(terms, workspace, coefficients)) {
        memset(coefficients, 0, terms * sizeof *coefficients);
    }
}

VECTORIZED void glm_evaluate(const DesignMatrix *design, const double *coefficients, size_t first,
                             size_t end, double *values) {
    size_t stride = design->stride;
    memset(values, 0, stride * sizeof *values);
    for (size_t t = first; t < end; t++) {
        const double *column = design->columns + t * stride;
        double coefficient = coefficients[t];
#pragma omp simd
        for (size_t i = 0; i < stride; i++) {
            values[i] += coefficient * column[i];
        }
    }
}
