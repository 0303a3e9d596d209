// A number in a spreadsheet's notation: either decimal separator, digit groups, a percent sign.
#pragma once

#include <stddef.h>

typedef struct {
    char plain[96]; // as number_parse() takes it
    bool percent;
} LocalizedNumber;

// False unless all of `text` is a number with the decimal `separator`, a point or a comma.
[[nodiscard]] bool localized_number_scan(const char *text, char separator, LocalizedNumber *number);

// Whether `text` is a number with either separator.
bool localized_number_is_valid(const char *text);

// As localized_number_scan() with either separator. False if its value depends on that, as
// for 1.234.
[[nodiscard]] bool localized_number_scan_unambiguous(const char *text, LocalizedNumber *number);

// 85% gives 85.
double localized_number_get_value(const LocalizedNumber *number);

// 85% gives 0.85.
double localized_number_get_fraction(const LocalizedNumber *number);

// Whether `text` is a number with a percent sign.
bool localized_number_is_percentage(const char *text);

// Advances past `prefix` if the text starts with it.
bool text_skip_prefix(const char **text, const char *prefix);

// `text` without the spaces around it: returns its start, and sets its length.
const char *text_trim(const char *text, size_t *length);
