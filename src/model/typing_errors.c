#include "model/typing_errors.h"

#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t MAX_SAMPLE_SIZE = 32;
constexpr int MAX_DIGITS = 12;                  // further digits may be floating-point error
constexpr double EXTRA_DIGIT_PROBABILITY = 0.1; // that a value has more digits than its column

static const struct {
    int shift;
    double probability;
} DECIMAL_SHIFTS[] = {{-1, 0.25}, {1, 0.2}, {-2, 0.1}, {2, 0.05}, {-3, 0.05}, {3, 0.05}};
constexpr double SIGN_PROBABILITY = 0.15;
constexpr double DOUBLED_DIGIT_PROBABILITY = 0.1;

// The magnitude is d.ddd * 10^exponent, and `digits` is padded with zeros.
typedef struct {
    char digits[MAX_DIGITS + 1];
    int significant_count, exponent;
} Decimal;

static Decimal decompose_number(double value) {
    char text[48]; // the locale's decimal mark may have several bytes
    snprintf(text, sizeof text, "%.*e", MAX_DIGITS - 1, fabs(value));
    const char *exponent = strrchr(text, 'e');
    Decimal decimal = {{text[0]}, MAX_DIGITS, (int)strtol(exponent + 1, nullptr, 10)};
    memcpy(&decimal.digits[1], exponent - (MAX_DIGITS - 1), MAX_DIGITS - 1);
    while (decimal.significant_count > 1 && decimal.digits[decimal.significant_count - 1] == '0') {
        decimal.significant_count--;
    }
    return decimal;
}

// Through text, so that 43.3 is the double nearest to 43.3. NaN if it overflows.
static double compose_number(const char *digits, int exponent, double sign) {
    char text[48];
    snprintf(text, sizeof text, "0.%se%d", digits, exponent + 1);
    double value;
    return number_parse(text, &value) && isfinite(value) ? copysign(value, sign) : NAN;
}

static int count_digits(const Decimal *decimal, bool counts_decimals) {
    int decimal_count = decimal->significant_count - 1 - decimal->exponent;
    return !counts_decimals ? decimal->significant_count : decimal_count > 0 ? decimal_count : 0;
}

// The rule under which the sample is more probable, at the upper quartile of its digit counts.
Rounding rounding_estimate(size_t count, const double *values) {
    size_t sample_size = min_size(count, MAX_SAMPLE_SIZE);
    Rounding rules[2];
    double log_likelihoods[2] = {};
    for (size_t rule = 0; rule < 2; rule++) {
        double digit_counts[MAX_SAMPLE_SIZE];
        for (size_t i = 0; i < sample_size; i++) {
            Decimal decimal = decompose_number(values[i * count / sample_size]);
            digit_counts[i] = count_digits(&decimal, rule);
        }
        qsort(digit_counts, sample_size, sizeof *digit_counts, compare_numbers);
        rules[rule] = (Rounding){rule, (int)digit_counts[3 * sample_size / 4]};
        for (size_t i = 0; i < sample_size; i++) {
            double value = values[i * count / sample_size];
            log_likelihoods[rule] += value != 0 ? log(rounding_get_weight(rules[rule], value)) : 0;
        }
    }
    return rules[log_likelihoods[1] > log_likelihoods[0] - 1];
}

double rounding_get_weight(Rounding rounding, double value) {
    Decimal decimal = decompose_number(value);
    int extra_count = count_digits(&decimal, rounding.has_fixed_decimals) - rounding.digit_count;
    int last_exponent =
        (rounding.has_fixed_decimals ? 0 : decimal.exponent + 1) - rounding.digit_count;
    return extra_count > 0 ? EXTRA_DIGIT_PROBABILITY * pow(10, last_exponent - extra_count)
                           : pow(10, last_exponent);
}

static void add_correction(Corrections *corrections, double value, double probability) {
    if (isfinite(value) && value != 0) {
        corrections->items[corrections->count++] = (Correction){value, probability};
    }
}

Corrections typing_list_corrections(double typed) {
    Corrections corrections = {};
    Decimal decimal = decompose_number(typed);
    for (size_t i = 0; i < COUNT_OF(DECIMAL_SHIFTS); i++) {
        int exponent = decimal.exponent + DECIMAL_SHIFTS[i].shift;
        add_correction(&corrections, compose_number(decimal.digits, exponent, typed),
                       DECIMAL_SHIFTS[i].probability);
    }
    add_correction(&corrections, -typed, SIGN_PROBABILITY);
    // Only a doubled digit before the decimal point changes the magnitude.
    for (int i = 0; i < decimal.exponent && i < MAX_DIGITS; i++) {
        char *digit = &decimal.digits[i];
        if (digit[0] == digit[1]) {
            memmove(digit, digit + 1, strlen(digit));
            add_correction(&corrections,
                           compose_number(decimal.digits, decimal.exponent - 1, typed),
                           DOUBLED_DIGIT_PROBABILITY);
            break;
        }
    }
    return corrections;
}
