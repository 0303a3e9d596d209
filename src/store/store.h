// The study's SQLite file. It holds sequences and their trials as text, independent of any config.
#pragma once

#include "base/arena.h"
#include "history/trial_prediction.h"

#include <gasurr/study.h>

typedef struct Store Store;

// Opens the file, which is created if `create` is set; a path of nullptr gives a store in memory.
// A file of a newer format or of another program is rejected unmodified.
[[nodiscard]] gasurr_status store_open(const char *path, bool create, Store **store,
                                       gasurr_error *error);

// Rolls back an open transaction. Accepts nullptr.
void store_close(Store *store);

// A write transaction waits for the write lock. Its changes are durable when commit returns.
// It also migrates a store of an older format, which reads never change.
[[nodiscard]] gasurr_status store_begin(Store *store, bool write, gasurr_error *error);
[[nodiscard]] gasurr_status store_commit(Store *store, gasurr_error *error);
void store_rollback(Store *store);

// GASURR_INVALID for a store whose contents are inconsistent.
[[nodiscard]] gasurr_status store_report_corruption(const Store *store, const char *cause,
                                                    gasurr_error *error);

// One sequence of trials: the study's own, or a run of a comparison. Its table is `series`.
typedef struct {
    const char *key;
    int64_t id, revision; // both 0 until it is stored
    const char *tag;
    uint64_t seed;
    const char *goal, *objective, *implementation, *stopped, *state_key; // each may be nullptr
    const double *state;
    size_t state_size;
} StoredSequence;

// Fills in the sequence with the given key, if it is stored.
[[nodiscard]] gasurr_status store_get_sequence(Store *store, StoredSequence *sequence, Arena *arena,
                                               gasurr_error *error);

// The stored revision of the sequence with this key, or 0.
[[nodiscard]] gasurr_status store_get_revision(Store *store, const char *key, int64_t *revision,
                                               gasurr_error *error);

// A number that every commit to any sequence or curve increases.
[[nodiscard]] gasurr_status store_get_total_revision(Store *store, int64_t *revision,
                                                     gasurr_error *error);

// Adds or replaces a sequence, and sets its id and next revision.
[[nodiscard]] gasurr_status store_put_sequence(Store *store, StoredSequence *sequence,
                                               gasurr_error *error);

typedef struct {
    size_t number;
    const char *tag;
    const char *origin, *proposer; // the proposer may be nullptr
    gasurr_record_state state;
    const char *x, *outputs; // JSON objects; outputs may be nullptr
    const char *reason, *note;
    const char *percent_columns; // a JSON array of the names that were imported with %, or nullptr
    double opened;               // seconds since 1970; the store sets it
    double duration;             // in seconds; 0 if it is unknown, which keeps the stored one
    TrialPrediction prediction;  // only stored when the trial is added
} StoredTrial;

typedef struct {
    size_t count;
    StoredTrial *items;
} StoredTrials;

// The trial's strings are valid until the visitor returns.
typedef gasurr_status (*TrialVisitor)(const StoredTrial *trial, void *user, gasurr_error *error);

// Visits a sequence's trials in order.
[[nodiscard]] gasurr_status store_visit_trials(Store *store, int64_t sequence, TrialVisitor visit,
                                               void *user, gasurr_error *error);

// Copies the trials, or their versions before each correction.
[[nodiscard]] gasurr_status store_copy_trials(Store *store, int64_t sequence, StoredTrials *trials,
                                              Arena *arena, gasurr_error *error);
[[nodiscard]] gasurr_status store_copy_corrections(Store *store, int64_t sequence,
                                                   StoredTrials *trials, Arena *arena,
                                                   gasurr_error *error);

// Adds a trial, or changes it. In a change, an `x`, `outputs`, `note` or `percent_columns` of
// nullptr keeps the stored one, and the tag, origin and proposer are ignored.
[[nodiscard]] gasurr_status store_add_trial(Store *store, int64_t sequence,
                                            const StoredTrial *trial, gasurr_error *error);
[[nodiscard]] gasurr_status store_set_trial(Store *store, int64_t sequence,
                                            const StoredTrial *trial, gasurr_error *error);

// A sequence's FIFO queue of proposed points that are not yet trials. Only `x` and `proposer` are
// used; popping an empty queue gives an `x` of nullptr.
[[nodiscard]] gasurr_status store_push_point(Store *store, int64_t sequence,
                                             const StoredTrial *point, gasurr_error *error);
[[nodiscard]] gasurr_status store_pop_point(Store *store, int64_t sequence, StoredTrial *point,
                                            Arena *arena, gasurr_error *error);
[[nodiscard]] gasurr_status store_clear_points(Store *store, int64_t sequence, gasurr_error *error);

// A best-so-far curve of `count` values. Each call is a transaction of its own.
[[nodiscard]] gasurr_status store_get_curve(Store *store, const char *key, double *curve,
                                            size_t count, bool *found, gasurr_error *error);
[[nodiscard]] gasurr_status store_put_curve(Store *store, const char *key, const double *curve,
                                            size_t count, gasurr_error *error);

// The same for an unknown length, which is 0 if the key is not stored.
[[nodiscard]] gasurr_status store_copy_curve(Store *store, const char *key, double **curve,
                                             size_t *count, Arena *arena, gasurr_error *error);
