// The one-call form: a loop over ask and tell.
#include "optimizer/handle.h"

#include <math.h>
#include <omp.h>
#include <string.h>

static gasurr_status spend_budget(gasurr_optimizer *optimizer, size_t budget,
                                  gasurr_fitness fitness, void *user, size_t output_count,
                                  double *outputs, gasurr_error *error) {
    for (size_t spent = 0; !budget || spent < budget; spent++) {
        const gasurr_trial *trial;
        TRY(gasurr_ask(optimizer, &trial, error));
        for (size_t i = 0; i < output_count; i++) {
            outputs[i] = NAN;
        }
        double start_time = omp_get_wtime();
        bool failed = fitness(trial->x, outputs, user) != 0;
        TRY(gasurr_set_duration(optimizer, trial->id, omp_get_wtime() - start_time, error));
        // A value outside its output's range is refused, which fails the trial.
        if (failed || gasurr_tell(optimizer, trial->id, outputs, nullptr) != GASURR_OK) {
            TRY(gasurr_tell(optimizer, trial->id, nullptr, error));
        }
    }
    return GASURR_OK;
}

gasurr_status gasurr_optimize(const gasurr_problem *problem, const gasurr_settings *settings,
                              gasurr_fitness fitness, void *user, double *x, double *outputs,
                              gasurr_error *error) {
    if (!settings || (settings->budget == 0 && settings->cost_budget == 0) || !fitness) {
        return error_invalid(
            error, "gasurr_optimize needs a fitness, and settings with a budget or a cost_budget");
    }
    gasurr_optimizer *optimizer;
    TRY(gasurr_create(problem, settings, &optimizer, error));
    gasurr_status status = spend_budget(optimizer, settings->budget, fitness, user,
                                        optimizer->outputs.value_count, outputs, error);
    status = status == GASURR_EXHAUSTED ? GASURR_OK : status;
    const gasurr_trial *best = gasurr_best(optimizer);
    if (best) {
        memcpy(x, best->x, problem->variable_count * sizeof *x);
        memcpy(outputs, best->outputs, optimizer->outputs.value_count * sizeof *outputs);
    } else if (status == GASURR_OK) {
        status = error_failed(error, "none of %zu evaluations gave a result within the limits",
                              gasurr_trial_count(optimizer));
    }
    gasurr_free(optimizer);
    return status;
}
