// The format in {temp:10.3f}: flags, width, precision and conversion, all optional.
#pragma once

#include "evaluate/text.h"

constexpr int MAX_FORMAT_WIDTH = 99; // also the maximum precision

typedef struct {
    bool is_left_aligned, has_plus_sign, has_zero_padding;
    int width;
    int precision;   // -1 if not given
    char conversion; // 0 if not given
} Format;

// Parses a format at the start of `text`, and returns its end.
const char *format_parse(const char *text, Format *format);

void format_append(Text *text, const Format *format, const Variable *variable, double value);

// The significant digits that an e or g format prints; 0 for other formats, or if it loses none.
size_t format_get_significant_digits(const Format *format);

// Checks the width and the precision alone.
[[nodiscard]] gasurr_status format_check_size(const Format *format, gasurr_error *error);

// Checks that the format suits the variable, and writes each of its values exactly.
[[nodiscard]] gasurr_status format_check(const Format *format, const Variable *variable,
                                         gasurr_error *error);
