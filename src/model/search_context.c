#include "model/search_context.h"

#include "model/outliers.h"

bool search_is_outlier(const SearchContext *search, const Trial *trial, size_t output) {
    for (size_t i = 0; i < search->outliers.count; i++) {
        const gasurr_outlier *outlier = &search->outliers.items[i];
        if (outlier->trial == &trial->public_view &&
            (outlier->output == output || output == ANY_OUTPUT)) {
            return true;
        }
    }
    return false;
}

Trials search_omit_outliers(const SearchContext *search, Trials trials) {
    if (search->outliers.count == 0) {
        return trials;
    }
    Trials kept = {0, NEW(search->arena, const Trial *, trials.count)};
    for (size_t i = 0; kept.items && trials.items && i < trials.count; i++) {
        if (!search_is_outlier(search, trials.items[i], ANY_OUTPUT)) {
            kept.items[kept.count++] = trials.items[i];
        }
    }
    return kept;
}

// The best compromise among `trials`, which must be in the order of their ids.
static gasurr_status select_best(SearchContext *search, Trials trials, gasurr_error *error) {
    ObjectiveVector *front = NEW(search->arena, ObjectiveVector, trials.count);
    TRY(arena_check(search->arena, error));
    size_t count = 0;
    for (size_t i = 0; i < trials.count; i++) {
        front[count] = trials.items[i]->objectives;
        count += trial_is_eligible(trials.items[i]);
    }
    search->best = nullptr;
    count = pareto_filter_nondominated(count, front);
    const ObjectiveVector *best = count ? &front[pareto_find_compromise(count, front)] : nullptr;
    for (size_t i = 0; best && !search->best; i++) {
        const Trial *trial = trials.items[i];
        bool is_best =
            trial_is_eligible(trial) && pareto_weakly_dominates(&trial->objectives, best);
        search->best = is_best ? trial : nullptr;
    }
    return GASURR_OK;
}

gasurr_status search_context_init(SearchContext *search, gasurr_error *error) {
    const History *history = search->history;
    search->random = random_create_stream(search->settings->seed, history->trial_count);
    search->best = history->best;
    TRY(outliers_find(history, &search->outliers, error));
    EliteArchive archive = history->archive;
    if (search->outliers.count > 0) {
        archive.trials = search_omit_outliers(search, archive.trials);
        Trials done = history_select_trials(history, GASURR_TRIAL_DONE, search->arena);
        TRY(select_best(search, search_omit_outliers(search, done), error));
    }
    return elite_archive_rank_trials(&archive, &search->ranked, search->arena, error);
}
