// A (1+1) evolution strategy with the one-fifth success rule, whose mutants a surrogate preselects.
//
//     gcc -O2 -shared -fPIC $(pkg-config --cflags gasurr) evolution_strategy.c -o es.so -lm
//     strategy: {plugin: es.so, options: {step_size: 0.3}}
#include <gasurr/search_plugin.h>

#include <math.h>
#include <stdlib.h>

enum { STEP_SIZE_OPTION };
enum { STEP_SIZE, PARENT_ID, STATE_COUNT };
enum { MUTANT_COUNT = 20 };

// Grows after a success and shrinks after a failure, so that it is stable at one success in five.
static void adapt_step_size(gasurr_search *search) {
    double parent_id = (double)search->population[0];
    if (search->state_count == STATE_COUNT) {
        double factor = parent_id == search->state[PARENT_ID] ? pow(1.5, -0.25) : 1.5;
        search->state[STEP_SIZE] = fmin(search->state[STEP_SIZE] * factor, 1);
    } else if (search->resize_state(search, STATE_COUNT)) {
        search->state[STEP_SIZE] = search->options.numbers[STEP_SIZE_OPTION];
    } else {
        return;
    }
    search->state[PARENT_ID] = parent_id;
}

// A discrete variable needs a step of about one level to change at all.
static void mutate_point(gasurr_search *search, const double *parent, double *mutant) {
    for (size_t v = 0; v < search->variable_count; v++) {
        size_t level_count = search->level_counts[v];
        double sd = fmax(search->state[STEP_SIZE], level_count ? 0.5 / (double)level_count : 0);
        mutant[v] = fmin(fmax(parent[v] + sd * search->draw_normal(search), 0), 1);
    }
}

static int propose(gasurr_search *search, void *, gasurr_error *) {
    size_t dimension = search->variable_count;
    adapt_step_size(search);
    double *parent = calloc((MUTANT_COUNT + 1) * dimension, sizeof *parent);
    if (!parent || search->state_count != STATE_COUNT) {
        free(parent);
        return 1;
    }
    double *mutants = parent + dimension, scores[MUTANT_COUNT];
    search->get_trial(search, search->population[0], parent, nullptr);
    for (size_t point = 0; point < search->requested_count; point++) {
        for (size_t i = 0; i < MUTANT_COUNT; i++) {
            mutate_point(search, parent, &mutants[i * dimension]);
        }
        search->score_points(search, MUTANT_COUNT, mutants, scores);
        size_t best = 0;
        for (size_t i = 1; i < MUTANT_COUNT; i++) {
            best = scores[i] > scores[best] ? i : best;
        }
        search->add_point(search, &mutants[best * dimension]);
    }
    free(parent);
    return 0;
}

const gasurr_strategy_plugin gasurr_plugin_strategy = {
    .abi = GASURR_SEARCH_ABI,
    .propose = propose,
    .uses_surrogate = true,
    .options = (const gasurr_option[]){{"step_size", "0.2"}, {}},
};
