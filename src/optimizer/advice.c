// The recommendation and the forecast, from predictive models of the optimiser's trials.
#include "analysis/forecast.h"
#include "analysis/recommendation.h"
#include "optimizer/handle.h"
#include "optimizer/internal.h"

// Sets all of `advice` but its forecast.
static gasurr_status recommend_trial(SearchContext *search, PredictiveSet **models,
                                     gasurr_advice *advice, Arena *arena, gasurr_error *error) {
    const History *history = search->history;
    TRY(search_context_init(search, error));
    gasurr_estimate *estimates = NEW(arena, gasurr_estimate, history->outputs->count);
    *advice = (gasurr_advice){.estimates = estimates};
    TRY(predictive_set_init(models, history->space, history->outputs, search->settings,
                            search->options, arena, error));
    TRY(predictive_set_load_trials(*models, search, false, arena, error));
    TRY(predictive_set_fit(*models, error));
    // For a formula, those of the first measured output stand in.
    for (size_t i = 0; i <= (*models)->count && advice->similarity_count == 0; i++) {
        size_t output = i ? i - 1 : history->outputs->first_objective;
        advice->similarities = predictive_model_list_similarities(
            &(*models)->items[output].predictor, &advice->similarity_count, arena);
    }
    TRY(arena_check(arena, error));
    return recommendation_select(search, *models, &advice->recommendation, estimates, error);
}

static gasurr_recommendation refer_to_originals(const History *view,
                                                gasurr_recommendation recommendation) {
    recommendation.trial = history_get_original(view, recommendation.trial);
    recommendation.alternative = history_get_original(view, recommendation.alternative);
    return recommendation;
}

gasurr_status gasurr_recommend(const gasurr_optimizer *optimizer,
                               gasurr_recommendation *recommendation, gasurr_error *error) {
    SCRATCH(scratch);
    SearchContext search = optimizer_get_search_context(optimizer, &scratch);
    gasurr_advice advice;
    TRY(recommend_trial(&search, &(PredictiveSet *){}, &advice, &scratch, error));
    *recommendation = refer_to_originals(search.history, advice.recommendation);
    return GASURR_OK;
}

gasurr_status gasurr_advise(gasurr_optimizer *optimizer, gasurr_advice *advice,
                            gasurr_error *error) {
    SCRATCH(scratch);
    SearchContext search = optimizer_get_search_context(optimizer, &scratch);
    arena_free(&optimizer->advice_arena);
    TRY(recommend_trial(&search, &optimizer->advice_models, advice, &optimizer->advice_arena,
                        error));
    TRY(forecast_compute(&search, optimizer->advice_models, advice->recommendation.trial,
                         &advice->forecast, error));
    advice->recommendation = refer_to_originals(search.history, advice->recommendation);
    return GASURR_OK;
}

gasurr_status optimizer_rank_trials(const gasurr_optimizer *optimizer, Trials *ranked, Arena *arena,
                                    gasurr_error *error) {
    return elite_archive_rank_trials(&optimizer->history.archive, ranked, arena, error);
}

const PredictiveSet *optimizer_get_advice_models(const gasurr_optimizer *optimizer) {
    return optimizer->advice_models;
}

gasurr_status optimizer_load_trials(const gasurr_optimizer *optimizer, PredictiveSet *models,
                                    Arena *arena, gasurr_error *error) {
    SCRATCH(scratch);
    SearchContext search = optimizer_get_search_context(optimizer, &scratch);
    TRY(search_context_init(&search, error));
    return predictive_set_load_trials(models, &search, true, arena, error);
}
