#include "surrogate/plugin.h"

#include "base/plugin.h"

#include <math.h>

// Bounds the buffer of one-hot rows.
constexpr size_t MAX_BATCH_SIZE = 256;

// Predictions are of standardised targets. A larger magnitude would overflow when it is squared.
constexpr double MAX_PREDICTION = 1e100;

typedef struct {
    const gasurr_named_plugin *plugin;
    const FeatureEncoding *encoding;
    void *model;
    size_t feature_count; // after one-hot encoding
    double *x, sd[MAX_BATCH_SIZE];
    double noise_sd;
    gasurr_error first_error;
} PluginModel;

// A label index means nothing to a generic regressor, so each label gets a column.
static void encode_one_hot(const PluginModel *model, size_t count, const double *rows, double *x) {
    const FeatureEncoding *encoding = model->encoding;
    for (size_t i = 0; i < count; i++) {
        for (size_t c = 0; c < encoding->feature_count; c++, rows++) {
            if (c < encoding->numeric_feature_count) {
                *x++ = *rows;
                continue;
            }
            for (size_t level = 0; level < encoding->level_counts[c]; level++) {
                *x++ = *rows == (double)level;
            }
        }
    }
}

static gasurr_status call_predict(PluginModel *model, size_t count, const double *rows,
                                  double *mean, double *sd) {
    encode_one_hot(model, count, rows, model->x);
    for (size_t i = 0; i < count; i++) {
        mean[i] = sd[i] = NAN; // detects values that the plugin does not write
    }
    gasurr_error cause;
    cause.message[0] = '\0';
    int result = model->plugin->surrogate->predict(model->model, count, model->x, mean, sd, &cause);
    for (size_t i = 0; result == 0 && i < count; i++) {
        if (!(fabs(mean[i]) <= MAX_PREDICTION && sd[i] >= 0 && sd[i] <= MAX_PREDICTION)) {
            result = error_failed(&cause,
                                  "row %zu of %zu has mean %g and sd %g; expected finite numbers "
                                  "(not NaN) below %g, and an sd of at least 0",
                                  i, count, mean[i], sd[i], MAX_PREDICTION);
        }
    }
    return result
               ? plugin_report_error(model->plugin, "predict", result, &cause, &model->first_error)
               : GASURR_OK;
}

static void predict(void *user, size_t count, const double *rows, double *mean, double *sd) {
    PluginModel *model = user;
    sd = sd ? sd : model->sd;
    if (model->first_error.status != GASURR_OK ||
        call_predict(model, count, rows, mean, sd) != GASURR_OK) {
        for (size_t i = 0; i < count; i++) {
            mean[i] = 0;
            sd[i] = 1;
        }
    }
}

// The root mean square of the residuals, which is 0 for a model that interpolates.
static double estimate_noise_sd(PluginModel *model, const Dataset *data) {
    double mean[MAX_BATCH_SIZE], sum = 0;
    for (size_t first = 0; first < data->row_count; first += MAX_BATCH_SIZE) {
        size_t count = min_size(data->row_count - first, MAX_BATCH_SIZE);
        predict(model, count, &data->rows[first * model->encoding->feature_count], mean, nullptr);
        for (size_t i = 0; i < count; i++) {
            sum += square(mean[i] - data->y[first + i]);
        }
    }
    return sqrt(sum / (double)data->row_count);
}

static gasurr_status fit(const FitOptions *options, Arena *arena, void **result,
                         gasurr_error *error) {
    SCRATCH(scratch);
    const gasurr_named_plugin *plugin = options->type->plugin;
    const FeatureEncoding *encoding = options->encoding;
    size_t width = encoding->numeric_feature_count, row_count = options->data.row_count;
    for (size_t c = width; c < encoding->feature_count; c++) {
        width += encoding->level_counts[c];
    }
    PluginModel *model = *result = NEW(arena, PluginModel, 1);
    double *buffer = NEW(arena, double, (MAX_BATCH_SIZE * width));
    double *x = NEW(&scratch, double, (row_count * width));
    gasurr_training_data data = {row_count,
                                 width,
                                 x,
                                 options->data.y,
                                 options->seed,
                                 plugin_read_options(PLUGIN_SURROGATE, plugin->surrogate->options,
                                                     options->surrogate_options, &scratch)};
    TRY(arena_check(arena, error));
    TRY(arena_check(&scratch, error));
    *model = (PluginModel){plugin, encoding, .feature_count = width, .x = buffer};
    encode_one_hot(model, row_count, options->data.rows, x);
    gasurr_error cause = {};
    int failure = plugin->surrogate->fit(&data, &model->model, plugin->surrogate->user, &cause);
    TRY(failure ? plugin_report_error(plugin, "fit", failure, &cause, error) : GASURR_OK);
    void (*free_model)(void *) = plugin->surrogate->free_model;
    if (free_model && !arena_adopt(arena, model->model, free_model)) {
        return error_no_memory(error);
    }
    model->noise_sd = options->noise == GASURR_NOISE_KNOWN ? options->noise_sd
                      : options->noise == GASURR_NOISE_NONE
                          ? 0
                          : estimate_noise_sd(model, &options->data);
    return error_copy(error, &model->first_error);
}

static double get_noise_sd(const void *model, const double *) {
    return ((const PluginModel *)model)->noise_sd;
}

static const SurrogateType *wrap_plugin(const gasurr_named_plugin *plugin, Arena *arena) {
    SurrogateType type = {
        .name = plugin->name,
        .options = plugin_declare_options(PLUGIN_SURROGATE, plugin->surrogate->options, arena),
        .max_batch_size = MAX_BATCH_SIZE,
        .fit = fit,
        .predict = predict,
        .get_noise_sd = get_noise_sd,
        .plugin = plugin};
    return COPY(arena, &type, 1);
}

gasurr_status surrogate_resolve_type(const gasurr_strategy *spec, const char *name, Arena *arena,
                                     const SurrogateType **type, gasurr_error *error) {
#define NAME(type) (type).name,
    const char *names[] = {EACH_SURROGATE(NAME)};
    const gasurr_named_plugin *plugin;
    size_t index;
    TRY(plugin_resolve_name(spec, PLUGIN_SURROGATE, names, COUNT_OF(names), name, &plugin, &index,
                            error));
    *type = plugin ? wrap_plugin(plugin, arena) : SURROGATE_TYPES[index];
    return arena_check(arena, error);
}

gasurr_status surrogate_check_predictions(const Surrogate *surrogate, gasurr_error *error) {
    const PluginModel *model = surrogate->model;
    return model && surrogate->type->plugin ? error_copy(error, &model->first_error) : GASURR_OK;
}
