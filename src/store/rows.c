// Reads and writes the rows of the store's tables. Binding to a static value cannot fail, so it is
// not checked.
#include "base/number.h"
#include "store/database.h"
#include "system/clock.h"

#include <string.h>

static const char *const STATE_NAMES[] = {
    [GASURR_RECORD_PENDING] = "pending",     [GASURR_RECORD_DONE] = "done",
    [GASURR_RECORD_FAILED] = "failed",       [GASURR_RECORD_LOST] = "lost",
    [GASURR_RECORD_ABANDONED] = "abandoned",
};

const char *gasurr_record_state_name(gasurr_record_state state) {
    return STATE_NAMES[state];
}

static void bind_text(sqlite3_stmt *statement, int index, const char *text) {
    sqlite3_bind_text(statement, index, text, -1, SQLITE_STATIC);
}

// A store of an older format lacks the last columns of `SELECT *`, which then read as NULL.
static const char *get_column_text(sqlite3_stmt *query, int index) {
    return index < sqlite3_column_count(query) ? (const char *)sqlite3_column_text(query, index)
                                               : nullptr;
}

static gasurr_status find_by_key(Store *store, const char *sql, const char *key,
                                 sqlite3_stmt **query, bool *found, gasurr_error *error) {
    TRY(store_prepare(store, sql, query, error));
    bind_text(*query, 1, key);
    return store_step(store, *query, found, error);
}

gasurr_status store_get_sequence(Store *store, StoredSequence *sequence, Arena *arena,
                                 gasurr_error *error) {
    STATEMENT *query = nullptr;
    bool found;
    TRY(find_by_key(store, "SELECT * FROM series WHERE key = ?", sequence->key, &query, &found,
                    error));
    if (found) {
        sequence->id = sqlite3_column_int64(query, 0);
        sequence->revision = sqlite3_column_int64(query, 2);
        sequence->tag = arena_strdup(arena, get_column_text(query, 3));
        sequence->seed = sqlite3_column_int64(query, 4);
        sequence->goal = arena_strdup(arena, get_column_text(query, 5));
        sequence->objective = arena_strdup(arena, get_column_text(query, 6));
        sequence->stopped = arena_strdup(arena, get_column_text(query, 7));
        sequence->state_key = arena_strdup(arena, get_column_text(query, 8));
        const void *state = sqlite3_column_blob(query, 9);
        sequence->state_size = sqlite3_column_bytes(query, 9) / sizeof(double);
        sequence->state = arena_copy(arena, state, sequence->state_size, sizeof(double));
        sequence->implementation = arena_strdup(arena, get_column_text(query, 10));
    }
    return arena_check(arena, error);
}

gasurr_status store_get_revision(Store *store, const char *key, int64_t *revision,
                                 gasurr_error *error) {
    STATEMENT *query = nullptr;
    bool found;
    TRY(find_by_key(store, "SELECT revision FROM series WHERE key = ?", key, &query, &found,
                    error));
    *revision = found ? sqlite3_column_int64(query, 0) : 0;
    return GASURR_OK;
}

gasurr_status store_get_total_revision(Store *store, int64_t *revision, gasurr_error *error) {
    STATEMENT *query = nullptr;
    TRY(store_prepare(store, "SELECT total(revision) + (SELECT count(*) FROM curves) FROM series",
                      &query, error));
    TRY(store_step(store, query, nullptr, error));
    *revision = sqlite3_column_int64(query, 0);
    return GASURR_OK;
}

gasurr_status store_put_sequence(Store *store, StoredSequence *sequence, gasurr_error *error) {
    STATEMENT *statement = nullptr;
    TRY(store_prepare(store,
                      sequence->id
                          ? "UPDATE series SET revision = ?2, tag = ?3, seed = ?4, goal = "
                            "?5, objective = ?6, stopped = ?7, memory_key = ?8, memory = ?9, "
                            "implementation = ?10 WHERE key = ?1"
                          : "INSERT INTO series VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                      &statement, error));
    bind_text(statement, 1, sequence->key);
    sqlite3_bind_int64(statement, 2, ++sequence->revision);
    bind_text(statement, 3, sequence->tag);
    sqlite3_bind_int64(statement, 4, (int64_t)sequence->seed);
    bind_text(statement, 5, sequence->goal);
    bind_text(statement, 6, sequence->objective);
    bind_text(statement, 7, sequence->stopped);
    bind_text(statement, 8, sequence->state_key);
    sqlite3_bind_blob64(statement, 9, sequence->state, sequence->state_size * sizeof(double),
                        SQLITE_STATIC);
    bind_text(statement, 10, sequence->implementation);
    TRY(store_step(store, statement, nullptr, error));
    sequence->id = sequence->id ? sequence->id : sqlite3_last_insert_rowid(store->database);
    return GASURR_OK;
}

static gasurr_status parse_state(const Store *store, const char *name, gasurr_record_state *state,
                                 gasurr_error *error) {
    for (size_t i = 0; name && i < COUNT_OF(STATE_NAMES); i++) {
        if (strcmp(name, STATE_NAMES[i]) == 0) {
            *state = (gasurr_record_state)i;
            return GASURR_OK;
        }
    }
    return store_report_corruption(store, "a trial has an unknown state", error);
}

// The query gives the sequence's tag, the five columns that a correction changes, and `trials.*`.
static StoredTrial read_trial(sqlite3_stmt *query) {
    enum { NUMBER = 7, ORIGIN, OPENED = 14, TAG = 16, PROPOSER, PERCENT_COLUMNS, GENERATION };
    const char *tag = get_column_text(query, TAG);
    return (StoredTrial){.number = sqlite3_column_int64(query, NUMBER),
                         .tag = tag ? tag : get_column_text(query, 0),
                         .origin = get_column_text(query, ORIGIN),
                         .proposer = get_column_text(query, PROPOSER),
                         .x = get_column_text(query, 2),
                         .outputs = get_column_text(query, 3),
                         .reason = get_column_text(query, 4),
                         .note = get_column_text(query, 5),
                         .percent_columns = get_column_text(query, PERCENT_COLUMNS),
                         .opened = sqlite3_column_double(query, OPENED),
                         .duration = sqlite3_column_double(query, GENERATION + 3),
                         .prediction = {sqlite3_column_double(query, GENERATION),
                                        sqlite3_column_double(query, GENERATION + 1),
                                        sqlite3_column_double(query, GENERATION + 2)}};
}

static gasurr_status visit_rows(Store *store, int64_t sequence, bool corrections,
                                TrialVisitor visit, void *user, gasurr_error *error) {
    STATEMENT *query = nullptr;
    TRY(store_prepare(
        store,
        corrections
            ? "SELECT s.tag, c.state, c.x, c.outputs, c.reason, c.note, t.* FROM corrections c "
              "JOIN trials t USING (series, number) JOIN series s ON s.id = t.series "
              "WHERE s.id = ? ORDER BY c.rowid"
            : "SELECT s.tag, state, x, outputs, reason, note, t.* FROM trials t "
              "JOIN series s ON s.id = t.series WHERE t.series = ? ORDER BY number",
        &query, error));
    sqlite3_bind_int64(query, 1, sequence);
    for (size_t number = 1;; number++) {
        bool found;
        TRY(store_step(store, query, &found, error));
        if (!found) {
            return GASURR_OK;
        }
        StoredTrial trial = read_trial(query);
        if ((!corrections && trial.number != number) || !trial.tag || !trial.origin || !trial.x) {
            return store_report_corruption(store, "a trial is missing", error);
        }
        TRY(parse_state(store, get_column_text(query, 1), &trial.state, error));
        TRY(visit(&trial, user, error));
    }
}

gasurr_status store_visit_trials(Store *store, int64_t sequence, TrialVisitor visit, void *user,
                                 gasurr_error *error) {
    return visit_rows(store, sequence, false, visit, user, error);
}

typedef struct {
    StoredTrials *trials;
    size_t capacity;
    Arena *arena;
} RowCopier;

static gasurr_status copy_trial(const StoredTrial *trial, void *user, gasurr_error *error) {
    RowCopier *copier = user;
    StoredTrials *trials = copier->trials;
    if (RESERVE(copier->arena, trials->items, copier->capacity, trials->count + 1)) {
        StoredTrial *copy = &trials->items[trials->count++];
        *copy = *trial;
        const char **texts[] = {&copy->tag,  &copy->origin,         &copy->proposer,
                                &copy->x,    &copy->outputs,        &copy->reason,
                                &copy->note, &copy->percent_columns};
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            *texts[i] = arena_strdup(copier->arena, *texts[i]);
        }
    }
    return arena_check(copier->arena, error);
}

gasurr_status store_copy_trials(Store *store, int64_t sequence, StoredTrials *trials, Arena *arena,
                                gasurr_error *error) {
    *trials = (StoredTrials){};
    return visit_rows(store, sequence, false, copy_trial, &(RowCopier){trials, 0, arena}, error);
}

gasurr_status store_copy_corrections(Store *store, int64_t sequence, StoredTrials *trials,
                                     Arena *arena, gasurr_error *error) {
    *trials = (StoredTrials){};
    return visit_rows(store, sequence, true, copy_trial, &(RowCopier){trials, 0, arena}, error);
}

// A statement that leaves out some of the parameters ignores them.
static gasurr_status write_trial(Store *store, const char *sql, int64_t sequence,
                                 const StoredTrial *trial, gasurr_error *error) {
    STATEMENT *statement = nullptr;
    TRY(store_prepare(store, sql, &statement, error));
    sqlite3_bind_int64(statement, 1, sequence);
    sqlite3_bind_int64(statement, 2, (int64_t)trial->number);
    bind_text(statement, 3, trial->origin);
    bind_text(statement, 4, gasurr_record_state_name(trial->state));
    bind_text(statement, 5, trial->x);
    bind_text(statement, 6, trial->outputs);
    bind_text(statement, 7, trial->reason);
    bind_text(statement, 8, trial->note);
    sqlite3_bind_double(statement, 9, clock_get_unix_time());
    bind_text(statement, 10, trial->tag);
    bind_text(statement, 11, trial->proposer);
    bind_text(statement, 12, trial->percent_columns);
    if (trial->prediction.generation_id != 0) {
        sqlite3_bind_double(statement, 13, trial->prediction.generation_id);
        sqlite3_bind_double(statement, 14, trial->prediction.value);
        sqlite3_bind_double(statement, 15, trial->prediction.control_fraction);
    }
    if (trial->duration > 0) {
        sqlite3_bind_double(statement, 16, trial->duration);
    }
    return store_step(store, statement, nullptr, error);
}

gasurr_status store_add_trial(Store *store, int64_t sequence, const StoredTrial *trial,
                              gasurr_error *error) {
    return write_trial(
        store,
        "INSERT INTO trials VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?9, ?10, ?11, ?12, "
        "?13, ?14, ?15, ?16)",
        sequence, trial, error);
}

gasurr_status store_set_trial(Store *store, int64_t sequence, const StoredTrial *trial,
                              gasurr_error *error) {
    return write_trial(
        store,
        "UPDATE trials SET state = ?4, x = coalesce(?5, x), outputs = coalesce(?6, outputs), "
        "reason = ?7, note = coalesce(?8, note), changed = ?9, "
        "percent_columns = coalesce(?12, percent_columns), duration = coalesce(?16, duration) "
        "WHERE series = ?1 AND number = ?2",
        sequence, trial, error);
}

gasurr_status store_push_point(Store *store, int64_t sequence, const StoredTrial *point,
                               gasurr_error *error) {
    return write_trial(store, "INSERT INTO queued_points VALUES (?1, ?5, ?11)", sequence, point,
                       error);
}

gasurr_status store_pop_point(Store *store, int64_t sequence, StoredTrial *point, Arena *arena,
                              gasurr_error *error) {
    STATEMENT *query = nullptr;
    TRY(store_prepare(
        store,
        "DELETE FROM queued_points WHERE rowid = (SELECT min(rowid) FROM queued_points "
        "WHERE series = ?) RETURNING x, proposer",
        &query, error));
    sqlite3_bind_int64(query, 1, sequence);
    bool found;
    TRY(store_step(store, query, &found, error));
    point->x = found ? arena_strdup(arena, get_column_text(query, 0)) : nullptr;
    point->proposer = found ? arena_strdup(arena, get_column_text(query, 1)) : nullptr;
    return arena_check(arena, error);
}

gasurr_status store_clear_points(Store *store, int64_t sequence, gasurr_error *error) {
    return write_trial(store, "DELETE FROM queued_points WHERE series = ?1", sequence,
                       &(StoredTrial){}, error);
}

gasurr_status store_copy_curve(Store *store, const char *key, double **curve, size_t *count,
                               Arena *arena, gasurr_error *error) {
    STATEMENT *query = nullptr;
    bool found;
    TRY(find_by_key(store, "SELECT curve FROM curves WHERE key = ?", key, &query, &found, error));
    const void *stored = found ? sqlite3_column_blob(query, 0) : nullptr;
    *count = stored ? (size_t)sqlite3_column_bytes(query, 0) / sizeof **curve : 0;
    *curve = stored ? arena_copy(arena, stored, *count, sizeof **curve) : nullptr;
    return arena_check(arena, error);
}

gasurr_status store_get_curve(Store *store, const char *key, double *curve, size_t count,
                              bool *found, gasurr_error *error) {
    SCRATCH(scratch);
    double *stored;
    size_t stored_count;
    TRY(store_copy_curve(store, key, &stored, &stored_count, &scratch, error));
    *found = stored && stored_count == count;
    if (*found) {
        memcpy(curve, stored, count * sizeof *curve);
    }
    return GASURR_OK;
}

gasurr_status store_put_curve(Store *store, const char *key, const double *curve, size_t count,
                              gasurr_error *error) {
    STATEMENT *statement = nullptr;
    TRY(store_prepare(store, "INSERT OR REPLACE INTO curves VALUES (?, ?)", &statement, error));
    bind_text(statement, 1, key);
    sqlite3_bind_blob64(statement, 2, curve, count * sizeof *curve, SQLITE_STATIC);
    return store_step(store, statement, nullptr, error);
}
