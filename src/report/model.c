#include "report/model.h"

#include "strategy/settings.h"

// The outputs that are only constrained share this many points, so that many of them stay fast.
constexpr size_t CONSTRAINT_POINT_BUDGET = 800;
constexpr size_t MIN_CONSTRAINT_POINTS = 100;

// The most points for an output's cross-validation, which also scales the sample of its
// importances.
static size_t get_max_point_count(const OutputData *output) {
    const Outputs *outputs = &output->config->outputs;
    size_t count = 0;
    for (size_t i = 0; i < outputs->count; i++) {
        count +=
            outputs->items[i].goal == GASURR_RECORD && output_has_constraint(&outputs->items[i]);
    }
    return output->observations.output->goal != GASURR_RECORD
               ? SIZE_MAX
               : max_size(CONSTRAINT_POINT_BUDGET / max_size(count, 1), MIN_CONSTRAINT_POINTS);
}

static gasurr_status compute_effects(ReportModel *model, Arena *arena, gasurr_error *error) {
    const Observations *observations = &model->output->observations;
    TRY(importance_compute(
        &model->importances, observations->space, &model->predictor,
        min_size(model->validation.distinct_count, get_max_point_count(model->output)), arena,
        error));
    model->slices = NEW(arena, Slice, model->importances.count);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < model->importances.count; i++) {
        Slice *slice = &model->slices[model->slice_count];
        TRY(slice_compute(slice, observations, &model->predictor,
                          model->importances.items[i].variable, arena, error));
        model->slice_count += slice->anchor_index != SIZE_MAX;
    }
    return GASURR_OK;
}

gasurr_status report_model_init(ReportModel *model, const ReportData *data,
                                const OutputData *output, Arena *arena, gasurr_error *error) {
    const PredictiveOutput *fitted = &data->models->items[output->index];
    *model = (ReportModel){.data = data, .output = output, .fitted = fitted};
    TRY(validation_set_select(&model->validation, &output->observations, arena, error));
    if (model->validation.samples.count == 0 || !fitted->predictor.model) {
        return GASURR_OK;
    }
    SampleSet *samples = &model->validation.samples;
    samples->count = min_size(samples->count, get_max_point_count(output));
    PredictiveSpec spec = fitted->spec;
    PredictiveRefit refit = {data->models, output->index};
    gasurr_error failure;
    if (fit_quality_compute(&model->quality, spec.space, *samples,
                            (Trainer){predictive_set_refit, &refit}, fitted->predictor.is_log,
                            spec.seed, arena, &failure) != GASURR_OK) {
        model->failure = arena_strdup(arena, failure.message);
        return arena_check(arena, error);
    }
    model->predictor = fitted->predictor;
    return compute_effects(model, arena, error);
}

const char *report_model_describe_anchor(const ReportModel *model, size_t index) {
    const gasurr_record *record = model->output->records[index];
    const gasurr_result *result = model->data->result;
    return record == result->recommended    ? "recommended"
           : record == result->nearest_miss ? "least infeasible"
                                            : "reference";
}

// A strategy without an acquisition is shown with expected improvement.
gasurr_status snapshot_model_init(SnapshotModel *model, const ReportData *data, size_t output,
                                  Arena *arena, gasurr_error *error) {
    static const Predictor LINEAR_SCALE = {};
    Strategy strategy;
    TRY(strategy_resolve(&strategy, &data->config->settings.strategy, arena, nullptr, error));
    strategy.effective.parent = &(Options){1, .items = &(gasurr_option){"acquisition", "ei"}};
    TRY(analytic_acquisition_init(&model->spec.acquisition, &strategy.effective, error));
    model->initial_count = options_get_size(&strategy.effective, "initial", 0);
    model->training = data->models->items[output].spec;
    model->score = (gasurr_output){
        .goal = output_get_sign(model->training.output) > 0 ? GASURR_MAXIMIZE : GASURR_MINIMIZE};
    model->training.output = &model->score;
    model->training.effort = EFFORT_FAST;
    model->training.scale = &LINEAR_SCALE;
    model->spec.trainer = (Trainer){predictive_model_fit, &model->training};
    model->surrogate_name = model->training.type ? model->training.type->name : "gp";
    return GASURR_OK;
}
