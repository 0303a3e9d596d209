#include "study/exclusion.h"

#include "history/range.h"
#include "optimizer/internal.h"
#include "space/roles.h"

#include <stdio.h>
#include <string.h>
#include <unistr.h>

size_t exclusion_count_unused(const TrialSequence *sequence) {
    size_t count = 0;
    for (size_t i = 0; i < sequence_get_counts(sequence).total; i++) {
        const gasurr_record *record = &sequence_get_records(sequence)[i];
        count += (record->state == GASURR_RECORD_DONE || record->state == GASURR_RECORD_FAILED) &&
                 (sequence_is_excluded(sequence, i + 1) ||
                  !optimizer_can_encode_point(sequence_get_optimizer(sequence), record->x));
    }
    return count;
}

// An error, with the reason, unless the done trial may become the best.
static gasurr_status check_eligible(const TrialSequence *sequence, size_t index,
                                    gasurr_error *error) {
    if (sequence_is_excluded(sequence, index + 1)) {
        return error_invalid(error, "it does not fit this config's labels, variables or outputs");
    }
    const Outputs *outputs = &sequence->config->outputs;
    const double *values = sequence_get_records(sequence)[index].outputs;
    for (size_t i = 0; i < outputs->count; i++) {
        if (output_is_required(&outputs->items[i])) {
            TRY(isnan(values[i])
                    ? error_invalid(error, "it has no value for %s", outputs->items[i].name)
                    : range_check_value(&outputs->items[i], values[i], error));
        }
    }
    return space_check_observation(&sequence->config->space,
                                   sequence_get_records(sequence)[index].x, error);
}

static bool improves_front(const TrialSequence *sequence, const ObjectiveVector *objectives) {
    const Outputs *outputs = &sequence->config->outputs;
    for (size_t g = 0; g < outputs->objective_count; g++) {
        if (!isfinite(objectives->values[g])) {
            return false;
        }
    }
    size_t count;
    const gasurr_trial *const *front = gasurr_front(sequence_get_optimizer(sequence), &count);
    for (size_t i = 0; i < count; i++) {
        ObjectiveVector member = outputs_compute_objectives(outputs, front[i]->outputs);
        if (pareto_weakly_dominates(&member, objectives)) {
            return false;
        }
    }
    return true;
}

typedef struct {
    ObjectiveVector objectives;
    size_t index;
} Candidate;

// Inserts into a sorted list of `count` candidates, whose capacity is one more than is listed.
static void insert_sorted(Candidate *list, size_t count, Candidate candidate) {
    for (; count > 0 &&
           pareto_compare_lexicographic(&candidate.objectives, &list[count - 1].objectives) < 0;
         count--) {
        list[count] = list[count - 1];
    }
    list[count] = candidate;
}

void exclusion_list_better(const TrialSequence *sequence, gasurr_exclusions *exclusions) {
    const Outputs *outputs = &sequence->config->outputs;
    const gasurr_record *records = sequence_get_records(sequence);
    Candidate best[GASURR_MAX_EXCLUSIONS + 1];
    *exclusions = (gasurr_exclusions){};
    for (size_t i = 0; outputs->objective_count && i < sequence_get_counts(sequence).total; i++) {
        Candidate candidate = {outputs_compute_objectives(outputs, records[i].outputs), i};
        if (records[i].state == GASURR_RECORD_DONE &&
            (!records[i].x || roles_is_target(&sequence->config->space, records[i].x)) &&
            outputs_are_feasible(outputs, records[i].outputs) &&
            check_eligible(sequence, i, nullptr) != GASURR_OK &&
            improves_front(sequence, &candidate.objectives)) {
            insert_sorted(best, exclusions->listed_count, candidate);
            exclusions->listed_count = min_size(++exclusions->count, GASURR_MAX_EXCLUSIONS);
        }
    }
    for (size_t i = 0; i < exclusions->listed_count; i++) {
        gasurr_exclusion *exclusion = &exclusions->listed[i];
        const gasurr_record *record = &records[best[i].index];
        gasurr_error reason = {};
        (void)check_eligible(sequence, best[i].index, &reason);
        memcpy(exclusion->trial, record->id, sizeof exclusion->trial);
        snprintf(exclusion->reason, sizeof exclusion->reason, "%.1000s", reason.message);
        // Truncation may have split a character, which would make the JSON invalid.
        uint8_t *text = (uint8_t *)exclusion->reason;
        const uint8_t *invalid = u8_check(text, strlen(exclusion->reason));
        if (invalid) {
            text[invalid - text] = '\0';
        }
        for (size_t g = 0; g < outputs->objective_count; g++) {
            exclusion->values[g] = record->outputs[outputs->objective_indices[g]];
        }
    }
}

gasurr_status exclusion_list_outliers(const TrialSequence *sequence,
                                      gasurr_suspected_outliers *suspected, gasurr_error *error) {
    gasurr_outliers outliers;
    TRY(gasurr_find_outliers(sequence_get_optimizer(sequence), &outliers, error));
    suspected->count = outliers.count;
    for (size_t i = 0; i < outliers.count; i++) {
        const gasurr_outlier *outlier = &outliers.items[i];
        gasurr_suspected_outlier *item = &suspected->items[i];
        *item = (gasurr_suspected_outlier){.output = outlier->output,
                                           .value = outlier->trial->outputs[outlier->output],
                                           .correction = outlier->correction};
        memcpy(item->trial, sequence_find_record(sequence, outlier->trial)->id, sizeof item->trial);
    }
    return GASURR_OK;
}
