// The part of an objective's fingerprint that its definition does not cover, as a JSON object:
//
//   contents   a hash of each script, program, plugin and other watched file
//   outputs    the index of each output that a positional response would set
//   inputs     the index of each variable and label, for a function that receives indices
//   sources    where a command's outputs are read from
//   binding    the greatest Binding of any result, which decides whether the indices matter
//
// Only entries that both sides have are compared, so a store without some is not a change.
#pragma once

#include "evaluate/evaluator.h"

typedef struct {
    const char *name; // as in the config, so independent of the project's location
    const char *path;
    uint64_t hash;
    _Atomic uint64_t stat_hash; // of the metadata when `hash` was last verified
    bool is_read_by_trials;     // else it is loaded once, before the first trial
} WatchedFile;

// Each marks the arena if memory runs out. `stored` may be nullptr.
[[nodiscard]] char *implementation_format(const Config *config, bool is_callback,
                                          const WatchedFile *files, size_t file_count,
                                          const char *sources, Arena *arena);

// `current`, with the binding of `stored` and the hashes of files that are now missing.
[[nodiscard]] char *implementation_merge(const char *stored, const char *current, Arena *arena);

// `stored` with a binding of at least `binding`.
[[nodiscard]] char *implementation_raise_binding(const char *stored, Binding binding, Arena *arena);

typedef struct {
    const char *before, *now; // both nullptr if there is no difference
} Difference;

typedef struct {
    Difference any;          // that matters under the stored binding
    Difference output_order; // whatever the binding
    bool has_new_contents, has_new_sources;
} ImplementationChange;

ImplementationChange implementation_compare(const char *stored, const char *current, Arena *arena);
