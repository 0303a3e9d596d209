// Maps points to the surrogates' features. A row holds the numeric variables, scaled so that [0, 1]
// spans their bounds and the data, then the descriptor features, then each categorical's label
// index. A constant is omitted unless the data has other values for it. An inactive number is
// encoded as 0.5, and an inactive categorical as one more category.
//
// Permutations come last. One of n items has 2n categorical columns: each item's position, then
// each item's successor, where the first item follows the last. They all hold n if it is inactive.
#pragma once

#include "space/space.h"

constexpr size_t COLUMNS_PER_ITEM = 2;

typedef struct EncodingStorage EncodingStorage;

typedef struct {
    size_t feature_count;                     // 0 if every variable is a constant
    size_t numeric_feature_count;             // the leading columns
    size_t constant_feature_count;            // numeric columns that vary only in the data
    size_t max_feature_count;                 // whatever points are added
    const size_t *level_counts;               // per column, as in Variable, over the data's span
    const size_t *variable_indices;           // per column: the index in the space
    const double *const *descriptor_features; // per column: a value for each label, or nullptr
    // Per column: the features of `min` and `max`. nullptr if they are 0 and 1 throughout.
    const Interval *bounds;
    EncodingStorage *storage;
    size_t permutation_feature_count; // the trailing columns
    const size_t *item_counts;        // per column: of its permutation
    size_t descriptor_feature_count;
    const double *descriptor_spreads; // per column: as in its Variable
} FeatureEncoding;

// The encoding of the declared bounds alone.
[[nodiscard]] gasurr_status encoding_init(FeatureEncoding *encoding, const Space *space,
                                          Arena *arena, gasurr_error *error);

// The encoding for a model that is trained on `points`, whose order does not matter.
[[nodiscard]] gasurr_status encoding_init_from_points(FeatureEncoding *encoding, const Space *space,
                                                      size_t count, const double *points,
                                                      Arena *arena, gasurr_error *error);

// Extends the encoding to one more point. If it returns true, rows encoded earlier are stale.
bool encoding_add_point(FeatureEncoding *encoding, const Space *space, const double *x);

// Whether the encoding keeps `x` distinct from other points, as it does any admitted observation.
// No model may be trained on, or asked about, a point with a value of 0 or less on a log scale, a
// feature beyond MAX_UNIT_MAGNITUDE, or another value for a constant that has no column.
bool encoding_can_encode_point(const FeatureEncoding *encoding, const Space *space,
                               const double *x);

// The features of a numeric column's `min` and `max`.
static inline Interval encoding_get_bounds(const FeatureEncoding *encoding, size_t column) {
    return encoding->bounds ? encoding->bounds[column] : (Interval){0, 1};
}

// The factor of a numeric column's squared difference that makes `min` to `max` a distance of 1.
static inline double encoding_get_distance_weight(const FeatureEncoding *encoding, size_t column) {
    Interval bounds = encoding_get_bounds(encoding, column);
    return bounds.low < bounds.high ? 1 / square(bounds.high - bounds.low) : 1;
}

static inline size_t encoding_get_first_permutation_column(const FeatureEncoding *encoding) {
    return encoding->feature_count - encoding->permutation_feature_count;
}

// What a mismatch in a categorical column counts. A whole permutation counts as much as two labels.
static inline double encoding_get_mismatch_weight(const FeatureEncoding *encoding, size_t column) {
    return column < encoding_get_first_permutation_column(encoding)
               ? 1
               : 1 / (double)encoding->item_counts[column];
}

// Whether this is a categorical column whose variable also has descriptor features.
bool encoding_has_descriptors(const FeatureEncoding *encoding, size_t column);

// In a sparse mixture the first 5% of a component has more effect than the next, so one that may be
// 0 is encoded as the square root of its unit value (Hellinger distance).
bool encoding_uses_sqrt_transform(const Space *space, size_t variable);

// Historical data may give features outside [0, 1]; see encoding_can_encode_point().
void encoding_encode_points(const FeatureEncoding *encoding, const Space *space, size_t count,
                            const double *points, double *rows);

// The value of each variable that is nearest to a row, whatever the conditions and constraints.
void encoding_decode_row(const FeatureEncoding *encoding, const Space *space, const double *row,
                         double *x);

// The valid point nearest to a row; false if none was found.
bool encoding_decode_point(const FeatureEncoding *encoding, const Space *space, const double *row,
                           double *x);

// The point that a row encodes, which may lie between levels or outside the constraints.
void encoding_decode_relaxed(const FeatureEncoding *encoding, const Space *space, const double *row,
                             double *x);

// The squared distance of two rows over their numeric columns, relative to the declared bounds.
double encoding_compute_numeric_distance2(const FeatureEncoding *encoding, const double *a,
                                          const double *b);

// The squared distance of two rows, where differing labels count 1.
double encoding_compute_distance2(const FeatureEncoding *encoding, const double *a,
                                  const double *b);

// How many columns are continuous variables that the search may vary.
size_t encoding_count_continuous(const FeatureEncoding *encoding);

// Whether a variable is continuous, or has enough levels to be treated as such.
static inline bool is_quasi_continuous(size_t level_count) {
    return level_count == 0 || level_count > 8;
}

// The same for a numeric column.
bool encoding_is_quasi_continuous(const FeatureEncoding *encoding, size_t column);

// Whether there are several variables, of which at least half are categorical and the others have
// few levels.
bool encoding_is_factorial(const FeatureEncoding *encoding);
