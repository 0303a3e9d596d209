// A surrogate by inverse distance weighting (Shepard's method). Its standard deviation is the
// distance to the nearest training row.
//
//     gcc -O2 -shared -fPIC $(pkg-config --cflags gasurr) inverse_distance.c -o idw.so -lm
//     strategy: {name: individual, surrogate: {plugin: idw.so, options: {power: 4}}}
#include <gasurr/search_plugin.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t row_count, feature_count;
    double power;
    double values[]; // the targets, then the rows
} Model;

static int fit(const gasurr_training_data *data, void **result, void *, gasurr_error *) {
    size_t y_size = data->row_count * sizeof(double), x_size = y_size * data->feature_count;
    Model *model = *result = malloc(sizeof *model + y_size + x_size);
    if (!model) {
        return 1;
    }
    *model = (Model){data->row_count, data->feature_count, data->options.numbers[0]};
    memcpy(model->values, data->y, y_size);
    memcpy(model->values + data->row_count, data->x, x_size);
    return 0;
}

static int predict(void *user, size_t row_count, const double *x, double *mean, double *sd,
                   gasurr_error *) {
    const Model *model = user;
    for (size_t i = 0; i < row_count; i++, x += model->feature_count) {
        const double *row = model->values + model->row_count;
        double sum = 0, weight_sum = 0;
        sd[i] = INFINITY;
        for (size_t j = 0; j < model->row_count; j++, row += model->feature_count) {
            double distance2 = 0;
            for (size_t c = 0; c < model->feature_count; c++) {
                distance2 += (x[c] - row[c]) * (x[c] - row[c]);
            }
            double weight = pow(distance2 + 1e-18, -model->power / 2);
            sum += weight * model->values[j];
            weight_sum += weight;
            sd[i] = fmin(sd[i], sqrt(distance2));
        }
        mean[i] = sum / weight_sum;
    }
    return 0;
}

const gasurr_surrogate_plugin gasurr_plugin_surrogate = {
    .abi = GASURR_SEARCH_ABI,
    .fit = fit,
    .predict = predict,
    .free_model = free,
    .options = (const gasurr_option[]){{"power", "3"}, {}},
};
