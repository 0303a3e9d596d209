#include "sheet/localized_number.h"

#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistr.h>

// Includes the no-break, narrow and thin spaces.
static const char *const SPACES[] = {" ", "\t", "\r", "\n", "\u00A0", "\u202F", "\u2009"};

bool text_skip_prefix(const char **text, const char *prefix) {
    if (**text != *prefix || strncmp(*text, prefix, strlen(prefix)) != 0) {
        return false;
    }
    *text += strlen(prefix);
    return true;
}

static bool skip_space(const char **text) {
    for (size_t i = 0; i < COUNT_OF(SPACES); i++) {
        if (text_skip_prefix(text, SPACES[i])) {
            return true;
        }
    }
    return false;
}

static const char *skip_spaces(const char *text) {
    while (skip_space(&text)) {
    }
    return text;
}

const char *text_trim(const char *text, size_t *length) {
    text = skip_spaces(text);
    const char *end = text;
    for (const char *c = text; *c; c = skip_spaces(c + 1)) {
        end = c + 1;
    }
    *length = end - text;
    return text;
}

static size_t copy_digits(const char **text, char **to) {
    size_t count = 0;
    for (; **text >= '0' && **text <= '9'; count++) {
        *(*to)++ = *(*text)++;
    }
    return count;
}

// Advances past a thousands separator that exactly three digits follow.
static bool skip_group_separator(const char **text, char separator) {
    const char *next = *text;
    if ((text_skip_prefix(&next, separator == '.' ? "," : ".") || text_skip_prefix(&next, "'") ||
         text_skip_prefix(&next, "\u2019") || skip_space(&next)) &&
        strspn(next, "0123456789") == 3) {
        *text = next;
        return true;
    }
    return false;
}

static void copy_sign(const char **text, char **to) {
    if (text_skip_prefix(text, "-") || text_skip_prefix(text, "\u2212")) {
        *(*to)++ = '-';
    } else {
        text_skip_prefix(text, "+");
    }
}

// East Asian keyboards type digits and signs as U+FF01 to U+FF5E, which mirror ASCII.
static const char *convert_full_width(const char *text, char *to) {
    const char *start = to;
    for (const uint8_t *from = (const uint8_t *)text; *from;) {
        ucs4_t c;
        int size = u8_mbtouc(&c, from, strlen((const char *)from));
        bool wide = c >= 0xFF01 && c <= 0xFF5E;
        to = wide ? mempcpy(to, &(char){(char)(c - 0xFF01 + '!')}, 1) : mempcpy(to, from, size);
        from += size;
    }
    *to = '\0';
    return start;
}

bool localized_number_scan(const char *text, char separator, LocalizedNumber *number) {
    text = skip_spaces(text);
    if (strnlen(text, sizeof number->plain) == sizeof number->plain) {
        return false;
    }
    char converted[sizeof number->plain];
    text = strchr(text, '\xEF') ? convert_full_width(text, converted) : text;
    char *to = number->plain;
    copy_sign(&text, &to);
    bool may_group = *text != '0';
    size_t digits = copy_digits(&text, &to);
    while (may_group && digits >= 1 && digits <= 3 && skip_group_separator(&text, separator)) {
        copy_digits(&text, &to);
    }
    bool grouped = (size_t)(to - number->plain) > digits + 1;
    if (*text == separator) {
        text++;
        *to++ = '.';
        digits += copy_digits(&text, &to);
    }
    if (!grouped && (text_skip_prefix(&text, "e") || text_skip_prefix(&text, "E"))) {
        *to++ = 'e';
        copy_sign(&text, &to);
        digits *= copy_digits(&text, &to);
    }
    *to = '\0';
    text = skip_spaces(text);
    number->percent = text_skip_prefix(&text, "%");
    return digits > 0 && !*skip_spaces(text);
}

bool localized_number_is_valid(const char *text) {
    LocalizedNumber number;
    return localized_number_scan(text, '.', &number) || localized_number_scan(text, ',', &number);
}

bool localized_number_scan_unambiguous(const char *text, LocalizedNumber *number) {
    LocalizedNumber with_comma;
    if (!localized_number_scan(text, '.', number)) {
        return localized_number_scan(text, ',', number);
    }
    return !localized_number_scan(text, ',', &with_comma) ||
           strcmp(number->plain, with_comma.plain) == 0;
}

static double parse_or_zero(const char *text) {
    double value;
    return number_parse(text, &value) ? value : 0;
}

double localized_number_get_value(const LocalizedNumber *number) {
    return parse_or_zero(number->plain);
}

bool localized_number_is_percentage(const char *text) {
    LocalizedNumber number;
    return strpbrk(text, "%\xEF") &&
           (localized_number_scan(text, '.', &number) ||
            localized_number_scan(text, ',', &number)) &&
           number.percent;
}

// Moving the point, unlike dividing, gives exactly the number that a user would have typed.
double localized_number_get_fraction(const LocalizedNumber *number) {
    char shifted[sizeof number->plain + 3];
    snprintf(shifted, sizeof shifted, "%se-2", number->plain);
    return strchr(number->plain, 'e') ? localized_number_get_value(number) / 100
                                      : parse_or_zero(shifted);
}
