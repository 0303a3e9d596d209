#include "base/error.h"

#include "base/number.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

constexpr size_t MAX_COMPARED_BYTES = 128;
constexpr size_t MAX_LISTED_CHOICES = 24;

void error_set(gasurr_error *error, gasurr_status status, const char *format, ...) {
    if (!error) {
        return;
    }
    char message[GASURR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-security.VAList): it does not know C23's va_start
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error->status = status;
    memcpy(error->message, message, strlen(message) + 1);
}

gasurr_status error_copy(gasurr_error *error, const gasurr_error *source) {
    if (source->status != GASURR_OK) {
        error_set(error, source->status, "%s", source->message);
    }
    return source->status;
}

size_t compute_edit_distance(const char *a, const char *b) {
    size_t a_length = strnlen(a, MAX_COMPARED_BYTES);
    size_t b_length = strnlen(b, MAX_COMPARED_BYTES);
    size_t row[MAX_COMPARED_BYTES + 1] = {};
    for (size_t j = 0; j <= b_length; j++) {
        row[j] = j;
    }
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            size_t substitution =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = row[j + 1];
            row[j + 1] = min_size(substitution, min_size(row[j], diagonal) + 1);
        }
    }
    return row[b_length];
}

static const char *find_nearest_choice(const char *word, const char *const *choices, size_t count) {
    const char *best = choices[0];
    for (size_t i = 1; i < count; i++) {
        if (compute_edit_distance(word, choices[i]) < compute_edit_distance(word, best)) {
            best = choices[i];
        }
    }
    return best;
}

gasurr_status error_unknown(gasurr_error *error, const char *kind, const char *word,
                            const char *const *choices, size_t count) {
    if (!error || count == 0) {
        return error_invalid(error, "unknown %s \"%.200s\"", kind, word);
    }
    error_set(error, GASURR_INVALID, "unknown %s \"%.200s\"; did you mean \"%s\"?", kind, word,
              find_nearest_choice(word, choices, count));
    for (size_t i = 0; i < count && count > 1 && count <= MAX_LISTED_CHOICES; i++) {
        error_set(error, GASURR_INVALID, "%s%s %s", error->message,
                  i ? "," : " Expected one of:", choices[i]);
    }
    return GASURR_INVALID;
}
