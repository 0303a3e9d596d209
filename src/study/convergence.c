#include "study/convergence.h"

#include "history/history.h"
#include "space/roles.h"
#include "study/hypervolume_metric.h"

static TerminationReason check_criteria(const TrialSequence *sequence, double best_value,
                                        size_t at_last_improvement) {
    const Config *config = sequence->config;
    double margin = best_value - config->target;
    if (config->has_target && outputs_get_metric_sign(&config->outputs) * margin >= 0) {
        return TERMINATION_TARGET;
    }
    bool has_stagnated =
        sequence_count_evaluations(sequence) - at_last_improvement >= config->patience;
    return config->patience && at_last_improvement && has_stagnated ? TERMINATION_NO_IMPROVEMENT
                                                                    : TERMINATION_NONE;
}

// Replays the other results into an empty history. If memory runs out, no criterion is met.
static TerminationReason check_without_outliers(const TrialSequence *sequence,
                                                const gasurr_outliers *outliers) {
    SCRATCH(scratch);
    const Config *config = sequence->config;
    const gasurr_optimizer *optimizer = sequence_get_optimizer(sequence);
    History history;
    gasurr_status status =
        history_init(&history, &config->space, &config->outputs, &scratch, nullptr);
    size_t count_since_improvement = 0;
    for (size_t id = 0, next = 0; status == GASURR_OK && id < gasurr_trial_count(optimizer); id++) {
        const gasurr_trial *trial = gasurr_trial_at(optimizer, id);
        bool is_trusted = trial->state == GASURR_TRIAL_DONE;
        for (; next < outliers->count && outliers->items[next].trial == trial; next++) {
            is_trusted = false;
        }
        const Trial *copy;
        status = history_add_pending(&history, trial->x, &copy, nullptr);
        if (status == GASURR_OK && trial->state != GASURR_TRIAL_PENDING) {
            history_finish_trial(&history, id, is_trusted ? trial->outputs : nullptr);
            count_since_improvement += roles_is_target_task(&config->space, trial->x);
            count_since_improvement = copy->public_view.improved ? 0 : count_since_improvement;
        }
    }
    if (status != GASURR_OK || !history.best) {
        return TERMINATION_NONE;
    }
    return check_criteria(
        sequence,
        hypervolume_metric_score_front(history.front.count, history.front.trials, &config->outputs),
        sequence_count_evaluations(sequence) - count_since_improvement);
}

// Outliers are looked for only once a criterion appears to be met.
TerminationReason convergence_check(const TrialSequence *sequence) {
    TerminationReason reason = check_criteria(sequence, sequence_get_best_value(sequence),
                                              sequence_get_counts(sequence).at_last_improvement);
    gasurr_outliers outliers;
    bool has_outliers =
        reason != TERMINATION_NONE &&
        gasurr_find_outliers(sequence_get_optimizer(sequence), &outliers, nullptr) == GASURR_OK &&
        outliers.count > 0;
    return has_outliers ? check_without_outliers(sequence, &outliers) : reason;
}
