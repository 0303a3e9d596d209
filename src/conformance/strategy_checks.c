#include "conformance/checks.h"
#include "optimizer/handle.h"

#include <string.h>

constexpr size_t EVALUATION_COUNT = 28;
constexpr size_t INITIAL_SIZE = 10;
constexpr size_t SEGMENT_LENGTH = 4; // evaluations between two resumptions
constexpr size_t BATCH_SIZE = 4;
constexpr size_t FAILURE_PERIOD = 9;

typedef struct {
    Arena arena;
    gasurr_problem problem;
    gasurr_settings settings;
} Experiment;

#define EXPERIMENT(name) [[gnu::cleanup(free_experiment)]] Experiment name = {}

static void free_experiment(Experiment *self) {
    arena_free(&self->arena);
}

// A small initial design leaves most evaluations to the strategy.
static gasurr_status init_experiment(Experiment *self, const gasurr_problem *problem,
                                     const gasurr_strategy *strategy, gasurr_error *error) {
    gasurr_option *options = NEW(&self->arena, gasurr_option, strategy->option_count + 1);
    const char *initial_size = arena_format(&self->arena, "%zu", INITIAL_SIZE);
    TRY(arena_check(&self->arena, error));
    options[0] = (gasurr_option){"initial", initial_size};
    for (size_t i = 0; i < strategy->option_count; i++) {
        options[i + 1] = strategy->options[i];
    }
    self->problem = *problem;
    self->problem.start_count = 0;
    self->settings = (gasurr_settings){*strategy, .seed = 4, .budget = EVALUATION_COUNT};
    self->settings.strategy.options = options;
    self->settings.strategy.option_count++;
    return GASURR_OK;
}

static void free_optimizer(void *optimizer) {
    gasurr_free(optimizer);
}

static gasurr_status create_optimizer(Experiment *self, gasurr_optimizer **optimizer,
                                      gasurr_error *error) {
    TRY(gasurr_create(&self->problem, &self->settings, optimizer, error));
    return arena_adopt(&self->arena, *optimizer, free_optimizer) ? GASURR_OK
                                                                 : error_no_memory(error);
}

// Each output is a rippled bowl with its own centre, and some evaluations fail.
static gasurr_status evaluate_trial(gasurr_optimizer *optimizer, const gasurr_trial *trial,
                                    gasurr_error *error) {
    SCRATCH(scratch);
    double *outputs = NEW(&scratch, double, optimizer->outputs.value_count);
    TRY(arena_check(&scratch, error));
    for (size_t k = 0; k < optimizer->outputs.value_count; k++) {
        for (size_t v = 0; v < optimizer->space.variable_count; v++) {
            double x =
                zero_if_absent(variable_to_unit(&optimizer->space.variables[v], trial->x[v]));
            outputs[k] += square(x - 0.3 - 0.2 * (double)((v + k) % 3)) + 0.1 * sin(9 * x);
        }
        const gasurr_output *output =
            &optimizer->outputs.items[min_size(k, optimizer->outputs.count)];
        if (k < optimizer->outputs.count && output->has_range) {
            outputs[k] = clamp(outputs[k], output->range[0], output->range[1]);
        }
    }
    bool fails = trial->id % FAILURE_PERIOD == FAILURE_PERIOD - 1;
    return gasurr_tell(optimizer, trial->id, fails ? nullptr : outputs, error);
}

// Tells each batch in reverse order. Stops early if the space is exhausted.
static gasurr_status run_evaluations(gasurr_optimizer *optimizer, size_t count, size_t batch_size,
                                     gasurr_error *error) {
    for (size_t done_count = 0; done_count < count; done_count += batch_size) {
        const gasurr_trial *trials[BATCH_SIZE];
        size_t opened_count;
        gasurr_status status =
            gasurr_ask_batch(optimizer, batch_size, trials, &opened_count, error);
        TRY(status == GASURR_EXHAUSTED ? GASURR_OK : status);
        while (opened_count > 0) {
            TRY(evaluate_trial(optimizer, trials[--opened_count], error));
        }
    }
    return GASURR_OK;
}

static gasurr_status compare_points(const gasurr_optimizer *a, const gasurr_optimizer *b,
                                    const char *situation, gasurr_error *error) {
    size_t size = a->space.variable_count * sizeof(double);
    for (size_t id = 0; id < max_size(gasurr_trial_count(a), gasurr_trial_count(b)); id++) {
        const gasurr_trial *first = gasurr_trial_at(a, id), *second = gasurr_trial_at(b, id);
        if (!first || !second || memcmp(first->x, second->x, size) != 0) {
            return error_failed(error,
                                "trial %zu differs %s; expected the search's `state` and "
                                "random stream to be the only ones",
                                id, situation);
        }
    }
    return GASURR_OK;
}

// Replaces `*optimizer` with a new one, as a later process would load it.
static gasurr_status resume_optimizer(Experiment *self, gasurr_optimizer **optimizer,
                                      gasurr_error *error) {
    const gasurr_optimizer *source = *optimizer;
    TRY(create_optimizer(self, optimizer, error));
    for (size_t id = 0; id < gasurr_trial_count(source); id++) {
        const gasurr_trial *trial = gasurr_trial_at(source, id), *copy;
        TRY(gasurr_add(*optimizer, trial->x, &copy, error));
        TRY(gasurr_restore_proposer(*optimizer, id, trial->proposer, error));
        TRY(evaluate_trial(*optimizer, copy, error));
    }
    size_t state_size;
    const double *state = gasurr_memory(source, &state_size);
    return gasurr_restore_memory(*optimizer, state, state_size, error);
}

static gasurr_status check_resumption(const gasurr_problem *problem,
                                      const gasurr_strategy *strategy, gasurr_error *error) {
    EXPERIMENT(self);
    gasurr_optimizer *uninterrupted, *resumed;
    TRY(init_experiment(&self, problem, strategy, error));
    TRY(create_optimizer(&self, &uninterrupted, error));
    TRY(create_optimizer(&self, &resumed, error));
    TRY(run_evaluations(uninterrupted, EVALUATION_COUNT, 1, error));
    for (size_t i = 0; i < EVALUATION_COUNT / SEGMENT_LENGTH; i++) {
        TRY(resume_optimizer(&self, &resumed, error));
        TRY(run_evaluations(resumed, SEGMENT_LENGTH, 1, error));
    }
    return compare_points(uninterrupted, resumed, "after resuming", error);
}

static gasurr_status check_concurrency(const gasurr_problem *problem,
                                       const gasurr_strategy *strategy, gasurr_error *error) {
    EXPERIMENT(self);
    gasurr_optimizer *pair[2];
    gasurr_error errors[2] = {};
    TRY(init_experiment(&self, problem, strategy, error));
    TRY(create_optimizer(&self, &pair[0], error));
    TRY(create_optimizer(&self, &pair[1], error));
#pragma omp parallel for num_threads(2)
    for (size_t i = 0; i < 2; i++) {
        errors[i].status = run_evaluations(pair[i], EVALUATION_COUNT, BATCH_SIZE, &errors[i]);
    }
    TRY(error_copy(error, &errors[0]));
    TRY(error_copy(error, &errors[1]));
    return compare_points(pair[0], pair[1], "between two concurrent searches", error);
}

// Random points complete any request, so a strategy that proposes nothing would go unnoticed.
static gasurr_status check_contribution(const gasurr_problem *problem,
                                        const gasurr_strategy *strategy, gasurr_error *error) {
    EXPERIMENT(self);
    gasurr_optimizer *optimizer;
    TRY(init_experiment(&self, problem, strategy, error));
    TRY(create_optimizer(&self, &optimizer, error));
    bool is_random = strcmp(strategy_get_name(strategy), "random") == 0;
    for (size_t id = 0; id < EVALUATION_COUNT; id++) {
        TRY(run_evaluations(optimizer, 1, 1, error));
        const gasurr_trial *trial = gasurr_trial_at(optimizer, id); // nullptr once exhausted
        if (!trial ||
            (id >= INITIAL_SIZE && (is_random || strcmp(trial->proposer, "random") != 0))) {
            return GASURR_OK;
        }
    }
    return error_failed(error, "it proposed no new point in %zu evaluations", EVALUATION_COUNT);
}

const StrategyCheck STRATEGY_CHECKS[] = {
    {"new points", check_contribution},
    {"resumption", check_resumption},
    {"concurrent batches", check_concurrency},
};
