#include "model/predictor.h"

#include "base/number_format.h"

double predictor_to_output_units(const Predictor *predictor, double value) {
    value = predictor->is_log ? exp(value) : value;
    return predictor->range ? clamp(value, predictor->range[0], predictor->range[1]) : value;
}

gasurr_estimate predictor_make_estimate(const Predictor *predictor, double mean, double sd) {
    gasurr_estimate estimate = {predictor_to_output_units(predictor, mean), sd,
                                predictor_to_output_units(predictor, mean - Z_SCORE_95 * sd),
                                predictor_to_output_units(predictor, mean + Z_SCORE_95 * sd)};
    if (predictor->is_log) {
        estimate.sd =
            fmax(estimate.upper - estimate.mean, estimate.mean - estimate.lower) / Z_SCORE_95;
    }
    return estimate;
}

gasurr_status predictor_estimate(const Predictor *predictor, size_t count, const double *points,
                                 SdKind sd_kind, gasurr_estimate *estimates, gasurr_error *error) {
    SCRATCH(scratch);
    double *mean = NEW(&scratch, double, count), *sd = NEW(&scratch, double, count);
    TRY(arena_check(&scratch, error));
    TRY(predictor->predict(predictor->model, count, points, sd_kind, mean, sd, error));
    for (size_t i = 0; i < count; i++) {
        estimates[i] = predictor_make_estimate(predictor, mean[i], sd[i]);
    }
    return GASURR_OK;
}
