// Numbers to and from text, whatever locale the host program has set, and small arithmetic.
#pragma once

#include <locale.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct {
    char text[32];
} NumberText;

// For uselocale(). It is built into glibc, so it cannot fail and needs no freeing.
locale_t get_c_locale(void);

// The fewest digits that read back exactly. Integers below 1e15 get no point or exponent.
// The text of a temporary lasts until the end of the statement: puts(number_format(x).text).
NumberText number_format(double value);

// True if all of `text` is one decimal number, "nan" or "inf". The decimal mark is a point.
[[nodiscard]] bool number_parse(const char *text, double *value);

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline double clamp(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

static inline double square(double value) {
    return value * value;
}

// For qsort: ascending doubles.
int compare_numbers(const void *a, const void *b);
