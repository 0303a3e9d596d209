// A model of how people mistype a number.
#pragma once

#include <stddef.h>

// How a column is rounded: to a number of decimals, or of significant digits.
typedef struct {
    bool has_fixed_decimals;
    int digit_count;
} Rounding;

// From a bounded sample of the values.
Rounding rounding_estimate(size_t count, const double *values);

// The probability that exactly `value` is recorded, per unit of density at that value.
double rounding_get_weight(Rounding rounding, double value);

typedef struct {
    double value;
    double probability; // that an error in this value is the one which gives the typed value
} Correction;

typedef struct {
    size_t count;
    Correction items[8];
} Corrections;

// The values that a slipped decimal point, a wrong sign or a doubled digit turns into `typed`.
Corrections typing_list_corrections(double typed);
