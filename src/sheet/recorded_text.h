// The rule for the values of an output without a goal or constraint, from any source. The store and
// sheets keep a value's spelling. JSON has a number for a measurement, and a string for a code.
#pragma once

#include <stddef.h>

// Like number_parse() for the first `size` bytes, but also reads Fortran's 1.5D+03.
[[nodiscard]] bool fortran_number_parse(const char *text, size_t size, double *value);

// The value of text such as "12.50", "12,50" or "007"; NaN if it has none, or is ambiguous.
double recorded_text_get_value(const char *text);

// Whether the value prints as `text`, so that the number alone is stored.
bool recorded_text_is_canonical(const char *text);

// True for 12.50, 3.0 and 1.5e-3. False for other text, and for a code such as 007 or 12E3.
bool recorded_text_is_measurement(const char *text);
