// Times one surrogate for measure.py: driver MODEL FITS [OPTION VALUE] < DATA
//
// DATA is an array of doubles: the counts of training rows, test rows, features and numeric
// features, each feature's level count, the rows, and the targets. Prints the means over the fits
// of the test RMSE, the coverage of the 95% interval, and the CPU seconds to fit and to predict.
#include "surrogate/surrogate.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
    FeatureEncoding encoding;
    Dataset train, test;
} BenchmarkData;

typedef struct {
    double rmse, coverage, fit_seconds, predict_seconds;
} Metrics;

static gasurr_status read_numbers(size_t count, double **numbers, Arena *arena,
                                  gasurr_error *error) {
    *numbers = NEW(arena, double, count);
    TRY(arena_check(arena, error));
    if (fread(*numbers, sizeof **numbers, count, stdin) != count) {
        return error_invalid(error, "unexpected end of input; expected %zu more doubles", count);
    }
    return GASURR_OK;
}

static gasurr_status read_data(BenchmarkData *data, Arena *arena, gasurr_error *error) {
    double *counts, *level_values, *rows, *y;
    TRY(read_numbers(4, &counts, arena, error));
    size_t train = (size_t)counts[0], test = (size_t)counts[1], feature_count = (size_t)counts[2];
    size_t *levels = NEW(arena, size_t, feature_count);
    TRY(read_numbers(feature_count, &level_values, arena, error));
    TRY(read_numbers((train + test) * feature_count, &rows, arena, error));
    TRY(read_numbers(train + test, &y, arena, error));
    for (size_t c = 0; c < feature_count; c++) {
        levels[c] = (size_t)level_values[c];
    }
    *data = (BenchmarkData){
        .encoding = {.feature_count = feature_count,
                     .numeric_feature_count = (size_t)counts[3],
                     .level_counts = levels},
        .train = {train, rows, .y = y},
        .test = {test, rows + train * feature_count, .y = y + train},
    };
    return GASURR_OK;
}

// Adds one fit's metrics to `sums`.
static gasurr_status measure_fit(Surrogate *model, const FitOptions *options, const Dataset *test,
                                 Metrics *sums, gasurr_error *error) {
    SCRATCH(scratch);
    double *mean = NEW(&scratch, double, test->row_count);
    double *sd = NEW(&scratch, double, test->row_count);
    TRY(arena_check(&scratch, error));
    clock_t start = clock();
    TRY(surrogate_fit(model, options, error));
    clock_t fitted = clock();
    surrogate_predict(model, test->row_count, test->rows, mean, sd);
    sums->predict_seconds += (double)(clock() - fitted) / CLOCKS_PER_SEC;
    sums->fit_seconds += (double)(fitted - start) / CLOCKS_PER_SEC;
    double sse = 0;
    for (size_t i = 0; i < test->row_count; i++) {
        double absolute_error = fabs(mean[i] - test->y[i]);
        sse += absolute_error * absolute_error;
        sums->coverage += (absolute_error <= 1.96 * hypot(sd[i], surrogate_get_noise_sd(model))) /
                          (double)test->row_count;
    }
    sums->rmse += sqrt(sse / test->row_count);
    return GASURR_OK;
}

static gasurr_status run_benchmark(int argc, char **argv, gasurr_error *error) {
    if (argc < 3 || argc > 5) {
        return error_invalid(error, "usage: driver MODEL FITS [S_MIN [CRITERION]] < DATA");
    }
    SCRATCH(arena);
    [[gnu::cleanup(surrogate_free)]] Surrogate model = {};
    BenchmarkData data;
    TRY(surrogate_find_type(argv[1], &model.type, error));
    TRY(read_data(&data, &arena, error));
    size_t fit_count = strtoul(argv[2], nullptr, 10);
    gasurr_option option = {argv[3], argc > 4 ? argv[4] : nullptr};
    FitOptions options = {.encoding = &data.encoding,
                          .data = data.train,
                          .surrogate_options = &(Options){argc > 4, .items = &option}};
    Metrics sums = {};
    for (options.seed = 0; options.seed < fit_count; options.seed++) {
        TRY(measure_fit(&model, &options, &data.test, &sums, error));
    }
    printf("%g %g %g %g\n", sums.rmse / fit_count, sums.coverage / fit_count,
           sums.fit_seconds / fit_count, sums.predict_seconds / fit_count);
    return GASURR_OK;
}

int main(int argc, char **argv) {
    gasurr_error error = {};
    if (run_benchmark(argc, argv, &error) != GASURR_OK) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
