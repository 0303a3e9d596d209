#include "model/cost_model.h"

#include "history/view.h"
#include "model/training_subset.h"

gasurr_status cost_model_fit(OutputModel *model, const SearchContext *search, Trials trials,
                             gasurr_error *error) {
    if (!search->costs || !costs_are_defined(search->costs) || costs_are_exact(search->costs)) {
        return GASURR_OK;
    }
    Trials known = {0, NEW(search->arena, const Trial *, trials.count)};
    double *targets = NEW(search->arena, double, trials.count);
    TRY(arena_check(search->arena, error));
    for (size_t i = 0; i < trials.count; i++) {
        const gasurr_trial *trial =
            history_get_original(search->history, &trials.items[i]->public_view);
        if (trial->cost > 0) {
            targets[known.count] = log(trial->cost / costs_predict(search->costs, trial->x));
            known.items[known.count++] = trials.items[i];
        }
    }
    FitOptions options = {
        .encoding = &search->history->encoding,
        .data = {known.count, training_subset_copy_rows(search, known), .y = targets},
        .fast_fit = true,
        .state = state_get_child(search->state, "cost_model", 0)};
    TRY(arena_check(search->arena, error));
    return known.count ? output_model_fit(model, &GP_TYPE, options, error) : GASURR_OK;
}
