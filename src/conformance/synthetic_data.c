#include "conformance/synthetic_data.h"

double synthetic_data_evaluate(const FeatureEncoding *encoding, const double *row) {
    static const double effects[] = {0.3, -0.4, 0.5, -0.1};
    double value = 0;
    for (size_t c = 0; c < encoding->numeric_feature_count && c < 3; c++) {
        value += 4 * (row[c] - 0.3) * (row[c] - 0.3);
    }
    for (size_t c = 0; encoding->numeric_feature_count + c < encoding->feature_count && c < 3;
         c++) {
        value += effects[((size_t)row[encoding->numeric_feature_count + c] + c) % 4];
    }
    return value;
}

void synthetic_data_sample(SyntheticData *data, FeatureCounts counts, size_t count, double noise_sd,
                           uint64_t seed) {
    size_t feature_count = counts.numeric + counts.categorical;
    Random random = random_create_stream(seed, 0);
    data->encoding = (FeatureEncoding){.feature_count = feature_count,
                                       .numeric_feature_count = counts.numeric,
                                       .level_counts = data->levels};
    data->row_count = count;
    for (size_t c = 0; c < feature_count; c++) {
        data->levels[c] = c < counts.numeric ? counts.numeric_levels : 4;
    }
    for (size_t i = 0; i < count; i++) {
        double *row = data->rows + i * feature_count;
        for (size_t c = 0; c < feature_count; c++) {
            size_t levels = data->levels[c];
            row[c] = levels ? (double)random_index(&random, levels) : random_uniform(&random);
            row[c] /= c < counts.numeric && levels ? (double)(levels - 1) : 1;
        }
        data->y_true[i] = synthetic_data_evaluate(&data->encoding, row);
        data->y[i] = data->y_true[i] + noise_sd * random_normal(&random);
    }
}
