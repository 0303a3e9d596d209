// Keeps new results from being mixed with stored ones that measure something else.
#pragma once

#include "evaluate/fingerprint.h"
#include "study/sequence.h"

typedef struct {
    TrialSequence *sequence;
    const ObjectiveFingerprint *fingerprint;
    const char *directory; // of the sequence's trials; may be nullptr
    const char *goal;      // nullptr if the sequence's key covers the goal and the definition
    bool keep;             // the caller declares that the stored results still hold
} CompatibilityCheck;

// Begins a transaction and stores the current fingerprints, unless they differ from those of stored
// results. In that case it first commits the results that a killed runner has left.
[[nodiscard]] gasurr_status compatibility_check(const CompatibilityCheck *check,
                                                gasurr_error *error);

// Stores the outcome of a trial, unless it is no longer open. If `is_suspect`, the objective was
// edited while it ran, and it stays out of the search until a check with `keep`.
[[nodiscard]] gasurr_status compatibility_store_outcome(TrialSequence *sequence,
                                                        const Outcome *outcome, bool is_suspect,
                                                        gasurr_error *error);

// GASURR_INVALID for a file that was edited during a run.
[[nodiscard]] gasurr_status compatibility_report_edit(const WatchedFile *file, gasurr_error *error);
