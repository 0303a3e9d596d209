#include "sheet/recorded_text.h"

#include "base/number.h"
#include "sheet/localized_number.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

constexpr double MAX_EXACT_INTEGER = 0x1p53;

// Extended glob patterns of text that parses as a number, but is not how measurements are written.
static const char *const CODE_PATTERNS[] = {
    "?([-+])0[0-9]*",                           // 007
    "?(-)[0-9]@([DEd]|+([0-9])[DEde])+([0-9])", // 12E3 and 1D2, but not 1e5
    "@(199|20[0-4])[0-9].10",                   // a year and a month
    "[+]*([0-9])",                              // a telephone number
    "*([0-9])[, ]*([0-9, ])",                   // a list, or groups of digits
    "@( *|* )",
};

bool fortran_number_parse(const char *text, size_t size, double *value) {
    char number[400]; // holds 1e308 as %f prints it
    if (size >= sizeof number) {
        return false;
    }
    for (size_t i = 0; i < size; i++) {
        number[i] = text[i] == 'D' || text[i] == 'd' ? 'e' : text[i];
    }
    number[size] = '\0';
    return number_parse(number, value);
}

double recorded_text_get_value(const char *text) {
    double value;
    if (strpbrk(text, ".+-") && fortran_number_parse(text, strlen(text), &value)) {
        return isfinite(value) ? value : NAN;
    }
    LocalizedNumber point, comma;
    bool has_point = localized_number_scan(text, '.', &point),
         has_comma = localized_number_scan(text, ',', &comma);
    if (has_point ? has_comma && strchr(text, ',') : !has_comma) {
        return NAN;
    }
    const LocalizedNumber *number = has_point ? &point : &comma;
    value = localized_number_get_value(number);
    return isfinite(value) && !number->percent ? value : NAN;
}

bool recorded_text_is_canonical(const char *text) {
    double value;
    return number_parse(text, &value) && isfinite(value) &&
           strcmp(number_format(value).text, text) == 0;
}

bool recorded_text_is_measurement(const char *text) {
    double value = recorded_text_get_value(text);
    bool is_code = isnan(value) || (fabs(value) >= MAX_EXACT_INTEGER && !strpbrk(text, ".Ee"));
    for (size_t i = 0; !is_code && i < COUNT_OF(CODE_PATTERNS); i++) {
        is_code = fnmatch(CODE_PATTERNS[i], text, FNM_EXTMATCH) == 0;
    }
    return !is_code;
}
