#include "model/limit_classifier.h"

#include <string.h>

constexpr double LABEL_EXCESS = 0.1; // of a label that has never succeeded

// Candidate limit 2 c is a maximum of column c, and 2 c + 1 a minimum.
typedef struct {
    const FeatureEncoding *encoding;
    const Dataset *data;
    size_t success_count;
    double *excesses; // of each failure, over the limit that it violates most; or 0
    size_t *owners;   // of each failure: the index of that limit
} LimitSearch;

// How far a failure lies beyond every success; 0 or less if it does not.
static double compute_excess(const LimitSearch *search, size_t candidate, size_t failure) {
    size_t stride = search->encoding->feature_count, c = candidate / 2;
    const double *values = &search->data->rows[c];
    double excess = INFINITY;
    for (size_t i = 0; i < search->success_count && excess > 0; i++) {
        double difference = values[failure * stride] - values[i * stride];
        if (c >= search->encoding->numeric_feature_count) {
            excess = difference != 0 ? LABEL_EXCESS : 0;
        } else {
            excess = fmin(excess, candidate % 2 ? -difference : difference);
        }
    }
    return excess;
}

// The candidate that explains the most unexplained failures, or SIZE_MAX. Excess breaks ties.
static size_t select_limit(const LimitSearch *search) {
    size_t best = SIZE_MAX;
    double max_score = 0;
    for (size_t candidate = 0; candidate < 2 * search->encoding->feature_count; candidate++) {
        double score = 0;
        for (size_t i = search->success_count; i < search->data->row_count; i++) {
            double excess = search->excesses[i] > 0 ? 0 : compute_excess(search, candidate, i);
            score += excess > 0 ? 1 + excess : 0;
        }
        best = score > max_score ? candidate : best;
        max_score = fmax(max_score, score);
    }
    return best;
}

// Fits one limit to the successes and to its own failures.
static gasurr_status fit_limit(LimitClassifier *classifier, const LimitSearch *search, size_t index,
                               Arena *arena, gasurr_error *error) {
    const Dataset *data = search->data;
    size_t stride = search->encoding->feature_count, count = search->success_count;
    double *rows = arena_copy(arena, data->rows, data->row_count * stride, sizeof *rows);
    TRY(arena_check(arena, error));
    for (size_t i = count; i < data->row_count; i++) {
        if (search->excesses[i] > 0 && search->owners[i] == index) {
            memcpy(&rows[count++ * stride], &data->rows[i * stride], stride * sizeof *rows);
        }
    }
    GpClassifier *limit = &classifier->limits[index];
    limit->encoding = search->encoding;
    limit->spec = (ClassifierSpec){1, &classifier->columns[index], 0, 0.002, 0.001};
    TRY(gp_classifier_fit(limit, &(Dataset){.row_count = count, .rows = rows, .y = data->y},
                          error));
    classifier->unexplained_count -= count - search->success_count;
    classifier->log_evidence += limit->log_evidence + log((double)(index + 1) / (double)stride);
    return GASURR_OK;
}

gasurr_status limit_classifier_fit(LimitClassifier *classifier, const FeatureEncoding *encoding,
                                   const Dataset *data, Arena *arena, gasurr_error *error) {
    LimitSearch search = {encoding, data, 0, NEW(arena, double, data->row_count),
                          NEW(arena, size_t, data->row_count)};
    TRY(arena_check(arena, error));
    while (search.success_count < data->row_count && data->y[search.success_count] > 0) {
        search.success_count++;
    }
    for (classifier->count = 0; classifier->count < MAX_LIMIT_COUNT; classifier->count++) {
        size_t candidate = select_limit(&search);
        if (candidate == SIZE_MAX) {
            break;
        }
        classifier->columns[classifier->count] = candidate / 2;
        for (size_t i = search.success_count; i < data->row_count; i++) {
            double excess = compute_excess(&search, candidate, i);
            search.owners[i] = excess > search.excesses[i] ? classifier->count : search.owners[i];
            search.excesses[i] = fmax(search.excesses[i], excess);
        }
    }
    classifier->unexplained_count = data->row_count - search.success_count;
    classifier->log_evidence = 0;
    for (size_t i = 0; i < classifier->count; i++) {
        TRY(fit_limit(classifier, &search, i, arena, error));
    }
    return GASURR_OK;
}

double limit_classifier_predict(const LimitClassifier *classifier, const double *row, double weight,
                                double *gradient) {
    double probabilities[MAX_LIMIT_COUNT], product = 1;
    for (size_t i = 0; i < classifier->count; i++) {
        probabilities[i] = gp_classifier_predict(&classifier->limits[i], row, 0, nullptr);
        product *= probabilities[i];
    }
    for (size_t i = 0; gradient && product > 0 && i < classifier->count; i++) {
        gp_classifier_predict(&classifier->limits[i], row, weight * product / probabilities[i],
                              gradient);
    }
    return product;
}
