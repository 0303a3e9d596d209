#include "optimizer/noise_probe.h"

#include <string.h>

// A smaller budget cannot spare an evaluation.
constexpr size_t MIN_BUDGET = 20;

// The probe's distance on the unit scale is the least of 1e-7, 1e-6, ... 0.01 that gives a new
// point.
constexpr int MIN_OFFSET_EXPONENT = -7;
constexpr int MAX_OFFSET_EXPONENT = -2;

// A result this close to the best one serves as the probe.
constexpr double CLOSE_DISTANCE = 1e-5;

static bool has_close_neighbor(const History *history) {
    for (size_t id = 0; id < history->trial_count; id++) {
        const Trial *trial = history->trials[id];
        if (trial != history->best && trial->public_view.state == GASURR_TRIAL_DONE &&
            encoding_compute_distance2(&history->encoding, trial->features,
                                       history->best->features) < square(CLOSE_DISTANCE)) {
            return true;
        }
    }
    return false;
}

static bool find_neighbor(const History *history, const Space *space, double *x) {
    const double *best = history->best->public_view.x;
    for (int exponent = MIN_OFFSET_EXPONENT; exponent <= MAX_OFFSET_EXPONENT; exponent++) {
        for (size_t i = 0; i < 2 * space->variable_count; i++) {
            const Variable *variable = &space->variables[i / 2];
            double value = best[i / 2], offset = (i % 2 ? -1 : 1) * pow(10, exponent);
            if (variable->labels || variable->level_count == 1 || isnan(value)) {
                continue;
            }
            memcpy(x, best, space->variable_count * sizeof *x);
            x[i / 2] = variable_from_unit(variable, variable_to_unit(variable, value) + offset);
            bool is_near = x[i / 2] != value && space_repair(space, x);
            for (size_t v = 0; is_near && v < space->variable_count; v++) {
                is_near = isnan(best[v])
                              ? isnan(x[v])
                              : x[v] == best[v] ||
                                    (!space->variables[v].labels &&
                                     fabs(variable_to_unit(&space->variables[v], x[v]) -
                                          variable_to_unit(&space->variables[v], best[v])) <
                                         3 * fabs(offset));
            }
            if (is_near && space_is_valid_point(space, x) &&
                point_set_find(&history->points, x) == SIZE_MAX) {
                return true;
            }
        }
    }
    return false;
}

gasurr_status noise_probe_select_point(gasurr_optimizer *optimizer, const Space *space,
                                       const double **x, gasurr_error *error) {
    const gasurr_settings *settings = &optimizer->settings;
    const History *history = &optimizer->history;
    *x = nullptr;
    if (!optimizer->strategy.type->probes_noise || settings->source != GASURR_SOURCE_PROGRAM ||
        settings->noise != GASURR_NOISE_AUTO || settings->replicates > 1 ||
        settings->budget < MIN_BUDGET ||
        history->trial_count - history->other_task_count + 1 != settings->budget ||
        !history->best || has_close_neighbor(history)) {
        return GASURR_OK;
    }
    double *neighbor = NEW(&optimizer->arena, double, space->variable_count);
    TRY(arena_check(&optimizer->arena, error));
    *x = find_neighbor(history, space, neighbor) ? neighbor : nullptr;
    return GASURR_OK;
}
