#include "model/predictive_set.h"

#include "history/formulas.h"
#include "model/curve_predictor.h"
#include "model/formula_predictor.h"
#include "model/training_subset.h"
#include "surrogate/plugin.h"

#include <string.h>

// Of one model. Time is cubic in it, and memory quadratic.
constexpr size_t MAX_SAMPLE_COUNT = 800;

static void free_set(void *user) {
    PredictiveSet *set = user;
    for (size_t i = 0; i < set->count; i++) {
        arena_free(&set->items[i].arena);
    }
}

gasurr_status predictive_set_init(PredictiveSet **set, const Space *space, const Outputs *outputs,
                                  const gasurr_settings *settings, const Options *options,
                                  Arena *arena, gasurr_error *error) {
    const SurrogateType *type = nullptr;
    if (options_is_given(options, "surrogate") &&
        !options_has_value(options, "surrogate", "auto") &&
        !options_has_value(options, "surrogate", "none")) {
        TRY(surrogate_resolve_type(&settings->strategy, options_get_text(options, "surrogate"),
                                   arena, &type, error));
    }
    PredictiveOutput *items = NEW(arena, PredictiveOutput, outputs->count);
    *set = COPY(arena, &((PredictiveSet){outputs->count, items, outputs}), 1);
    if (!items || !*set || !arena_adopt(arena, *set, free_set)) {
        return error_no_memory(error);
    }
    for (size_t i = 0; i < outputs->count; i++) {
        // A stated standard deviation is that of one output alone.
        bool is_stated = i == outputs->noise_index || settings->noise != GASURR_NOISE_KNOWN;
        items[i].spec = (PredictiveSpec){.space = space,
                                         .output = &outputs->items[i],
                                         .type = type,
                                         .options = options,
                                         .noise = is_stated ? settings->noise : GASURR_NOISE_AUTO,
                                         .noise_sd = is_stated ? settings->noise_sd : 0,
                                         .source = settings->source,
                                         .seed = settings->seed};
    }
    return GASURR_OK;
}

static gasurr_status load_output(PredictiveOutput *item, const SearchContext *search, size_t output,
                                 Arena *arena, gasurr_error *error) {
    Trials observed = history_select_observed(search->history, output, search->arena),
           trials = observed;
    trials.count = 0;
    for (size_t i = 0; observed.items && i < observed.count; i++) {
        trials.items[trials.count] = observed.items[i];
        trials.count += !search_is_outlier(search, observed.items[i], output);
    }
    size_t max_count = item->spec.effort == EFFORT_FULL ? SIZE_MAX
                       : item->spec.output->curve
                           ? curve_model_get_max_row_count(&search->history->encoding)
                           : MAX_SAMPLE_COUNT;
    TRY(training_subset_select_ordered(search, trials, max_count, &trials, error));
    item->samples = training_subset_copy_samples(item->spec.space, trials, output, arena);
    item->samples.curves =
        training_subset_list_curves(search->history->outputs, trials, output, arena);
    item->spec.source_samples = training_subset_copy_samples(
        item->spec.space, search->history->source_trials, output, arena);
    return arena_check(arena, error);
}

gasurr_status predictive_set_load_trials(PredictiveSet *set, const SearchContext *search,
                                         bool includes_recorded, Arena *arena,
                                         gasurr_error *error) {
    for (size_t i = 0; i < set->count; i++) {
        set->items[i].spec.source = search->settings->source;
        set->items[i].spec.seed = search->settings->seed;
        const gasurr_output *output = set->items[i].spec.output;
        if (includes_recorded ? !output->formula : output_is_required(output)) {
            TRY(load_output(&set->items[i], search, i, arena, error));
        }
    }
    return GASURR_OK;
}

// The samples at any of `points`.
static SampleSet select_samples(SampleSet samples, SampleSet points, size_t dimension,
                                Arena *arena) {
    double *rows = NEW(arena, double, (samples.count * dimension));
    double *values = NEW(arena, double, samples.count);
    const double **curves = NEW(arena, const double *, samples.count);
    size_t count = 0, size = dimension * sizeof *rows;
    for (size_t i = 0; !arena->failed && i < samples.count; i++) {
        bool is_found = false;
        for (size_t j = 0; j < points.count && !is_found; j++) {
            is_found =
                memcmp(&samples.points[i * dimension], &points.points[j * dimension], size) == 0;
        }
        memcpy(&rows[count * dimension], &samples.points[i * dimension], size);
        values[count] = samples.values[i];
        curves[count] = samples.curves ? samples.curves[i] : nullptr;
        count += is_found;
    }
    return (SampleSet){count, rows, values, .curves = curves};
}

static gasurr_status refit_measured(const PredictiveOutput *item, SampleSet samples, Arena *arena,
                                    Predictor *predictor, gasurr_error *error) {
    PredictiveSpec spec = item->spec;
    spec.effort = EFFORT_FAST;
    spec.scale = &item->predictor;
    TRY(arena_check(arena, error));
    bool is_curve = item->residuals.model && item->predictor.model == item->residuals.model;
    predictor->model = nullptr;
    TRY(samples.count == 0 ? GASURR_OK
        : is_curve         ? curve_predictor_fit(&spec, samples, arena, predictor, error)
                           : predictive_model_fit(&spec, samples, arena, predictor, error));
    return predictor->model
               ? GASURR_OK
               : error_failed(error, "%s has too few values at these points", spec.output->name);
}

// With `points`, the operands are fitted again. It does nothing if an operand has no model.
static gasurr_status build_formula(const PredictiveSet *set, size_t output, const SampleSet *points,
                                   Arena *arena, Predictor *predictor, gasurr_error *error) {
    const Space *space = set->items[output].spec.space;
    const Formula *formula = outputs_get_formula(set->outputs, output);
    Predictor *operands = NEW(arena, Predictor, formula->output_count);
    TRY(arena_check(arena, error));
    for (size_t k = 0; k < formula->output_count; k++) {
        const PredictiveOutput *item = &set->items[formula->outputs[k]];
        operands[k] = item->predictor;
        if (!item->predictor.model) {
            return GASURR_OK;
        }
        TRY(points ? refit_measured(
                         item, select_samples(item->samples, *points, space->variable_count, arena),
                         arena, &operands[k], error)
                   : GASURR_OK);
    }
    return formula_predictor_init(
        predictor, (FormulaPredictorSpec){space, set->outputs, output, operands}, arena, error);
}

gasurr_status predictive_set_refit(const void *context, SampleSet samples, Arena *arena,
                                   Predictor *predictor, gasurr_error *error) {
    const PredictiveRefit *refit = context;
    const PredictiveOutput *item = &refit->set->items[refit->output];
    if (item->samples.curves) {
        samples = select_samples(item->samples, samples, item->spec.space->variable_count, arena);
    }
    return item->spec.output->formula
               ? build_formula(refit->set, refit->output, &samples, arena, predictor, error)
               : refit_measured(item, samples, arena, predictor, error);
}

// Only the model of a scalar weighs the evidence for noise.
static gasurr_status fit_measured(PredictiveOutput *item, gasurr_error *error) {
    const PredictiveSpec *spec = &item->spec;
    if (item->samples.curves && spec->effort != EFFORT_FULL) {
        TRY(curve_predictor_fit(spec, item->samples, &item->arena, &item->residuals, error));
    }
    if (item->residuals.model && (!spec->type || spec->type == &GP_TYPE) &&
        curve_predictor_is_exact(&item->residuals)) {
        item->predictor = item->residuals;
        return GASURR_OK;
    }
    return predictive_model_fit(spec, item->samples, &item->arena, &item->predictor, error);
}

gasurr_status predictive_set_fit(PredictiveSet *set, gasurr_error *error) {
    SCRATCH(scratch);
    gasurr_error *errors = NEW(&scratch, gasurr_error, set->count);
    TRY(arena_check(&scratch, error));
#pragma omp parallel for schedule(dynamic) if (set->count > 1)
    for (size_t i = 0; i < set->count; i++) {
        PredictiveOutput *item = &set->items[i];
        if (item->samples.count > 0) {
            errors[i].status = fit_measured(item, &errors[i]);
        }
    }
    for (size_t i = 0; i < set->count; i++) {
        TRY(error_copy(error, &errors[i]));
    }
    for (size_t i = 0; i < set->count; i++) {
        PredictiveOutput *item = &set->items[i];
        TRY(item->spec.output->formula
                ? build_formula(set, i, nullptr, &item->arena, &item->predictor, error)
                : GASURR_OK);
    }
    return GASURR_OK;
}
