#include "analysis/recommendation.h"

#include "model/training_subset.h"

#include <string.h>

constexpr size_t MAX_CANDIDATE_COUNT = 256;

// The best of many trials that pass a threshold on an estimated probability tends to be one whose
// probability is overestimated. So selection multiplies the constraints' sds by this.
constexpr double SELECTION_SD_SCALE = 1.4;

typedef enum { ASSUME_LIKELY, ASSUME_EXACT, ASSUME_NOISY } NoiseAssumption;

typedef struct {
    const SearchContext *search;
    const PredictiveSet *models;
    Trials trials;
    PointPosterior **posteriors; // for each output, of each trial; nullptr if it has no model
} Candidates;

// The best trial comes first, so it wins every tie.
static gasurr_status collect_candidates(Candidates *candidates, gasurr_error *error) {
    const SearchContext *search = candidates->search;
    Trials done = history_select_trials(search->history, GASURR_TRIAL_DONE, search->arena);
    TRY(arena_check(search->arena, error));
    TRY(training_subset_select(search, search_omit_outliers(search, done), MAX_CANDIDATE_COUNT,
                               &done, error));
    size_t dimension = search->history->space->variable_count;
    Trials *trials = &candidates->trials;
    trials->items = NEW(search->arena, const Trial *, done.count + 1);
    double *points = NEW(search->arena, double, (done.count + 1) * dimension);
    candidates->posteriors = NEW(search->arena, PointPosterior *, candidates->models->count);
    TRY(arena_check(search->arena, error));
    for (size_t i = 0; i <= done.count; i++) {
        const Trial *trial = i ? done.items[i - 1] : search->best;
        if (trial && trial->is_within_space) {
            memcpy(&points[trials->count * dimension], trial->public_view.x,
                   dimension * sizeof *points);
            trials->items[trials->count++] = trial;
        }
    }
    for (size_t o = 0; o < candidates->models->count; o++) {
        const Predictor *predictor = &candidates->models->items[o].predictor;
        if (predictor->model) {
            candidates->posteriors[o] = NEW(search->arena, PointPosterior, trials->count);
            TRY(arena_check(search->arena, error));
            TRY(predictive_model_compute_posteriors(predictor, trials->count, points,
                                                    candidates->posteriors[o], error));
        }
    }
    return GASURR_OK;
}

static double get_noise_probability(const Predictor *predictor, NoiseAssumption assumption) {
    double probability = predictive_model_get_noise_probability(predictor);
    return assumption == ASSUME_LIKELY  ? probability
           : assumption == ASSUME_NOISY ? ceil(probability)
                                        : floor(probability);
}

static double compute_feasibility(const Candidates *candidates, size_t index,
                                  NoiseAssumption assumption, double sd_scale) {
    double probability = 1;
    for (size_t o = 0; o < candidates->models->count; o++) {
        const PredictiveOutput *model = &candidates->models->items[o];
        if (candidates->posteriors[o]) {
            PointPosterior posterior = candidates->posteriors[o][index];
            posterior.if_noisy.sd *= sd_scale;
            probability *= point_posterior_compute_feasibility(
                posterior, get_noise_probability(&model->predictor, assumption), &model->predictor,
                model->spec.output);
        }
    }
    return probability;
}

static ObjectiveVector estimate_objectives(const Candidates *candidates, size_t index,
                                           NoiseAssumption assumption) {
    const Outputs *outputs = candidates->search->history->outputs;
    ObjectiveVector vector = {};
    for (size_t k = 0; k < outputs->objective_count; k++) {
        size_t o = outputs->objective_indices[k];
        const Predictor *predictor = &candidates->models->items[o].predictor;
        double probability = get_noise_probability(predictor, assumption);
        Normal value = point_posterior_mix(candidates->posteriors[o][index],
                                           probability < MIN_RANKING_PROBABILITY ? 0 : probability,
                                           SD_POSTERIOR);
        const gasurr_output *output = &outputs->items[o];
        // Physical bounds are ignored, since they would make the best estimates tie.
        gasurr_estimate estimate = predictor_make_estimate(
            &(Predictor){.is_log = predictor->is_log}, value.mean, value.sd);
        double score = output_compute_score(output, estimate.mean);
        vector.values[k] = output_get_sign(output) *
                           (output->goal == GASURR_MATCH ? hypot(score, estimate.sd) : score);
    }
    return vector;
}

// The index of the Chebyshev compromise among the reliable candidates. Without one, or without an
// objective, that of the most probably feasible. SIZE_MAX if none can be feasible.
static gasurr_status select_candidate(const Candidates *candidates, NoiseAssumption assumption,
                                      size_t *index, gasurr_error *error) {
    SCRATCH(scratch);
    const SearchContext *search = candidates->search;
    size_t count = candidates->trials.count, reliable_count = 0;
    ObjectiveVector *vectors = NEW(&scratch, ObjectiveVector, count),
                    *front = NEW(&scratch, ObjectiveVector, count);
    TRY(arena_check(&scratch, error));
    double max_probability = 0;
    *index = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        double probability = compute_feasibility(candidates, i, assumption, SELECTION_SD_SCALE);
        *index = probability > max_probability ? i : *index;
        max_probability = fmax(probability, max_probability);
        vectors[i] = (ObjectiveVector){{NAN}};
        if (probability >= search->settings->min_feasibility_probability) {
            vectors[i] = front[reliable_count++] = estimate_objectives(candidates, i, assumption);
        }
    }
    if (reliable_count > 0 && search->history->outputs->objective_count > 0) {
        const ObjectiveVector *chosen = &front[pareto_find_compromise(
            pareto_filter_nondominated(reliable_count, front), front)];
        for (size_t i = count; i-- > 0;) {
            *index = pareto_weakly_dominates(&vectors[i], chosen) ? i : *index;
        }
    }
    *index = reliable_count > 0 || search->best ? *index : SIZE_MAX;
    return GASURR_OK;
}

static gasurr_noise_verdict get_verdict(const PredictiveSet *models) {
    gasurr_noise_verdict verdict = GASURR_VERDICT_EXACT;
    for (size_t o = 0; o < models->count && verdict != GASURR_VERDICT_NOISY; o++) {
        const Predictor *predictor = &models->items[o].predictor;
        double probability =
            predictor->model ? predictive_model_get_noise_probability(predictor) : 0;
        verdict = probability == 1  ? GASURR_VERDICT_NOISY
                  : probability > 0 ? GASURR_VERDICT_UNDECIDED
                                    : verdict;
    }
    return verdict;
}

static void describe_candidate(const Candidates *candidates, size_t index,
                               gasurr_recommendation *recommendation, gasurr_estimate *estimates) {
    const Outputs *outputs = candidates->search->history->outputs;
    const Trial *trial = candidates->trials.items[index];
    recommendation->trial = &trial->public_view;
    recommendation->feasibility_probability =
        compute_feasibility(candidates, index, ASSUME_LIKELY, 1);
    for (size_t o = 0; o < outputs->count; o++) {
        const Predictor *predictor = &candidates->models->items[o].predictor;
        if (candidates->posteriors[o]) {
            Normal value =
                point_posterior_mix(candidates->posteriors[o][index],
                                    get_noise_probability(predictor, ASSUME_LIKELY), SD_POSTERIOR);
            double observed = trial->outputs[o]; // which a logarithm would round
            estimates[o] = value.sd > 0 ? predictor_make_estimate(predictor, value.mean, value.sd)
                                        : (gasurr_estimate){observed, 0, observed, observed};
            recommendation->modelled |= value.sd > 0;
        }
    }
    for (size_t k = 0; k < outputs->objective_count; k++) {
        recommendation->means[k] = estimates[outputs->objective_indices[k]].mean;
        recommendation->sds[k] = estimates[outputs->objective_indices[k]].sd;
    }
}

gasurr_status recommendation_select(const SearchContext *search, const PredictiveSet *models,
                                    gasurr_recommendation *recommendation,
                                    gasurr_estimate *estimates, gasurr_error *error) {
    *recommendation = (gasurr_recommendation){.verdict = get_verdict(models)};
    for (size_t o = 0; o < models->count; o++) {
        estimates[o] = (gasurr_estimate){NAN, NAN, NAN, NAN};
    }
    Candidates candidates = {.search = search, .models = models};
    TRY(collect_candidates(&candidates, error));
    size_t index = 0;
    // Exact results keep the history's own compromise, whose front may exceed the candidates.
    if (recommendation->verdict != GASURR_VERDICT_EXACT || !search->best ||
        compute_feasibility(&candidates, 0, ASSUME_LIKELY, 1) < 1 ||
        candidates.posteriors[search->history->outputs->first_objective][0].if_exact.sd > 0) {
        TRY(select_candidate(&candidates, ASSUME_LIKELY, &index, error));
    }
    if (index == SIZE_MAX) {
        return GASURR_OK;
    }
    describe_candidate(&candidates, index, recommendation, estimates);
    for (NoiseAssumption assumption = ASSUME_EXACT;
         recommendation->verdict == GASURR_VERDICT_UNDECIDED && assumption <= ASSUME_NOISY;
         assumption++) {
        size_t other;
        TRY(select_candidate(&candidates, assumption, &other, error));
        if (other != index && other != SIZE_MAX && !recommendation->alternative) {
            recommendation->alternative = &candidates.trials.items[other]->public_view;
        }
    }
    return GASURR_OK;
}
