#include "evaluate/format.h"

#include <ctype.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// A variable with more levels is checked on a uniform sample.
constexpr size_t MAX_CHECKED_LEVELS = 20011;

// Holds 1e308 at the maximum precision.
typedef struct {
    char text[420];
} FormattedNumber;

static const char *parse_count(const char *text, int *count) {
    *count = 0;
    for (; isdigit((unsigned char)*text); text++) {
        *count = (int)min_size(10 * *count + (*text - '0'), MAX_FORMAT_WIDTH + 1);
    }
    return text;
}

const char *format_parse(const char *text, Format *format) {
    *format = (Format){.precision = -1};
    for (; *text && strchr("<>-+0", *text); text++) {
        format->is_left_aligned |= *text == '<' || *text == '-';
        format->has_plus_sign |= *text == '+';
        format->has_zero_padding |= *text == '0';
    }
    text = parse_count(text, &format->width);
    if (*text == '.') {
        text = parse_count(text + 1, &format->precision);
    }
    if (isalpha((unsigned char)*text)) {
        format->conversion = *text++;
    }
    return text;
}

static FormattedNumber format_digits(const Format *format, double value) {
    FormattedNumber digits;
    int conversion = tolower(format->conversion);
    int precision = conversion == 'd' ? 0 : format->precision;
    locale_t host_locale = uselocale(get_c_locale());
    if (conversion == 'f' || conversion == 'd') {
        snprintf(digits.text, sizeof digits.text, "%.*f", precision, value);
    } else if (conversion == 'e') {
        snprintf(digits.text, sizeof digits.text, "%.*e", precision, value);
    } else if (conversion == 'g' || precision >= 0) {
        snprintf(digits.text, sizeof digits.text, "%.*g", precision, value);
    } else {
        snprintf(digits.text, sizeof digits.text, "%s", number_format(value).text);
    }
    uselocale(host_locale);
    char *exponent = strchr(digits.text, 'e');
    if (exponent && isupper((unsigned char)format->conversion)) {
        *exponent = 'E';
    }
    return digits;
}

void format_append(Text *text, const Format *format, const Variable *variable, double value) {
    int width = format->is_left_aligned ? -format->width : format->width;
    if (variable->labels || isnan(value)) {
        text_format(text, "%*s", width, variable_format(variable, value, &(NumberText){}));
        return;
    }
    FormattedNumber digits = format_digits(format, fabs(value));
    const char *sign = value < 0 ? "-" : format->has_plus_sign ? "+" : "";
    int padding = format->width - (int)(strlen(sign) + strlen(digits.text));
    padding = padding > 0 ? padding : 0;
    text_format(text, "%*s%s", format->is_left_aligned || format->has_zero_padding ? 0 : padding,
                "", sign);
    for (int i = 0; format->has_zero_padding && !format->is_left_aligned && i < padding; i++) {
        text_append(text, "0", 1);
    }
    text_format(text, "%s%*s", digits.text, format->is_left_aligned ? padding : 0, "");
}

static bool round_trips(const Format *format, double value) {
    double parsed;
    return number_parse(format_digits(format, value).text, &parsed) && parsed == value;
}

size_t format_get_significant_digits(const Format *format) {
    int conversion = tolower(format->conversion);
    if (conversion ? conversion != 'e' && conversion != 'g' : format->precision < 0) {
        return 0;
    }
    size_t digits = (format->precision < 0 ? 6 : (size_t)format->precision) + (conversion == 'e');
    return digits < DBL_DECIMAL_DIG ? max_size(digits, 1) : 0;
}

static bool is_lossless(const Format *format, const Variable *variable) {
    int conversion = tolower(format->conversion);
    if (variable->level_count == 0) {
        size_t digits = format_get_significant_digits(format);
        return conversion != 'f' && conversion != 'd' &&
               (!digits ||
                (variable->significant_digits && (size_t)variable->significant_digits <= digits));
    }
    // Adjacent levels are checked together, because a stride could hit only round numbers.
    size_t stride = 1 + variable->level_count / MAX_CHECKED_LEVELS;
    for (size_t level = 0; level < variable->level_count; level += stride) {
        if (!round_trips(format, variable_get_level_value(variable, level)) ||
            !round_trips(format, variable_get_level_value(
                                     variable, min_size(level + 1, variable->level_count - 1)))) {
            return false;
        }
    }
    return round_trips(format, variable->max);
}

// The finest step that the format writes exactly over the variable's whole range.
static double compute_matching_step(const Format *format, const Variable *variable) {
    int conversion = tolower(format->conversion);
    int decimals = conversion == 'd' ? 0 : format->precision < 0 ? 6 : format->precision;
    if (conversion != 'f' && conversion != 'd') {
        double max_magnitude = fmax(fabs(variable->min), fabs(variable->max));
        decimals += (conversion == 'e') - (int)ceil(log10(max_magnitude));
    }
    return decimals > 0 ? 1 / pow(10, decimals) : pow(10, -decimals);
}

gasurr_status format_check_size(const Format *format, gasurr_error *error) {
    return format->width <= MAX_FORMAT_WIDTH && format->precision <= MAX_FORMAT_WIDTH
               ? GASURR_OK
               : error_invalid(error, "expected a width and a precision of at most %d",
                               MAX_FORMAT_WIDTH);
}

gasurr_status format_check(const Format *format, const Variable *variable, gasurr_error *error) {
    if (variable->labels) {
        bool is_string_format =
            (!format->conversion || format->conversion == 's') && format->precision < 0;
        return is_string_format
                   ? GASURR_OK
                   : error_invalid(error, "\"%s\" has labels; expected at most a width",
                                   variable->name);
    }
    if (format->conversion && !strchr("dfFeEgG", format->conversion)) {
        return error_invalid(error, "expected one of the conversions d, f, e or g");
    }
    if (is_lossless(format, variable)) {
        return GASURR_OK;
    }
    if (variable->values) {
        return error_invalid(error, "it would lose digits of \"%s\"; show more, or drop the format",
                             variable->name);
    }
    return error_invalid(error,
                         "it would lose digits, so the stored value would not be the one that "
                         "ran; give \"%s\" `step: %s` and bounds on that step, or drop the format",
                         variable->name,
                         number_format(compute_matching_step(format, variable)).text);
}
