#include "study/compatibility.h"

#include "base/caller.h"
#include "evaluate/recovery.h"
#include "study/fingerprint.h"
#include "study/handle.h"

#include <string.h>

// A stored string: `keep` finds these trials by it.
static const char SUSPECT_REASON[] = "the objective was edited while this trial ran";

// What version 0.1.0 stored for any table with a worksheet name.
static const char UNHASHED_TABLE[] = "table (0000000000000000)";

static gasurr_status append_remedies(gasurr_error *error) {
    return error_invalid(
        error,
        "%s\nTo restart, use %s: the study's directory is renamed, and nothing is deleted.\n"
        "If the old trials are still valid, use %s once to resume with them.",
        error ? error->message : "", caller_get_option_name(CALLER_FRESH),
        caller_get_option_name(CALLER_KEEP));
}

gasurr_status compatibility_report_edit(const WatchedFile *file, gasurr_error *error) {
    error_set(error, GASURR_INVALID,
              "the objective has changed during the run: %.1500s was edited.", file->name);
    return append_remedies(error);
}

static gasurr_status raise_binding(TrialSequence *sequence, Binding binding, gasurr_error *error) {
    SCRATCH(scratch);
    SequenceFingerprints fingerprints = sequence_get_fingerprints(sequence);
    fingerprints.implementation =
        implementation_raise_binding(fingerprints.implementation, binding, &scratch);
    TRY(arena_check(&scratch, error));
    return sequence_set_fingerprints(sequence, fingerprints, error);
}

gasurr_status compatibility_store_outcome(TrialSequence *sequence, const Outcome *outcome,
                                          bool is_suspect, gasurr_error *error) {
    TRY(sequence_begin(sequence, error));
    size_t number = outcome->number;
    if (!gasurr_record_is_open(&sequence_get_records(sequence)[number - 1])) {
        return GASURR_OK;
    }
    TRY(sequence_set_duration(sequence, number, outcome->seconds, error));
    TRY(sequence_tell(sequence, number, outcome->outputs, outcome->texts, outcome->reason, error));
    bool is_done = outcome->kind == OUTCOME_DONE;
    TRY(is_done && outcome->binding ? raise_binding(sequence, outcome->binding, error) : GASURR_OK);
    if (is_suspect) {
        TRY(sequence_abandon_trial(sequence, number, is_done ? SUSPECT_REASON : nullptr, error));
    }
    return sequence_reload(sequence, error);
}

static bool is_suspect_record(const gasurr_record *record) {
    return record->state == GASURR_RECORD_ABANDONED && record->reason &&
           strcmp(record->reason, SUSPECT_REASON) == 0;
}

static gasurr_status restore_suspects(TrialSequence *sequence, gasurr_error *error) {
    for (size_t i = 0; i < sequence_get_counts(sequence).total; i++) {
        if (is_suspect_record(&sequence_get_records(sequence)[i])) {
            StoredTrial row = {.number = i + 1, .state = GASURR_RECORD_DONE};
            TRY(sequence_write_row(sequence, &row, error));
        }
    }
    return sequence_reload(sequence, error);
}

typedef struct {
    const char *subject;
    Difference difference;
    ImplementationChange implementation;
} Change;

static Difference compare_texts(const char *stored, const char *current) {
    if (stored && current && strcmp(stored, UNHASHED_TABLE) == 0 &&
        strstr(current, "; worksheet ")) {
        return (Difference){};
    }
    bool differs = stored && (!current || strcmp(stored, current) != 0);
    return differs ? (Difference){stored, current ? current : "none"} : (Difference){};
}

static Change find_change(const CompatibilityCheck *check, Arena *arena) {
    SequenceFingerprints stored = sequence_get_fingerprints(check->sequence);
    Change change = {
        "goal", compare_texts(arena_strdup(arena, stored.goal), check->goal),
        implementation_compare(stored.implementation, check->fingerprint->implementation, arena)};
    if (!change.difference.before) {
        change.subject = "objective";
        change.difference =
            compare_texts(arena_strdup(arena, stored.objective), check->fingerprint->definition);
    }
    change.difference = change.difference.before ? change.difference : change.implementation.any;
    return change;
}

// Stores the result that a killed runner left for an open trial, if the config still reads it the
// same way. Otherwise the trial stays open, and `*is_paid` says whether it may have a result.
static gasurr_status collect_trial(const CompatibilityCheck *check, size_t number, Change *change,
                                   bool *is_paid, gasurr_error *error) {
    TrialSequence *sequence = check->sequence;
    const gasurr_record *record = &sequence_get_records(sequence)[number - 1];
    SCRATCH(scratch);
    Outcome outcome;
    double end_time;
    TRY(recovery_read_outcome(sequence->config, check->directory, number, record, &scratch,
                              &outcome, &end_time, error));
    const ImplementationChange *implementation = &change->implementation;
    bool is_swapped = outcome.binding && implementation->output_order.before;
    if (is_swapped && !change->difference.before) {
        change->difference = implementation->output_order;
    }
    bool is_readable = !is_swapped && !implementation->has_new_sources;
    *is_paid = outcome.kind != OUTCOME_LOST && (outcome.kind != OUTCOME_FAILED || !is_readable);
    if (outcome.kind != OUTCOME_DONE || !is_readable || sequence_is_excluded(sequence, number)) {
        return GASURR_OK;
    }
    bool is_suspect = implementation->has_new_contents &&
                      fingerprint_was_edited_between(check->fingerprint, record->opened, end_time);
    return compatibility_store_outcome(sequence, &outcome, is_suspect, error);
}

// Counts the trials that have a result, or may yet get one, under the stored fingerprints.
static gasurr_status collect_trials(const CompatibilityCheck *check, Change *change,
                                    size_t *paid_count, gasurr_error *error) {
    for (size_t number = 1; number <= sequence_get_counts(check->sequence).total; number++) {
        const gasurr_record *record = &sequence_get_records(check->sequence)[number - 1];
        bool is_paid = record->state == GASURR_RECORD_DONE || is_suspect_record(record);
        if (check->directory && record->state == GASURR_RECORD_PENDING &&
            sequence_is_run_trial(check->sequence, number)) {
            TRY(collect_trial(check, number, change, &is_paid, error));
        }
        *paid_count += is_paid;
    }
    return GASURR_OK;
}

static bool is_not_abandoned(const TrialSequence *, const gasurr_record *record) {
    return record->state != GASURR_RECORD_ABANDONED;
}

static gasurr_status reject_change(const CompatibilityCheck *check, gasurr_error *error) {
    SCRATCH(scratch);
    Change change = find_change(check, &scratch);
    TRY(arena_check(&scratch, error));
    size_t paid_count = 0;
    if (change.difference.before || change.implementation.output_order.before) {
        TRY(collect_trials(check, &change, &paid_count, error));
    }
    if (!change.difference.before) {
        return GASURR_OK;
    }
    if (!paid_count) {
        // An objective that never succeeded has been fixed, and its failures no longer apply.
        return sequence_abandon_run_trials(check->sequence, is_not_abandoned, error);
    }
    TRY(sequence_commit(check->sequence, error));
    error_set(
        error, GASURR_INVALID,
        "the %s has changed since %zu trial%s in %s ran.\n  before: %.1500s\n  now:    %.1500s",
        change.subject, paid_count, paid_count == 1 ? "" : "s",
        check->directory ? check->directory : "memory", change.difference.before,
        change.difference.now);
    return append_remedies(error);
}

gasurr_status compatibility_check(const CompatibilityCheck *check, gasurr_error *error) {
    TrialSequence *sequence = check->sequence;
    TRY(sequence_begin(sequence, error));
    TRY(check->keep ? restore_suspects(sequence, error) : reject_change(check, error));
    SCRATCH(scratch);
    const char *stored = sequence_get_fingerprints(sequence).implementation;
    const char *current = check->fingerprint->implementation;
    SequenceFingerprints fingerprints = {
        check->goal, check->goal ? check->fingerprint->definition : nullptr,
        current ? implementation_merge(stored, current, &scratch) : stored};
    TRY(arena_check(&scratch, error));
    return sequence_set_fingerprints(sequence, fingerprints, error);
}

gasurr_status study_begin(gasurr_study *study, bool by_callback, gasurr_error *error) {
    TRY(fingerprint_refresh(&study->fingerprint, &study->config, by_callback, error));
    SCRATCH(scratch);
    CompatibilityCheck check = {.sequence = &study->sequence,
                                .fingerprint = &study->fingerprint,
                                .directory = study->directory,
                                .goal = fingerprint_format_goals(&study->config, &scratch),
                                .keep = study->keep};
    TRY(arena_check(&scratch, error));
    TRY(compatibility_check(&check, error));
    const char *variable = sequence_get_missing_variable(&study->sequence);
    if (variable && !study->keep) {
        return error_invalid(
            error,
            "the variable \"%s\" is new, so the stored results have no value for it.\n"
            "Add the value that it had in them to its entry, as before: VALUE.\n"
            "Or use %s to resume without those results; they stay stored.",
            variable, caller_get_option_name(CALLER_KEEP));
    }
    return GASURR_OK;
}
