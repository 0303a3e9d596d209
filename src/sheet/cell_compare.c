#include "sheet/cell_compare.h"

#include "base/number.h"
#include "sheet/localized_number.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <uninorm.h>

// Excel saves CSV as it is shown: 0.000123457 in a plain cell, and 1.23E-05 with an exponent.
constexpr int MIN_PLAIN_DIGITS = 6;
constexpr int MIN_SCIENTIFIC_DIGITS = 3;

bool cell_numbers_equal(double a, double b) {
    return fabs(a - b) <= CELL_RELATIVE_TOLERANCE * fabs(a) || (isnan(a) && isnan(b));
}

static bool is_rounding(double displayed, double written, int min_digits) {
    for (int digits = min_digits; digits < DBL_DIG; digits++) {
        double unit = pow(10, floor(log10(fabs(written))) + 1 - digits);
        if (cell_numbers_equal(displayed, round(displayed / unit) * unit) &&
            fabs(displayed - written) <= 0.5001 * unit) {
            return true;
        }
    }
    return false;
}

// Where the comma is the decimal separator, a spreadsheet takes 1.234 for 1234.
static bool is_regrouped(double displayed, double written) {
    if (!cell_numbers_equal(displayed, 1000 * written) || fabs(written) >= 1000) {
        return false;
    }
    NumberText text = number_format(written);
    const char *point = strchr(text.text, '.');
    return point && strlen(point) == strlen(".234");
}

bool cell_matches_number(const char *cell, double written, Quantity quantity,
                         gasurr_percent percent) {
    for (const char *separator = ".,"; *separator && !isnan(written); separator++) {
        LocalizedNumber number;
        if (!localized_number_scan(cell, *separator, &number)) {
            continue;
        }
        bool is_fraction = number.percent && percent == GASURR_PERCENT_FRACTION;
        double displayed = is_fraction ? localized_number_get_fraction(&number)
                                       : localized_number_get_value(&number);
        bool scientific = strchr(number.plain, 'e');
        int min_digits = scientific ? MIN_SCIENTIFIC_DIGITS : MIN_PLAIN_DIGITS;
        if (cell_numbers_equal(displayed, written) ||
            (quantity != QUANTITY_RESULT && is_regrouped(displayed, written)) ||
            (number.percent && percent == GASURR_PERCENT_AUTO &&
             cell_numbers_equal(displayed / 100, written)) ||
            ((quantity != QUANTITY_LEVEL || scientific) &&
             is_rounding(displayed, written, min_digits))) {
            return true;
        }
    }
    return false;
}

char *text_normalize(const char *text, Arena *arena) {
    size_t length;
    text = text_trim(text, &length);
    char *trimmed = arena_format(arena, "%.*s", (int)length, text);
    if (!trimmed) {
        return nullptr;
    }
    if (strcasecmp(trimmed, "true") == 0 || strcasecmp(trimmed, "false") == 0) {
        return arena_strdup(arena, length == strlen("true") ? "true" : "false");
    }
    char *normal =
        (char *)u8_normalize(UNINORM_NFKD, (const uint8_t *)trimmed, length + 1, nullptr, &length);
    arena->failed |= !normal;
    char *result = arena_strdup(arena, normal);
    free(normal);
    return result;
}

bool cell_texts_equal(const char *cell, const char *label) {
    SCRATCH(scratch);
    cell = text_normalize(cell, &scratch);
    label = text_normalize(label, &scratch);
    return cell && label && strcmp(cell, label) == 0;
}

bool cell_matches_label(const char *cell, const char *label) {
    if (strcmp(cell, label) == 0 || cell_texts_equal(cell, label)) {
        return true;
    }
    for (const char *separator = ".,"; *separator; separator++) {
        LocalizedNumber number;
        if (localized_number_scan(label, *separator, &number) &&
            (cell_matches_number(cell, localized_number_get_value(&number), QUANTITY_LEVEL,
                                 GASURR_PERCENT_AUTO) ||
             (number.percent && cell_matches_number(cell, localized_number_get_fraction(&number),
                                                    QUANTITY_LEVEL, GASURR_PERCENT_AUTO)))) {
            return true;
        }
    }
    return false;
}

bool cell_resembles_date(const char *cell) {
    static const char *const months[] = {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug",
                                         "sep", "oct", "nov", "dec", "mrz", "mai", "okt", "dez"};
    const char *rest = cell + strspn(cell, "0123456789-/.: ");
    if (!*rest) {
        const char *separator = strpbrk(cell, "-/.:");
        return separator && separator != cell && strchr(separator + 1, *separator);
    }
    for (size_t i = 0; i < COUNT_OF(months); i++) {
        if (strncasecmp(rest, months[i], 3) == 0 && !rest[3 + strspn(rest + 3, "0123456789-/. ")]) {
            return strpbrk(cell, "0123456789");
        }
    }
    return false;
}

// `at` points into `text`. The separator in 1.5, 1-2 or -1 is significant.
static const char *skip_separators(const char *text, const char *at) {
    const char *next = at + strspn(at, " -_.");
    return isdigit((unsigned char)*next) && (at == text || !isalpha((unsigned char)at[-1])) ? at
                                                                                            : next;
}

bool labels_differ_in_style(const char *a, const char *b) {
    for (const char *p = a, *q = b;; p++, q++) {
        p = skip_separators(a, p);
        q = skip_separators(b, q);
        if (!*p || tolower((unsigned char)*p) != tolower((unsigned char)*q)) {
            return *p == *q;
        }
    }
}

bool labels_are_similar(const char *a, const char *b) {
    constexpr size_t MIN_WORD_BYTES = 5;
    if (labels_differ_in_style(a, b)) {
        return true;
    }
    size_t prefix = 0;
    while (a[prefix] && tolower((unsigned char)a[prefix]) == tolower((unsigned char)b[prefix])) {
        prefix++;
    }
    if (prefix < 2 || strpbrk(a, "0123456789(=") || !isalpha((unsigned char)a[prefix - 1]) ||
        max_size(strlen(a), strlen(b)) < MIN_WORD_BYTES) {
        return false;
    }
    a += prefix;
    b += prefix;
    bool is_a_lower = islower((unsigned char)*a), is_b_lower = islower((unsigned char)*b);
    return (is_a_lower && strcasecmp(a + 1, b) == 0) || (is_b_lower && strcasecmp(a, b + 1) == 0) ||
           (is_a_lower && is_b_lower &&
            (strcasecmp(a + 1, b + 1) == 0 ||
             (a[0] == b[1] && a[1] == b[0] && strcasecmp(a + 2, b + 2) == 0)));
}
