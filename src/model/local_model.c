#include "model/local_model.h"

#include "model/training_subset.h"

// The median neighbour's distance in the model's inputs, which surrogates expect to span 0 to 1.
constexpr double MEDIAN_INPUT_DISTANCE = 0.35;

void local_model_transform_row(const Neighborhood *neighborhood, double *row) {
    double coordinates[MAX_LOCAL_DIMENSION];
    neighborhood_compute_coordinates(neighborhood, row, coordinates);
    for (size_t i = 0; i < neighborhood->dimension; i++) {
        row[neighborhood->columns[i]] =
            0.5 + MEDIAN_INPUT_DISTANCE * coordinates[i] / neighborhood->median_distance;
    }
}

gasurr_status local_model_fit(OutputModel *model, const SurrogateType *type,
                              const Neighborhood *neighborhood, const SearchContext *search,
                              State state, gasurr_error *error) {
    const FeatureEncoding *encoding = &search->history->encoding;
    Trials trials = neighborhood->trials;
    double *rows = (double *)training_subset_copy_rows(search, trials);
    TRY(arena_check(search->arena, error));
    for (size_t i = 0; i < trials.count; i++) {
        local_model_transform_row(neighborhood, &rows[i * encoding->feature_count]);
    }
    model->scaling = neighborhood->scaling;
    FitOptions options = {.encoding = encoding,
                          .data = {trials.count, rows, .y = neighborhood->targets},
                          .surrogate_options = search->options,
                          .noise = search->settings->noise,
                          .noise_sd = search->settings->noise_sd / fabs(model->scaling.unit),
                          .seed = search->history->trial_count,
                          .fast_fit = true,
                          .state = state};
    return output_model_fit(model, type, options, error);
}
