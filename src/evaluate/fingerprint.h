// Identifies what an objective measures, so that results of different objectives are never mixed.
#pragma once

#include "evaluate/implementation.h"

// Threads may share one.
typedef struct {
    Arena arena;
    const char *definition;     // nullptr if the config has no objective
    const char *implementation; // JSON; nullptr if there is nothing to evaluate with
    WatchedFile *files;
    size_t file_count, file_capacity;
    bool is_callback;
} ObjectiveFingerprint;

// The objective's kind, arguments, output sources and noise, and the contents of its templates,
// files or table. Timeouts, retries, the executor and the config's location are excluded.
// nullptr if memory ran out.
[[nodiscard]] char *objective_format_definition(const Config *config, Arena *arena);

// Computes the fingerprint of the config's objective or of a callback in its place, unless it is up
// to date. Initialise it as {}, and free its arena.
[[nodiscard]] gasurr_status fingerprint_refresh(ObjectiveFingerprint *fingerprint,
                                                const Config *config, bool is_callback,
                                                gasurr_error *error);

// A file that has been edited since, or nullptr. Those that trials read come first.
const WatchedFile *fingerprint_find_edited_file(const ObjectiveFingerprint *fingerprint);

// Whether a file that trials read was last written between two Unix times.
bool fingerprint_was_edited_between(const ObjectiveFingerprint *fingerprint, double start_time,
                                    double end_time);
