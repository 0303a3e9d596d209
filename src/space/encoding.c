#include "space/encoding.h"

#include "space/extent.h"

typedef enum { COLUMN_NUMBER, COLUMN_DESCRIPTOR, COLUMN_LABEL, COLUMN_PERMUTATION } ColumnKind;

struct EncodingStorage {
    size_t point_count;
    Extent *extents; // per variable
    size_t *level_counts, *variable_indices, *item_counts;
    const double **descriptor_features;
    double *descriptor_spreads;
    Interval *bounds;
};

static size_t count_columns(const Variable *variable, Interval span, ColumnKind kind) {
    if (variable->role) {
        return 0;
    }
    if (kind == COLUMN_DESCRIPTOR) {
        return variable->descriptor_feature_count;
    }
    if (kind == COLUMN_PERMUTATION || variable->item_count) {
        bool has_columns = kind == COLUMN_PERMUTATION && variable->item_count > 1;
        return has_columns ? COLUMNS_PER_ITEM * variable->item_count : 0;
    }
    return span.low < span.high && (variable->type == GASURR_CATEGORICAL) == (kind == COLUMN_LABEL);
}

bool encoding_uses_sqrt_transform(const Space *space, size_t variable) {
    const Mixture *mixture = space->mixture_by_variable[variable];
    return mixture && mixture->is_sparse && space->variables[variable].min == 0;
}

static double scale_coordinate(const FeatureEncoding *encoding, size_t v, double coordinate) {
    Interval span = encoding->storage->extents[v].span;
    return (coordinate - span.low) / (span.high - span.low);
}

static double encode_coordinate(const FeatureEncoding *encoding, const Space *space, size_t v,
                                double coordinate) {
    double unit =
        clamp(scale_coordinate(encoding, v, coordinate), -MAX_UNIT_MAGNITUDE, MAX_UNIT_MAGNITUDE);
    return encoding_uses_sqrt_transform(space, v) ? copysign(sqrt(fabs(unit)), unit) : unit;
}

// The span of a constant has no grid, so it counts as continuous.
static size_t count_levels(const Variable *variable, Interval span) {
    double step_count = ceil((double)(variable->level_count - 1) * (span.high - span.low));
    return variable->level_count > 1 ? (size_t)fmin(step_count, 0x1p53) + 1 : 0;
}

static void add_column(FeatureEncoding *encoding, const Space *space, size_t v, ColumnKind kind,
                       size_t descriptor) {
    EncodingStorage *storage = encoding->storage;
    const Variable *variable = &space->variables[v];
    size_t c = encoding->feature_count++;
    storage->variable_indices[c] = v;
    storage->level_counts[c] = 0;
    storage->descriptor_spreads[c] = variable->descriptor_spread;
    encoding->descriptor_feature_count += kind == COLUMN_DESCRIPTOR;
    storage->item_counts[c] = variable->item_count;
    storage->descriptor_features[c] = nullptr;
    storage->bounds[c] = (Interval){0, 1};
    if (kind == COLUMN_DESCRIPTOR) {
        storage->descriptor_features[c] =
            &variable->descriptor_features[descriptor * variable->level_count];
    } else if (kind != COLUMN_NUMBER) {
        storage->level_counts[c] = variable_get_labels(variable).count + (space->when[v].count > 0);
        encoding->permutation_feature_count += kind == COLUMN_PERMUTATION;
    } else {
        storage->level_counts[c] = count_levels(variable, storage->extents[v].span);
        storage->bounds[c] = (Interval){
            encode_coordinate(encoding, space, v, 0),
            encode_coordinate(encoding, space, v, extent_get_declared_span(variable).high)};
        encoding->constant_feature_count += variable->level_count == 1;
    }
}

static void assign_columns(FeatureEncoding *encoding, const Space *space) {
    encoding->descriptor_feature_count = 0;
    encoding->feature_count = encoding->constant_feature_count = 0;
    encoding->permutation_feature_count = 0;
    for (ColumnKind kind = COLUMN_NUMBER; kind <= COLUMN_PERMUTATION; kind++) {
        if (kind == COLUMN_LABEL) {
            encoding->numeric_feature_count = encoding->feature_count;
        }
        for (size_t v = 0; v < space->variable_count; v++) {
            Interval span = encoding->storage->extents[v].span;
            for (size_t k = 0; k < count_columns(&space->variables[v], span, kind); k++) {
                add_column(encoding, space, v, kind, k);
            }
        }
    }
}

gasurr_status encoding_init(FeatureEncoding *encoding, const Space *space, Arena *arena,
                            gasurr_error *error) {
    size_t capacity = space->variable_count;
    for (size_t v = 0; v < space->variable_count; v++) {
        capacity += space->variables[v].descriptor_feature_count +
                    COLUMNS_PER_ITEM * space->variables[v].item_count;
    }
    EncodingStorage storage = {.extents = NEW(arena, Extent, space->variable_count),
                               .level_counts = NEW(arena, size_t, capacity),
                               .variable_indices = NEW(arena, size_t, capacity),
                               .item_counts = NEW(arena, size_t, capacity),
                               .descriptor_features = NEW(arena, const double *, capacity),
                               .descriptor_spreads = NEW(arena, double, capacity),
                               .bounds = NEW(arena, Interval, capacity)};
    *encoding = (FeatureEncoding){.max_feature_count = capacity,
                                  .level_counts = storage.level_counts,
                                  .variable_indices = storage.variable_indices,
                                  .descriptor_features = storage.descriptor_features,
                                  .descriptor_spreads = storage.descriptor_spreads,
                                  .storage = COPY(arena, &storage, 1),
                                  .item_counts = storage.item_counts};
    TRY(arena_check(arena, error));
    for (size_t v = 0; v < space->variable_count; v++) {
        storage.extents[v].span = extent_get_declared_span(&space->variables[v]);
    }
    assign_columns(encoding, space);
    return GASURR_OK;
}

bool encoding_add_point(FeatureEncoding *encoding, const Space *space, const double *x) {
    EncodingStorage *storage = encoding->storage;
    bool has_changed = false;
    storage->point_count++;
    for (size_t v = 0; v < space->variable_count; v++) {
        has_changed |= extent_add_value(&storage->extents[v], &space->variables[v], x[v],
                                        storage->point_count);
    }
    if (has_changed) {
        encoding->bounds = storage->bounds;
        assign_columns(encoding, space);
    }
    return has_changed;
}

gasurr_status encoding_init_from_points(FeatureEncoding *encoding, const Space *space, size_t count,
                                        const double *points, Arena *arena, gasurr_error *error) {
    TRY(encoding_init(encoding, space, arena, error));
    for (size_t i = 0; i < count; i++) {
        encoding_add_point(encoding, space, &points[i * space->variable_count]);
    }
    return GASURR_OK;
}

bool encoding_can_encode_point(const FeatureEncoding *encoding, const Space *space,
                               const double *x) {
    for (size_t v = 0; v < space->variable_count; v++) {
        const Variable *variable = &space->variables[v];
        if (variable->role || !space_is_out_of_bounds(variable, x[v])) {
            continue;
        }
        // This is infinite for a constant without a column.
        double unit = scale_coordinate(encoding, v, extent_compute_coordinate(variable, x[v]));
        if ((variable->log && x[v] <= 0) || !(fabs(unit) <= MAX_UNIT_MAGNITUDE)) {
            return false;
        }
    }
    return true;
}

bool encoding_has_descriptors(const FeatureEncoding *encoding, size_t column) {
    for (size_t c = 0; encoding->descriptor_features && column >= encoding->numeric_feature_count &&
                       c < encoding->numeric_feature_count;
         c++) {
        if (encoding->variable_indices[c] == encoding->variable_indices[column]) {
            return true;
        }
    }
    return false;
}

static double encode_value(const FeatureEncoding *encoding, size_t c, const Space *space,
                           double value) {
    size_t v = encoding->variable_indices[c];
    if (c >= encoding->numeric_feature_count) {
        return isnan(value) ? (double)(encoding->level_counts[c] - 1) : value;
    }
    if (isnan(value)) {
        return space->mixture_by_variable[v] ? 0 : 0.5;
    }
    if (encoding->descriptor_features[c]) {
        return encoding->descriptor_features[c][(size_t)value];
    }
    return encode_coordinate(encoding, space, v,
                             extent_compute_coordinate(&space->variables[v], value));
}

static void encode_permutation(size_t item_count, double code, double *columns) {
    Permutation permutation = permutation_decode(item_count, code);
    for (size_t i = 0; i < item_count; i++) {
        size_t item = permutation.items[i], successor = permutation.items[(i + 1) % item_count];
        columns[item] = (double)(isnan(code) ? item_count : i);
        columns[item_count + item] = (double)(isnan(code) ? item_count : successor);
    }
}

static double decode_permutation(size_t item_count, const double *positions) {
    Permutation permutation = {.count = item_count};
    if (positions[0] == (double)item_count) {
        return NAN;
    }
    for (size_t item = 0; item < item_count; item++) {
        permutation.items[(size_t)positions[item]] = (uint8_t)item;
    }
    return permutation_encode(&permutation);
}

void encoding_encode_points(const FeatureEncoding *encoding, const Space *space, size_t count,
                            const double *points, double *rows) {
    size_t first = encoding_get_first_permutation_column(encoding);
    for (size_t i = 0; i < count; i++) {
        const double *x = &points[i * space->variable_count];
        double *row = &rows[i * encoding->feature_count];
        for (size_t c = 0; c < first; c++) {
            row[c] = encode_value(encoding, c, space, x[encoding->variable_indices[c]]);
        }
        for (size_t c = first; c < encoding->feature_count;
             c += COLUMNS_PER_ITEM * encoding->item_counts[c]) {
            encode_permutation(encoding->item_counts[c], x[encoding->variable_indices[c]], &row[c]);
        }
    }
}

static void decode_row(const FeatureEncoding *encoding, const Space *space, const double *row,
                       double (*decode_number)(const Variable *, double), double *x) {
    for (size_t v = 0; v < space->variable_count; v++) {
        x[v] = space->domains[v].min;
    }
    size_t first = encoding_get_first_permutation_column(encoding);
    for (size_t c = first; c < encoding->feature_count;
         c += COLUMNS_PER_ITEM * encoding->item_counts[c]) {
        x[encoding->variable_indices[c]] = decode_permutation(encoding->item_counts[c], &row[c]);
    }
    // A label's own column follows its descriptor features, and so overwrites them.
    for (size_t c = 0; c < first; c++) {
        size_t v = encoding->variable_indices[c];
        double unit = encoding_uses_sqrt_transform(space, v) ? row[c] * fabs(row[c]) : row[c];
        Interval span = encoding->storage->extents[v].span;
        unit = span.low + unit * (span.high - span.low);
        x[v] = c < encoding->numeric_feature_count ? decode_number(&space->variables[v], unit)
                                                   : row[c];
    }
}

void encoding_decode_row(const FeatureEncoding *encoding, const Space *space, const double *row,
                         double *x) {
    decode_row(encoding, space, row, variable_from_unit, x);
}

bool encoding_decode_point(const FeatureEncoding *encoding, const Space *space, const double *row,
                           double *x) {
    encoding_decode_row(encoding, space, row, x);
    return space_repair(space, x);
}

void encoding_decode_relaxed(const FeatureEncoding *encoding, const Space *space, const double *row,
                             double *x) {
    decode_row(encoding, space, row, extent_compute_value, x);
    space_apply_conditions(space, x);
}

double encoding_compute_numeric_distance2(const FeatureEncoding *encoding, const double *a,
                                          const double *b) {
    double sum = 0;
    for (size_t c = 0; c < encoding->numeric_feature_count; c++) {
        sum += square(a[c] - b[c]) * encoding_get_distance_weight(encoding, c);
    }
    return sum;
}

double encoding_compute_distance2(const FeatureEncoding *encoding, const double *a,
                                  const double *b) {
    double sum = encoding_compute_numeric_distance2(encoding, a, b);
    for (size_t c = encoding->numeric_feature_count; c < encoding->feature_count; c++) {
        sum += (a[c] != b[c]) * encoding_get_mismatch_weight(encoding, c);
    }
    return sum;
}

size_t encoding_count_continuous(const FeatureEncoding *encoding) {
    size_t continuous_count = 0;
    for (size_t c = 0; c < encoding->numeric_feature_count; c++) {
        continuous_count += encoding->level_counts[c] == 0 && !encoding->descriptor_features[c];
    }
    return continuous_count - encoding->constant_feature_count;
}

bool encoding_is_quasi_continuous(const FeatureEncoding *encoding, size_t column) {
    return is_quasi_continuous(encoding->level_counts[column]);
}

bool encoding_is_factorial(const FeatureEncoding *encoding) {
    for (size_t c = 0; c < encoding->numeric_feature_count; c++) {
        if (!encoding->descriptor_features[c] && encoding_is_quasi_continuous(encoding, c)) {
            return false;
        }
    }
    size_t ordered_count = encoding->numeric_feature_count - encoding->descriptor_feature_count;
    size_t categorical_count = encoding->feature_count - encoding->numeric_feature_count;
    return encoding->permutation_feature_count == 0 && categorical_count >= ordered_count &&
           categorical_count + ordered_count > 1;
}
