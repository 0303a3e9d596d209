// A value is suspected if it is more probable as a typing error than as a measurement. Both
// hypotheses use one predictive density: a mixture of a GP that is fitted without the value, and of
// the other values' marginal density, which covers the peaks and cliffs that no GP predicts.
#include "model/outliers.h"

#include "model/marginal_density.h"
#include "model/typing_errors.h"
#include "numeric/normal.h"
#include "surrogate/surrogate.h"

#include <float.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>
#include <string.h>

// The prior expectation of errors in one output. It sets the rate of false alarms.
constexpr double ERRORS_PER_OUTPUT = 0.1;
// For the lowest positive value of a maximised output, which a failed experiment may explain.
constexpr double FAILURE_ODDS_FACTOR = 0.1;
constexpr double MIN_PREFILTER_ODDS = 1e-3; // by the marginal density alone

constexpr double GP_WEIGHT = 0.9;
constexpr double DEGREES_OF_FREEDOM = 12;
constexpr double LINEAR_LOG_PRIOR_ODDS = 2; // against a compressing transform

constexpr size_t MIN_VALUE_COUNT = 8;    // besides the suspected values
constexpr size_t MIN_DISTINCT_COUNT = 5; // among those
constexpr size_t MAX_GROUP_SIZE = 8;     // of errors that mask each other
constexpr size_t MAX_TRAINING_COUNT = 48;
constexpr size_t NEIGHBOR_COUNT = 5;

constexpr double MAX_AGREEING_RATIO = 2;
constexpr double MAX_REPLICATE_DISTANCE = 0.01; // on the unit scale

constexpr size_t MIN_AUTOMATED_COUNT = 50;
constexpr int MAX_TYPED_DIGITS = 12;

typedef struct {
    double value;
    const Trial *trial;
    size_t rank; // in Column.distinct
} Observation;

// The values of one output that are not yet suspected, ascending.
typedef struct {
    const History *history;
    size_t output, count;
    Observation *items;
    double *distinct;
    Rounding rounding;
} Column;

// The observations from `begin` up to `end`.
typedef struct {
    size_t begin, end;
} Span;

// A GP's prediction of asinh(value / scale). An `sd` of 0 means that there is none.
typedef struct {
    double scale, mean, sd;
    double prior_mean, prior_sd; // of the training targets
} LocalPrediction;

// The nearest observations to one, nearest first.
typedef struct {
    size_t count;
    const Observation *items[MAX_TRAINING_COUNT];
} Neighbors;

static bool do_values_agree(double a, double b) {
    return a / b >= 1 / MAX_AGREEING_RATIO && a / b <= MAX_AGREEING_RATIO;
}

// Omits the observations of `group`. `is_confirmed` is whether any replicate agrees.
static gasurr_status find_neighbors(const Column *column, Span group, size_t index,
                                    Neighbors *neighbors, bool *is_confirmed, gasurr_error *error) {
    SCRATCH(scratch);
    double *distances = NEW(&scratch, double, column->count);
    TRY(arena_check(&scratch, error));
    const Observation *center = &column->items[index];
    *is_confirmed = false;
    for (size_t i = 0; i < column->count; i++) {
        const Observation *other = &column->items[i];
        double distance2 = encoding_compute_distance2(
            &column->history->encoding, center->trial->features, other->trial->features);
        *is_confirmed |= i != index && distance2 <= square(MAX_REPLICATE_DISTANCE) &&
                         do_values_agree(center->value, other->value);
        distances[i] = i >= group.begin && i < group.end ? INFINITY : distance2;
    }
    size_t indices[MAX_TRAINING_COUNT];
    neighbors->count = min_size(column->count - (group.end - group.begin), MAX_TRAINING_COUNT);
    gsl_sort_smallest_index(indices, neighbors->count, distances, 1, column->count);
    for (size_t i = 0; i < neighbors->count; i++) {
        neighbors->items[i] = &column->items[indices[i]];
    }
    return GASURR_OK;
}

static double get_local_median(const Neighbors *neighbors) {
    double values[NEIGHBOR_COUNT];
    for (size_t i = 0; i < NEIGHBOR_COUNT; i++) {
        values[i] = neighbors->items[i]->value;
    }
    return gsl_stats_median(values, 1, NEIGHBOR_COUNT);
}

// Writes the transformed values, and returns their profile log likelihood under a normal model.
static double transform_values(const Neighbors *neighbors, double scale, double *targets) {
    double log_jacobian = 0;
    for (size_t i = 0; i < neighbors->count; i++) {
        targets[i] = asinh(neighbors->items[i]->value / scale);
        log_jacobian -= log(hypot(neighbors->items[i]->value, scale));
    }
    return log_jacobian -
           (double)neighbors->count * log(gsl_stats_sd(targets, 1, neighbors->count));
}

// Nearly linear, or logarithmic for large values. Unlike Box-Cox, asinh admits zero and negative
// values.
static double select_transform_scale(const Neighbors *neighbors) {
    double magnitude = 0, targets[MAX_TRAINING_COUNT];
    for (size_t i = 0; i < neighbors->count; i++) {
        magnitude += fabs(neighbors->items[i]->value) / (double)neighbors->count;
    }
    double best_scale = 100 * magnitude;
    double best = transform_values(neighbors, best_scale, targets) + LINEAR_LOG_PRIOR_ODDS;
    for (int divisor = 1; divisor <= 4; divisor *= 4) {
        double scale = magnitude / divisor;
        double log_likelihood = transform_values(neighbors, scale, targets);
        best_scale = log_likelihood > best ? scale : best_scale;
        best = fmax(best, log_likelihood);
    }
    return best_scale;
}

static gasurr_status predict_locally(const FeatureEncoding *encoding, const Neighbors *neighbors,
                                     const double *row, LocalPrediction *prediction,
                                     gasurr_error *error) {
    *prediction = (LocalPrediction){.scale = select_transform_scale(neighbors)};
    if (!isnormal(prediction->scale)) {
        return GASURR_OK;
    }
    SCRATCH(scratch);
    size_t width = encoding->feature_count;
    double *rows = NEW(&scratch, double, (neighbors->count * width));
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < neighbors->count; i++) {
        memcpy(&rows[i * width], neighbors->items[i]->trial->features, width * sizeof *rows);
    }
    double targets[MAX_TRAINING_COUNT];
    transform_values(neighbors, prediction->scale, targets);
    prediction->prior_mean = gsl_stats_mean(targets, 1, neighbors->count);
    prediction->prior_sd = gsl_stats_sd(targets, 1, neighbors->count);
    [[gnu::cleanup(surrogate_free)]] Surrogate gp = {.type = &GP_TYPE};
    FitOptions options = {
        .encoding = encoding, .data = {neighbors->count, rows, .y = targets}, .fast_fit = true};
    TRY(surrogate_fit(&gp, &options, error));
    if (gp.model) {
        surrogate_predict(&gp, 1, row, &prediction->mean, &prediction->sd);
        prediction->sd = hypot(prediction->sd, surrogate_get_noise_sd(&gp));
    }
    return GASURR_OK;
}

static double compute_t_density(double value, double mean, double sd) {
    return gsl_ran_tdist_pdf((value - mean) / sd, DEGREES_OF_FREEDOM) / sd;
}

// The probability that `value` is measured and recorded, given the observations of `known`.
static double compute_probability(const Column *column, Span known, LocalPrediction prediction,
                                  double value) {
    size_t first = column->items[known.begin].rank, last = column->items[known.end - 1].rank;
    double density = marginal_compute_density(last - first + 1, &column->distinct[first], value);
    double weight = rounding_get_weight(column->rounding, value);
    if (prediction.sd > 0) {
        double target = asinh(value / prediction.scale);
        double conditional = compute_t_density(target, prediction.mean, prediction.sd);
        // As a ratio, an uninformative GP and a misfitted transform leave the density unchanged.
        double local = density * conditional /
                       compute_t_density(target, prediction.prior_mean, prediction.prior_sd);
        // The ratio is unreliable in a tail, from where the GP can tell a value from the extreme.
        double nearest = clamp(value, column->distinct[first], column->distinct[last]);
        if (fabs(target - asinh(nearest / prediction.scale)) > prediction.sd) {
            local = fmin(local, conditional / hypot(value, prediction.scale));
        }
        density += GP_WEIGHT * (local - density);
    }
    return density * weight;
}

// The observations outside a group of extremes. A group in the interior changes the marginal
// density too little to be removed.
static Span get_remainder(const Column *column, Span group) {
    return (Span){group.begin == 0 ? group.end : 0,
                  group.end == column->count ? group.begin : column->count};
}

// The posterior odds that one member of a group is mistyped. If the members are measurements, the
// less extreme ones make this one more probable.
static double compute_odds(const Column *column, Span group, size_t index,
                           LocalPrediction prediction, double *correction) {
    double typed = column->items[index].value, sum = 0, max = 0;
    Span remainder = get_remainder(column, group);
    Corrections corrections = typing_list_corrections(typed);
    for (const Correction *item = corrections.items; item < corrections.items + corrections.count;
         item++) {
        double probability =
            item->probability * compute_probability(column, remainder, prediction, item->value);
        *correction = probability > max ? item->value : *correction;
        max = fmax(max, probability);
        sum += probability;
    }
    Span known = {group.begin == 0 ? index + 1 : 0,
                  group.end == column->count ? index : column->count};
    bool may_have_failed = group.begin == 0 && typed > 0 &&
                           column->history->outputs->items[column->output].goal == GASURR_MAXIMIZE;
    double prior_odds = ERRORS_PER_OUTPUT / (double)column->count;
    return prior_odds * (may_have_failed ? FAILURE_ODDS_FACTOR : 1) * sum /
           fmax(compute_probability(column, known, prediction, typed), DBL_MIN);
}

// Whether a group is worth a fit, by tests whose cost does not depend on the number of rows.
// In a long study, a proposed point's unrounded value comes from a program that calls `tell`.
static bool could_be_typed(const Column *column, size_t index) {
    const Trial *trial = column->items[index].trial;
    double value = column->items[index].value;
    return trial->is_manual &&
           (column->count < MIN_AUTOMATED_COUNT || !trial->public_view.proposer ||
            variable_round_to_digits(value, MAX_TYPED_DIGITS) == value);
}

static bool passes_prefilter(const Column *column, Span group) {
    Span remainder = get_remainder(column, group);
    if (column->count - (group.end - group.begin) < MIN_VALUE_COUNT ||
        column->items[remainder.end - 1].rank + 1 <
            column->items[remainder.begin].rank + MIN_DISTINCT_COUNT) {
        return false;
    }
    bool passes = true;
    for (size_t i = group.begin; passes && i < group.end; i++) {
        passes = could_be_typed(column, i) && compute_odds(column, group, i, (LocalPrediction){},
                                                           &(double){0}) > MIN_PREFILTER_ODDS;
    }
    return passes;
}

// Appends the group to `outliers` if its members are probably all mistyped.
static gasurr_status test_group(const Column *column, Span group, gasurr_outliers *outliers,
                                gasurr_error *error) {
    size_t size = group.end - group.begin;
    if (outliers->count + size > GASURR_MAX_OUTLIERS || !passes_prefilter(column, group)) {
        return GASURR_OK;
    }
    Neighbors neighbors[MAX_GROUP_SIZE];
    for (size_t i = 0; i < size; i++) {
        bool is_confirmed;
        TRY(find_neighbors(column, group, group.begin + i, &neighbors[i], &is_confirmed, error));
        if (is_confirmed || do_values_agree(column->items[group.begin + i].value,
                                            get_local_median(&neighbors[i]))) {
            return GASURR_OK;
        }
    }
    double log_odds = 0;
    for (size_t i = 0; i < size; i++) {
        const Trial *trial = column->items[group.begin + i].trial;
        gasurr_outlier *outlier = &outliers->items[outliers->count + i];
        *outlier = (gasurr_outlier){&trial->public_view, column->output, NAN};
        LocalPrediction prediction;
        TRY(predict_locally(&column->history->encoding, &neighbors[i], trial->features, &prediction,
                            error));
        log_odds +=
            log(compute_odds(column, group, group.begin + i, prediction, &outlier->correction));
    }
    outliers->count += log_odds > 0 ? size : 0;
    return GASURR_OK;
}

static int compare_observations(const void *a, const void *b) {
    const Observation *first = a;
    const Observation *second = b;
    int order = compare_numbers(&first->value, &second->value);
    return order ? order : first->trial->public_view.id < second->trial->public_view.id ? -1 : 1;
}

static void rank_observations(Column *column) {
    size_t count = 0;
    for (size_t i = 0; i < column->count; i++) {
        Observation *item = &column->items[i];
        if (i == 0 || item->value != item[-1].value) {
            column->distinct[count++] = item->value;
        }
        item->rank = count - 1;
    }
    column->rounding = rounding_estimate(count, column->distinct);
}

// Tests the values that can change the advice: the extremes, and that of the best trial. `group` is
// the first that is suspected, or else empty.
static gasurr_status find_group(const Column *column, gasurr_outliers *outliers, Span *group,
                                gasurr_error *error) {
    size_t count = column->count, previous_count = outliers->count;
    size_t max_size = min_size(2 + count / 50, MAX_GROUP_SIZE);
    for (size_t i = 0; i < 2 * max_size && outliers->count == previous_count; i++) {
        size_t size = i / 2 + 1;
        *group = i % 2 ? (Span){0, size} : (Span){count - size, count};
        TRY(test_group(column, *group, outliers, error));
    }
    for (size_t i = 1; i + 1 < count && outliers->count == previous_count; i++) {
        if (column->items[i].trial == column->history->best) {
            *group = (Span){i, i + 1};
            TRY(test_group(column, *group, outliers, error));
        }
    }
    *group = outliers->count > previous_count ? *group : (Span){};
    return GASURR_OK;
}

static gasurr_status check_output(const History *history, size_t output, gasurr_outliers *outliers,
                                  gasurr_error *error) {
    SCRATCH(scratch);
    Trials trials = history_select_observed(history, output, &scratch);
    Column column = {.history = history,
                     .count = trials.count,
                     .output = output,
                     .items = NEW(&scratch, Observation, trials.count),
                     .distinct = NEW(&scratch, double, trials.count)};
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < trials.count; i++) {
        column.items[i] = (Observation){trials.items[i]->outputs[output], .trial = trials.items[i]};
    }
    qsort(column.items, column.count, sizeof *column.items, compare_observations);
    for (Span group = {0, 1}; column.count > MIN_VALUE_COUNT && group.end > group.begin;) {
        rank_observations(&column);
        TRY(find_group(&column, outliers, &group, error));
        memmove(&column.items[group.begin], &column.items[group.end],
                (column.count - group.end) * sizeof *column.items);
        column.count -= group.end - group.begin;
    }
    return GASURR_OK;
}

static int compare_outliers(const void *a, const void *b) {
    const gasurr_outlier *first = a;
    const gasurr_outlier *second = b;
    if (first->trial != second->trial) {
        return first->trial->id < second->trial->id ? -1 : 1;
    }
    return first->output < second->output ? -1 : 1;
}

gasurr_status outliers_find(const History *history, gasurr_outliers *outliers,
                            gasurr_error *error) {
    outliers->count = 0;
    if (!history->has_manual_trial) {
        return GASURR_OK;
    }
    for (size_t output = 0; output < history->outputs->count; output++) {
        const gasurr_output *spec = &history->outputs->items[output];
        if (output_is_required(spec) && !spec->curve) { // nobody types a sum of squares
            TRY(check_output(history, output, outliers, error));
        }
    }
    qsort(outliers->items, outliers->count, sizeof *outliers->items, compare_outliers);
    return GASURR_OK;
}
