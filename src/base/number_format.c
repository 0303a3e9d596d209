#include "base/number_format.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

NumberText format_rounded(double value, int digits) {
    NumberText text = {"-"};
    if (fabs(value) >= pow(10, digits) - 0.5 && fabs(value) < 1e6) {
        snprintf(text.text, sizeof text.text, "%.0f", value);
    } else if (!isnan(value)) {
        snprintf(text.text, sizeof text.text, "%.*g", digits, value + 0.0);
    }
    return text;
}

int count_display_digits(double low, double high, int varying_digits) {
    double common_digits =
        low < high ? floor(log10(fmax(fabs(low), fabs(high)) / (high - low))) : 0;
    return (int)clamp(varying_digits + common_digits, varying_digits, DBL_DIG);
}

NumberText format_percent(double fraction) {
    NumberText text = {"-"};
    if (!isnan(fraction)) {
        snprintf(text.text, sizeof text.text, "%.0f%%", floor(100 * fraction + 1e-9));
    }
    return text;
}

NumberText format_percent_range(const double ends[2]) {
    NumberText text;
    snprintf(text.text, sizeof text.text, "%.13s to %.13s",
             isnan(ends[0]) ? "none" : format_percent(ends[0]).text, format_percent(ends[1]).text);
    return text;
}

NumberText format_saving(double saved, double lower_bound) {
    NumberText text;
    snprintf(text.text, sizeof text.text, "%s%.20s", isnan(lower_bound) ? "" : ">",
             format_percent(fmax(saved, lower_bound)).text);
    return text;
}

NumberText format_saving_interval(double saved, double lower_bound, const double ends[2]) {
    NumberText text = {};
    if (!isnan(saved)) {
        text = format_percent_range(ends);
    } else if (!isnan(lower_bound)) {
        snprintf(text.text, sizeof text.text, "%.20s%s",
                 isnan(ends[0]) ? "none" : format_percent(ends[0]).text,
                 isnan(ends[0]) ? "" : " or more");
    }
    return text;
}

double compute_scale_fraction(double low, double high, bool is_log_scale, double value) {
    if (is_log_scale) {
        return value <= 0 ? -INFINITY : (log(value) - log(low)) / (log(high) - log(low));
    }
    return (value / 2 - low / 2) / (high / 2 - low / 2);
}

// Dividing by a power of ten is correctly rounded, and multiplying by its inverse is not.
double convert_steps(double count, double cost_step) {
    return cost_step == 0  ? count
           : cost_step < 1 ? count / round(1 / cost_step)
                           : count * cost_step;
}
