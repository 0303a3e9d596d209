#include "conformance/checks.h"
#include "conformance/synthetic_data.h"
#include "surrogate/plugin.h"

#include <math.h>

constexpr FeatureCounts MIXED = {.numeric = 2, .categorical = 1};
constexpr size_t TEST_ROW_COUNT = 100;
constexpr size_t CONCURRENT_FIT_COUNT = 4;

// One model, with its data and its predictions of the test rows.
typedef struct {
    Surrogate model;
    const Options *options;
    SyntheticData training, test;
    double mean[TEST_ROW_COUNT], sd[TEST_ROW_COUNT];
} Experiment;

static void free_experiment(void *experiment) {
    surrogate_free(&((Experiment *)experiment)->model);
}

static void sample_data(Experiment *self, FeatureCounts counts, size_t row_count, uint64_t seed) {
    synthetic_data_sample(&self->training, counts, row_count, 0.1, seed);
    synthetic_data_sample(&self->test, counts, TEST_ROW_COUNT, 0, 0);
}

// The experiments have equal data.
static gasurr_status create_experiments(size_t count, const SurrogateType *type,
                                        const Options *options, Arena *arena, Experiment **items,
                                        gasurr_error *error) {
    *items = NEW(arena, Experiment, count);
    for (size_t i = 0; *items && i < count && arena_adopt(arena, &(*items)[i], free_experiment);
         i++) {
        (*items)[i].model.type = type;
        (*items)[i].options = options;
        sample_data(&(*items)[i], MIXED, 60, 1);
    }
    return arena_check(arena, error);
}

static gasurr_status predict_test_rows(Experiment *self, gasurr_error *error) {
    surrogate_predict(&self->model, TEST_ROW_COUNT, self->test.rows, self->mean, self->sd);
    TRY(surrogate_check_predictions(&self->model, error));
    for (size_t i = 0; i < TEST_ROW_COUNT; i++) {
        if (!(isfinite(self->mean[i]) && isfinite(self->sd[i]) && self->sd[i] >= 0)) {
            return error_failed(error, "it predicts mean %g and sd %g", self->mean[i], self->sd[i]);
        }
    }
    return GASURR_OK;
}

static gasurr_status fit_and_predict(Experiment *self, gasurr_error *error) {
    FitOptions options = synthetic_data_get_fit_options(&self->training);
    options.surrogate_options = self->options;
    TRY(surrogate_fit(&self->model, &options, error));
    return predict_test_rows(self, error);
}

static gasurr_status compare_predictions(const Experiment *a, const Experiment *b,
                                         const char *message, gasurr_error *error) {
    for (size_t i = 0; i < TEST_ROW_COUNT; i++) {
        if (a->mean[i] != b->mean[i] || a->sd[i] != b->sd[i]) {
            return error_failed(error, "%s: mean %.17g and sd %.17g, against %.17g and %.17g",
                                message, a->mean[i], a->sd[i], b->mean[i], b->sd[i]);
        }
    }
    return GASURR_OK;
}

static gasurr_status check_edge_cases(const SurrogateType *type, const Options *options,
                                      gasurr_error *error) {
    static const struct {
        const char *name;
        FeatureCounts counts;
        size_t row_count, distinct_count;
    } cases[] = {
        {"2 rows", {.numeric = 2, .categorical = 1}, 2, 2},
        {"one feature", {.numeric = 1}, 20, 20},
        {"categorical features alone", {.categorical = 2}, 20, 20},
        {"more features than rows", {.numeric = 12}, 8, 8},
        {"replicated rows", {.numeric = 2, .categorical = 1}, 20, 5},
        {"identical rows", {.numeric = 2, .categorical = 1}, 6, 1},
    };
    SCRATCH(scratch);
    Experiment *self;
    TRY(create_experiments(1, type, options, &scratch, &self, error));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sample_data(self, cases[i].counts, cases[i].row_count, 1);
        size_t width = self->training.encoding.feature_count;
        for (size_t k = cases[i].distinct_count * width; k < cases[i].row_count * width; k++) {
            self->training.rows[k] = self->training.rows[k - cases[i].distinct_count * width];
        }
        gasurr_error cause;
        if (fit_and_predict(self, &cause) != GASURR_OK) {
            return error_failed(error, "with %s, %s", cases[i].name, cause.message);
        }
    }
    return GASURR_OK;
}

static gasurr_status check_determinism(const SurrogateType *type, const Options *options,
                                       gasurr_error *error) {
    SCRATCH(scratch);
    Experiment *pair;
    TRY(create_experiments(2, type, options, &scratch, &pair, error));
    TRY(fit_and_predict(&pair[0], error));
    TRY(fit_and_predict(&pair[1], error));
    TRY(compare_predictions(&pair[0], &pair[1], "two fits to the same data differ", error));
    sample_data(&pair[1], MIXED, 30, 2);
    FitOptions other = synthetic_data_get_fit_options(&pair[1].training);
    other.surrogate_options = options;
    TRY(surrogate_fit(&pair[1].model, &other, error));
    TRY(predict_test_rows(&pair[0], error));
    return compare_predictions(&pair[0], &pair[1], "a fit changes an earlier model", error);
}

static gasurr_status check_concurrency(const SurrogateType *type, const Options *options,
                                       gasurr_error *error) {
    SCRATCH(scratch);
    Experiment *items;
    gasurr_error errors[CONCURRENT_FIT_COUNT] = {};
    TRY(create_experiments(CONCURRENT_FIT_COUNT + 1, type, options, &scratch, &items, error));
    Experiment *serial = &items[CONCURRENT_FIT_COUNT];
    TRY(fit_and_predict(serial, error));
    surrogate_free(&serial->model);
#pragma omp parallel for num_threads(2)
    for (size_t i = 0; i < CONCURRENT_FIT_COUNT; i++) {
        errors[i].status = fit_and_predict(&items[i], &errors[i]);
        surrogate_free(&items[i].model);
    }
    for (size_t i = 0; i < CONCURRENT_FIT_COUNT; i++) {
        TRY(error_copy(error, &errors[i]));
        TRY(compare_predictions(&items[i], serial, "a concurrent fit differs from a serial one",
                                error));
    }
    return GASURR_OK;
}

// The tolerances allow for another order of summation.
static gasurr_status check_batching(const SurrogateType *type, const Options *options,
                                    gasurr_error *error) {
    SCRATCH(scratch);
    Experiment *self;
    TRY(create_experiments(1, type, options, &scratch, &self, error));
    TRY(fit_and_predict(self, error));
    for (size_t i = 0; i < TEST_ROW_COUNT; i += 7) {
        const double *row = &self->test.rows[i * self->test.encoding.feature_count];
        double mean, sd, mean_alone;
        surrogate_predict(&self->model, 1, row, &mean, &sd);
        surrogate_predict(&self->model, 1, row, &mean_alone, nullptr);
        TRY(surrogate_check_predictions(&self->model, error));
        if (!(fabs(mean - self->mean[i]) < 1e-8 && fabs(mean_alone - self->mean[i]) < 1e-8 &&
              fabs(sd - self->sd[i]) < 1e-6)) {
            return error_failed(error,
                                "a row has mean %.10g and sd %.10g alone, but %.10g and %.10g "
                                "in a batch",
                                mean, sd, self->mean[i], self->sd[i]);
        }
    }
    return GASURR_OK;
}

const SurrogateCheck SURROGATE_CHECKS[] = {
    {"finite predictions", check_edge_cases},
    {"deterministic, independent fits", check_determinism},
    {"concurrent fits", check_concurrency},
    {"batch predictions", check_batching},
};
