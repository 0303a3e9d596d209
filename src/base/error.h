// The one way to report an error: return a status, and describe it in the caller's gasurr_error.
#pragma once

#include <gasurr/status.h>

#include <stddef.h>

// Returns from the calling function unless `call` gives GASURR_OK.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        gasurr_status try_status = (call);                                                         \
        if (try_status != GASURR_OK) {                                                             \
            return try_status;                                                                     \
        }                                                                                          \
    } while (false)

// Each takes the error, which may be nullptr, then a printf format, and yields its status.
// They are macros so that the analyser sees that the status is never GASURR_OK.
#define error_invalid(error, ...) (error_set(error, GASURR_INVALID, __VA_ARGS__), GASURR_INVALID)
#define error_failed(error, ...) (error_set(error, GASURR_FAILED, __VA_ARGS__), GASURR_FAILED)
#define error_no_memory(error)                                                                     \
    (error_set(error, GASURR_NO_MEMORY, "out of memory"), GASURR_NO_MEMORY)

// The arguments may include the present message, to prefix it with a location.
[[gnu::format(printf, 3, 4)]] void error_set(gasurr_error *error, gasurr_status status,
                                             const char *format, ...);

// Copies a saved error, and returns its status, which may be GASURR_OK.
gasurr_status error_copy(gasurr_error *error, const gasurr_error *source);

// GASURR_INVALID for a `word` that is none of `choices`. The message suggests the nearest one, and
// lists them if they are few: unknown surrogate "gpp"; did you mean "gp"? Expected one of: ...
[[nodiscard]] gasurr_status error_unknown(gasurr_error *error, const char *kind, const char *word,
                                          const char *const *choices, size_t count);

// The Levenshtein distance, ignoring letter case.
size_t compute_edit_distance(const char *a, const char *b);
