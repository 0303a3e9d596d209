#include "analysis/prospects.h"

#include "analysis/recommendation.h"
#include "ga/evolution.h"
#include "numeric/normal.h"

#include <gsl/gsl_sort_double.h>
#include <string.h>

constexpr size_t MAX_TRIAL_COUNT = 16;
constexpr size_t MAX_NEW_COUNT = 96;
constexpr size_t MAX_NEIGHBOR_COUNT = 1000;

// Of the GA that maximises the expected improvement.
constexpr size_t PARENT_COUNT = 4;
constexpr size_t POPULATION_SIZE = 40;
constexpr size_t GENERATION_COUNT = 3;
constexpr size_t MAX_SCORED_CANDIDATES = 1500;

typedef struct {
    const SearchContext *search;
    const PredictiveSet *models;
    Prospects *prospects; // grows by each point that is scored
    size_t capacity;
    gasurr_error error;
} ProspectSearch;

double prospects_compute_fitness(const Prospects *prospects, double value) {
    const gasurr_output *output = prospects->objective->spec.output;
    if (output->goal != GASURR_MATCH) {
        return output_get_sign(output) * value;
    }
    return -fabs(value - (prospects->objective->predictor.is_log ? log(fmax(output->match, 1e-300))
                                                                 : output->match));
}

// One noisy observation reveals only part of the variance.
double prospects_compute_improvement(const Prospects *prospects, const Prospect *prospect,
                                     double variance, double best) {
    double sd = fmax(variance / fmax(sqrt(variance + square(prospect->noise_sd)), 1e-300), 1e-300);
    double z =
        clamp((prospects_compute_fitness(prospects, prospect->mean) - best) / sd, -30, 1e100);
    return prospect->is_new * prospect->feasibility *
           fmax(sd * (normal_pdf(z) + z * normal_cdf(z)), 0);
}

// Of the latest trials. `row` is scratch.
static bool is_nearest_trial_failed(const History *history, const double *x, double *row) {
    bool is_failed = false;
    double min_distance2 = INFINITY;
    encoding_encode_points(&history->encoding, history->space, 1, x, row);
    for (size_t i = 1;
         history->failed_count && i <= min_size(history->trial_count, MAX_NEIGHBOR_COUNT); i++) {
        const Trial *trial = history->trials[history->trial_count - i];
        double distance2 = encoding_compute_distance2(&history->encoding, row, trial->features);
        is_failed =
            distance2 < min_distance2 ? trial->public_view.state == GASURR_TRIAL_FAILED : is_failed;
        min_distance2 = fmin(distance2, min_distance2);
    }
    return is_failed;
}

static gasurr_status add_prospects(ProspectSearch *self, size_t count, const double *points,
                                   gasurr_error *error) {
    SCRATCH(scratch);
    Prospects *prospects = self->prospects;
    const History *history = self->search->history;
    PointPosterior *posteriors = NEW(&scratch, PointPosterior, count);
    double *row = NEW(&scratch, double, history->encoding.feature_count);
    if (!posteriors || !row ||
        !RESERVE(self->search->arena, prospects->items, self->capacity, prospects->count + count)) {
        return error_no_memory(error);
    }
    Prospect *added = &prospects->items[prospects->count];
    TRY(predictive_model_compute_posteriors(&prospects->objective->predictor, count, points,
                                            posteriors, error));
    for (size_t i = 0; i < count; i++) {
        const double *x = &points[i * history->space->variable_count];
        bool is_new = point_set_find(&history->points, x) == SIZE_MAX;
        PointPosterior posterior = posteriors[i];
        added[i] = prospects->is_noisy ? (Prospect){posterior.if_noisy.mean, posterior.if_noisy.sd,
                                                    .noise_sd = posterior.noise_sd}
                   : is_new            ? (Prospect){posterior.if_noisy.mean, posterior.if_noisy.sd,
                                                    .independent_sd = posterior.noise_sd}
                                       : (Prospect){.mean = posterior.if_exact.mean};
        bool is_defined = !isnan(added[i].mean); // a formula may not be
        added[i] = is_defined ? added[i] : (Prospect){};
        added[i].is_new = is_new;
        added[i].feasibility =
            is_defined && (!is_new || (space_is_valid_point(history->space, x) &&
                                       !is_nearest_trial_failed(history, x, row)));
    }
    for (size_t o = 0; o < self->models->count; o++) {
        const PredictiveOutput *model = &self->models->items[o];
        if (model->predictor.model && output_has_constraint(model->spec.output)) {
            TRY(predictive_model_compute_posteriors(&model->predictor, count, points, posteriors,
                                                    error));
            double probability = predictive_model_get_noise_probability(&model->predictor);
            for (size_t i = 0; i < count; i++) {
                added[i].feasibility *= point_posterior_compute_feasibility(
                    posteriors[i], probability, &model->predictor, model->spec.output);
            }
        }
    }
    prospects->count += count;
    return GASURR_OK;
}

static double compute_score(const Prospects *prospects, size_t index) {
    const Prospect *prospect = &prospects->items[index];
    return prospects_compute_improvement(
        prospects, prospect, square(prospect->sd) + square(prospect->independent_sd),
        prospects_compute_fitness(prospects, prospects->items[0].mean));
}

static void score_points(void *user, size_t count, const double *points, double *scores) {
    ProspectSearch *self = user;
    bool succeeded = self->error.status == GASURR_OK &&
                     add_prospects(self, count, points, &self->error) == GASURR_OK;
    for (size_t i = 0; i < count; i++) {
        scores[i] =
            succeeded ? compute_score(self->prospects, self->prospects->count - count + i) : 0;
    }
}

// Keeps the first `trial_count` prospects, and the new ones of the highest score, whose points it
// appends to `points`.
static gasurr_status keep_best(Prospects *prospects, size_t trial_count, const PointSet *scored,
                               double *points, Arena *arena, gasurr_error *error) {
    size_t count = min_size(scored->count, MAX_NEW_COUNT), dimension = scored->dimension;
    double *scores = NEW(arena, double, scored->count);
    size_t *order = NEW(arena, size_t, count);
    Prospect *kept = COPY(arena, prospects->items, prospects->count);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < scored->count; i++) {
        scores[i] = compute_score(prospects, trial_count + i);
    }
    gsl_sort_largest_index(order, count, scores, 1, scored->count);
    for (size_t i = 0; i < count; i++) {
        kept[trial_count + i] = prospects->items[trial_count + order[i]];
        memcpy(&points[(trial_count + i) * dimension], point_set_get(scored, order[i]),
               dimension * sizeof *points);
    }
    prospects->items = kept;
    prospects->count = trial_count + count;
    return GASURR_OK;
}

static gasurr_status search_points(Evolution *evolution, const double *parents, size_t parent_count,
                                   gasurr_error *error) {
    if (space_has_candidates(evolution->space)) {
        return evolution_search_candidates(evolution, parents, parent_count, MAX_SCORED_CANDIDATES,
                                           error);
    }
    TRY(evolution_add_offspring(evolution, parents, parent_count, 2 * POPULATION_SIZE, error));
    TRY(evolution_add_offspring(evolution, nullptr, 0, POPULATION_SIZE, error));
    return evolution_run(evolution, GENERATION_COUNT, error);
}

gasurr_status prospects_find(Prospects *prospects, SearchContext *search,
                             const PredictiveSet *models, const gasurr_trial *recommended,
                             gasurr_error *error) {
    const History *history = search->history;
    const PredictiveOutput *objective = &models->items[history->outputs->first_objective];
    *prospects =
        (Prospects){objective, .is_noisy = predictive_model_get_noise_probability(
                                               &objective->predictor) >= MIN_RANKING_PROBABILITY};
    ProspectSearch self = {search, models, .prospects = prospects};
    size_t dimension = history->space->variable_count, count = 0;
    double *points = NEW(search->arena, double, (MAX_TRIAL_COUNT + MAX_NEW_COUNT) * dimension);
    Evolution evolution = {.space = history->space,
                           .random = &search->random,
                           .fitness = score_points,
                           .user = &self,
                           .population_size = POPULATION_SIZE};
    TRY(evolution_init(&evolution, search->arena, error));
    for (size_t i = 0; i <= search->ranked.count && count < MAX_TRIAL_COUNT; i++) {
        const gasurr_trial *trial = i ? &search->ranked.items[i - 1]->public_view : recommended;
        if (i == 0 || (trial != recommended && search->ranked.items[i - 1]->is_within_space)) {
            memcpy(&points[count++ * dimension], trial->x, dimension * sizeof *points);
        }
    }
    TRY(add_prospects(&self, count, points, error));
    TRY(search_points(&evolution, points, min_size(count, PARENT_COUNT), error));
    TRY(error_copy(error, &self.error));
    TRY(keep_best(prospects, count, &evolution.scored_points, points, search->arena, error));
    prospects->correlations = NEW(search->arena, double, (prospects->count * prospects->count));
    TRY(arena_check(search->arena, error));
    return predictive_model_compute_correlations(&objective->predictor, prospects->count, points,
                                                 prospects->correlations, error);
}
