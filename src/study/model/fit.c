// Ranks the surrogates by cross-validation.
#include "analysis/cross_validation.h"
#include "analysis/scores.h"
#include "history/formulas.h"
#include "study/model/measurements.h"
#include "surrogate/plugin.h"
#include "system/clock.h"

#include <gasurr/search_plugin.h>

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    gasurr_ranking ranking; // the first member, so that both have one address
    Arena arena;
} OwnedRanking;

// One surrogate under test. Each of its fits writes to different elements.
typedef struct {
    PredictiveSpec spec;
    double *mean, *sd; // for each row, from the fit that held it out
    double *test_mean;
    double seconds;
    gasurr_error errors[MAX_FOLD_COUNT + 1]; // of each fold, then of the fit to all rows
} Candidate;

typedef struct {
    size_t output;
    CrossValidation validation;
    SampleSet test;
    size_t skipped_count; // of rows without a value for `output`
    size_t candidate_count;
    Candidate *candidates;
} FitComparison;

// By default: the built-ins, then the surrogate plugins of the config's strategy.
static gasurr_status select_candidates(FitComparison *fits, const gasurr_strategy *spec,
                                       const gasurr_fit_options *options, Arena *arena,
                                       gasurr_error *error) {
    size_t named_count = options->model_count, total = SURROGATE_TYPE_COUNT + spec->plugin_count;
    fits->candidates = NEW(arena, Candidate, total);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < (named_count ? named_count : total); i++) {
        if (!named_count && i >= SURROGATE_TYPE_COUNT &&
            !spec->plugins[i - SURROGATE_TYPE_COUNT].surrogate) {
            continue;
        }
        const char *name = named_count ? options->models[i]
                           : i < SURROGATE_TYPE_COUNT
                               ? SURROGATE_TYPES[i]->name
                               : spec->plugins[i - SURROGATE_TYPE_COUNT].name;
        const SurrogateType *type;
        TRY(surrogate_resolve_type(spec, name, arena, &type, error));
        bool is_duplicate = false;
        for (size_t j = 0; j < fits->candidate_count; j++) {
            is_duplicate |= strcmp(fits->candidates[j].spec.type->name, name) == 0;
        }
        if (!is_duplicate) {
            fits->candidates[fits->candidate_count++].spec.type = type;
        }
    }
    return GASURR_OK;
}

static gasurr_status load_samples(FitComparison *fits, gasurr_study *study,
                                  const gasurr_fit_options *options, Arena *arena,
                                  gasurr_error *error) {
    const Config *config = study_get_config(study);
    const SurrogateType *type = fits->candidates[0].spec.type;
    Measurements training, test;
    TRY(measurements_load(&training, study, &options->data, type, arena, error));
    TRY(measurements_check_count(&training, fits->output, 2, error));
    const PredictiveOutput *model = &training.models->items[fits->output];
    SampleSet samples = model->samples;
    fits->skipped_count = training.row_count - samples.count;
    if (options->test) {
        gasurr_data data = options->data;
        data.path = options->test;
        TRY(measurements_load(&test, study, &data, type, arena, error));
        TRY(measurements_check_count(&test, fits->output, 1, error));
        fits->test = test.models->items[fits->output].samples;
    }
    for (size_t i = 0; i < fits->candidate_count; i++) {
        type = fits->candidates[i].spec.type;
        fits->candidates[i].spec = model->spec;
        fits->candidates[i].spec.type = type;
        fits->candidates[i].mean = NEW(arena, double, samples.count);
        fits->candidates[i].sd = NEW(arena, double, samples.count);
        fits->candidates[i].test_mean = NEW(arena, double, fits->test.count);
    }
    TRY(arena_check(arena, error));
    return cross_validation_init(&fits->validation, &config->space, samples, config->settings.seed,
                                 arena, error);
}

// This is the model that `predict --model` uses.
static gasurr_status fit_all_rows(const FitComparison *fits, Candidate *candidate,
                                  gasurr_error *error) {
    SCRATCH(scratch);
    Predictor predictor;
    double start = clock_get_thread_cpu_time();
    TRY(predictive_model_fit(&candidate->spec, fits->validation.samples, &scratch, &predictor,
                             error));
    candidate->seconds = clock_get_thread_cpu_time() - start;
    return fits->test.count
               ? predictor.predict(predictor.model, fits->test.count, fits->test.points,
                                   SD_POSTERIOR, candidate->test_mean, nullptr, error)
               : GASURR_OK;
}

// A fit that fails stores its error in its candidate.
static void run_fits(const FitComparison *fits, const gasurr_fit_options *options) {
    size_t fold_count = fits->validation.fold_count;
    size_t job_count = fits->candidate_count * (fold_count + 1), done_count = 0;
#pragma omp parallel for schedule(dynamic)
    for (size_t job = 0; job < job_count; job++) {
        Candidate *candidate = &fits->candidates[job / (fold_count + 1)];
        size_t fold = job % (fold_count + 1);
        gasurr_error *error = &candidate->errors[fold];
        Trainer trainer = {predictive_model_fit, &candidate->spec};
        error->status = fold < fold_count
                            ? cross_validation_predict_fold(&fits->validation, fold, trainer,
                                                            candidate->mean, candidate->sd, error)
                            : fit_all_rows(fits, candidate, error);
#pragma omp critical(fit_progress)
        if (options->progress) {
            options->progress(++done_count, job_count, options->user);
        }
    }
}

static gasurr_status score_candidate(const FitComparison *fits, const Candidate *candidate,
                                     Arena *arena, gasurr_model_score *result,
                                     gasurr_error *error) {
    SampleSet samples = fits->validation.samples, test = fits->test;
    PredictionScores scores = {NAN, NAN, NAN, NAN};
    const gasurr_error *failure = nullptr;
    for (size_t i = 0; !failure && i < COUNT_OF(candidate->errors); i++) {
        failure = candidate->errors[i].status != GASURR_OK ? &candidate->errors[i] : nullptr;
    }
    TRY(failure && candidate->spec.type->plugin ? error_copy(error, failure) : GASURR_OK);
    if (!failure) {
        TRY(scores_compute(samples.count, samples.values, candidate->mean, candidate->sd, &scores,
                           error));
    }
    *result = (gasurr_model_score){
        .name = candidate->spec.type->name,
        .failure = failure ? arena_strdup(arena, failure->message) : nullptr,
        .cv_rmse = scores.rmse,
        .r2 = scores.r2,
        .rank_correlation = scores.rank_correlation,
        .coverage = scores.coverage,
        .test_rmse = failure || !test.count
                         ? NAN
                         : scores_compute_rmse(test.count, test.values, candidate->test_mean),
        .seconds = failure ? NAN : candidate->seconds,
        .predicted = COPY(arena, candidate->mean, samples.count),
        .test_predicted = COPY(arena, candidate->test_mean, test.count)};
    return arena_check(arena, error);
}

// A cv_rmse of NaN sorts last.
static int compare_scores(const void *left, const void *right) {
    const gasurr_model_score *a = left, *b = right;
    int order = compare_numbers(&(double){fmin(a->cv_rmse, INFINITY)},
                                &(double){fmin(b->cv_rmse, INFINITY)});
    return order ? order : strcmp(a->name, b->name);
}

static gasurr_status rank_surrogates(gasurr_ranking *ranking, gasurr_study *study,
                                     const gasurr_fit_options *options, Arena *arena,
                                     gasurr_error *error) {
    SCRATCH(scratch);
    const Outputs *outputs = &study_get_config(study)->outputs;
    if (options->goal >= outputs->primary_count) {
        return error_invalid(error, "goal is %zu; expected less than %zu", options->goal,
                             outputs->primary_count);
    }
    FitComparison fits = {
        .output = outputs_find_measured(outputs, outputs->objective_indices[options->goal])};
    TRY(select_candidates(&fits, &study_get_config(study)->settings.strategy, options, &scratch,
                          error));
    TRY(load_samples(&fits, study, options, &scratch, error));
    run_fits(&fits, options);
    gasurr_model_score *scores = NEW(arena, gasurr_model_score, fits.candidate_count);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < fits.candidate_count; i++) {
        TRY(score_candidate(&fits, &fits.candidates[i], arena, &scores[i], error));
    }
    qsort(scores, fits.candidate_count, sizeof *scores, compare_scores);
    if (scores[0].failure) {
        return error_failed(error, "cannot fit %s: %s", scores[0].name, scores[0].failure);
    }
    SampleSet samples = fits.validation.samples;
    double low, high;
    gsl_stats_minmax(&low, &high, samples.values, 1, samples.count);
    *ranking = (gasurr_ranking){.output = arena_strdup(arena, outputs->items[fits.output].name),
                                .rows = samples.count,
                                .skipped = fits.skipped_count,
                                .test_rows = fits.test.count,
                                .folds = fits.validation.fold_count,
                                .measured = COPY(arena, samples.values, samples.count),
                                .test_measured = COPY(arena, fits.test.values, fits.test.count),
                                .flat = low == high,
                                .count = fits.candidate_count,
                                .scores = scores};
    return arena_check(arena, error);
}

gasurr_status gasurr_study_fit(gasurr_study *study, const gasurr_fit_options *options,
                               gasurr_ranking **ranking, gasurr_error *error) {
    *ranking = nullptr;
    OwnedRanking *owned = calloc(1, sizeof *owned);
    if (!owned) {
        return error_no_memory(error);
    }
    gasurr_status status = rank_surrogates(
        &owned->ranking, study, options ? options : &(gasurr_fit_options){}, &owned->arena, error);
    if (status != GASURR_OK) {
        gasurr_ranking_free(&owned->ranking);
        return status;
    }
    *ranking = &owned->ranking;
    return GASURR_OK;
}

void gasurr_ranking_free(gasurr_ranking *ranking) {
    if (ranking) {
        arena_free(&((OwnedRanking *)ranking)->arena);
        free(ranking);
    }
}
