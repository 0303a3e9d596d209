#include "analysis/rare_levels.h"

// A variable with more levels is treated as continuous, unless they are labels.
constexpr size_t MAX_NUMERIC_LEVELS = 8;

// A level is rare with fewer than a third of the mean result count per level, and at most two.
gasurr_status rare_levels_list(const History *history, gasurr_forecast *forecast,
                               gasurr_error *error) {
    SCRATCH(scratch);
    const Space *space = history->space;
    size_t **counts = NEW(&scratch, size_t *, space->variable_count);
    for (size_t v = 0; counts && v < space->variable_count; v++) {
        const Variable *variable = &space->domains[v];
        bool has_levels = variable->labels || variable->level_count <= MAX_NUMERIC_LEVELS;
        counts[v] = has_levels && variable->level_count > 1 && !variable->item_count
                        ? NEW(&scratch, size_t, variable->level_count)
                        : nullptr;
        for (size_t id = 0; counts[v] && id < history->trial_count; id++) {
            const gasurr_trial *trial = &history->trials[id]->public_view;
            if (trial->state != GASURR_TRIAL_PENDING && !isnan(trial->x[v])) {
                counts[v][variable_find_level(variable, trial->x[v])]++;
            }
        }
    }
    TRY(arena_check(&scratch, error));
    for (size_t count = 0; count <= 2; count++) {
        for (size_t v = 0; v < space->variable_count; v++) {
            const Variable *variable = &space->variables[v];
            for (size_t level = 0; counts[v] && level < variable->level_count; level++) {
                bool is_rare = counts[v][level] == count &&
                               3 * count * variable->level_count < history->done_count;
                if (is_rare && forecast->rare_level_count++ < GASURR_MAX_RARE_LEVELS) {
                    forecast->rare_levels[forecast->rare_level_count - 1] =
                        (gasurr_rare_level){v, variable_get_level_value(variable, level), count};
                }
            }
        }
    }
    return GASURR_OK;
}
