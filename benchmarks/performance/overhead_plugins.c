// Plugins that do almost no work of their own: the plain GA, and a model that reads one feature.
#include <gasurr/search_plugin.h>

constexpr size_t DIMENSION = 5;
constexpr size_t GENERATION_SIZE = 20;
constexpr size_t MAX_ATTEMPTS = 1000;

static int propose(gasurr_search *search, void *, gasurr_error *) {
    double child[DIMENSION];
    for (size_t i = 0, added_count = 0; i < MAX_ATTEMPTS && added_count < GENERATION_SIZE; i++) {
        search->create_offspring(search, 0, nullptr, child);
        added_count += search->add_point(search, child);
    }
    return 0;
}

static int fit(const gasurr_training_data *, void **, void *, gasurr_error *) {
    return 0;
}

static int predict(void *, size_t row_count, const double *x, double *mean, double *sd,
                   gasurr_error *) {
    for (size_t i = 0; i < row_count; i++) {
        mean[i] = -x[i * DIMENSION];
        sd[i] = 1;
    }
    return 0;
}

const gasurr_strategy_plugin gasurr_plugin_strategy = {GASURR_SEARCH_ABI, .propose = propose};
const gasurr_surrogate_plugin gasurr_plugin_surrogate = {GASURR_SEARCH_ABI, fit,
                                                         .predict = predict};
