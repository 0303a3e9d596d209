#include "space/variable.h"

#include "base/names.h"
#include "space/descriptors.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Integers up to this are exact, and print without an exponent.
constexpr double MAX_EXACT_INTEGER = 1e15;

static bool is_nearly_integer(double value) {
    return fabs(value - round(value)) <= 4 * DBL_EPSILON * fabs(value);
}

static double find_decimal_scale(const Variable *variable) {
    double magnitude = fmax(fabs(variable->min), fabs(variable->max));
    double scale = 1;
    while (scale <= 1e22 && scale * magnitude <= MAX_EXACT_INTEGER) {
        if (is_nearly_integer(variable->min * scale) && is_nearly_integer(variable->step * scale)) {
            return scale;
        }
        scale *= 10;
    }
    return 0;
}

static gasurr_status check_range(const gasurr_variable *spec, gasurr_error *error) {
    if (!isfinite(spec->max - spec->min) || spec->min > spec->max) {
        return error_invalid(error, "min is %s and max is %s; expected finite numbers, min first",
                             number_format(spec->min).text, number_format(spec->max).text);
    }
    if (spec->log && spec->min <= 0) {
        return error_invalid(error, "min is %s; a log scale needs a min above 0",
                             number_format(spec->min).text);
    }
    if (!isfinite(spec->step) || spec->step < 0) {
        return error_invalid(error, "step is %s; expected a number above 0",
                             number_format(spec->step).text);
    }
    const double numbers[] = {spec->min, spec->max, spec->step};
    for (size_t i = 0; i < COUNT_OF(numbers) && spec->type == GASURR_INTEGER; i++) {
        if (numbers[i] != round(numbers[i]) || fabs(numbers[i]) >= MAX_EXACT_INTEGER) {
            return error_invalid(error, "min, max and step must be integers below 1e15, not %s",
                                 number_format(numbers[i]).text);
        }
    }
    return GASURR_OK;
}

double variable_round_to_digits(double value, int digits) {
    NumberText number;
    snprintf(number.text, sizeof number.text, "%.*e", digits - 1, value);
    return strtod(number.text, nullptr);
}

double variable_round_up_to_digits(double value, int digits) {
    double nearest = variable_round_to_digits(value, digits);
    if (nearest >= value) {
        return nearest;
    }
    // The spacing changes at a power of ten, so take it from just above `nearest`.
    double spacing = pow(10, floor(log10(fabs(nearest)) + copysign(1e-14, nearest)) - digits + 1);
    return variable_round_to_digits(nearest + spacing, digits);
}

static gasurr_status init_significant_digits(Variable *variable, size_t digits,
                                             gasurr_error *error) {
    variable->significant_digits = (int)min_size(digits, DBL_DIG);
    variable->min = variable_round_up_to_digits(variable->min, variable->significant_digits);
    variable->max = -variable_round_up_to_digits(-variable->max, variable->significant_digits);
    variable->level_count = variable->min == variable->max;
    return variable->min <= variable->max
               ? GASURR_OK
               : error_invalid(error, "no value from min to max has only %zu significant digits",
                               digits);
}

static gasurr_status init_range(Variable *variable, const gasurr_variable *spec,
                                gasurr_error *error) {
    TRY(check_range(spec, error));
    variable->min = spec->min;
    variable->max = spec->max;
    variable->log = spec->log;
    variable->step = spec->type == GASURR_INTEGER && spec->step == 0 ? 1 : spec->step;
    variable->level_count = spec->min == spec->max;
    if (variable->step == 0) {
        return spec->significant_digits
                   ? init_significant_digits(variable, spec->significant_digits, error)
                   : GASURR_OK;
    }
    if (fmax(fabs(spec->min), fabs(spec->max)) / variable->step >= MAX_EXACT_INTEGER) {
        return error_invalid(error, "step %s is too fine for these bounds; leave it out",
                             number_format(variable->step).text);
    }
    variable->decimal_scale = find_decimal_scale(variable);
    size_t last_level = (size_t)round((spec->max - spec->min) / variable->step);
    if (variable_get_level_value(variable, last_level) > spec->max + 1e-9 * variable->step) {
        last_level--;
    }
    variable->level_count = last_level + 1;
    variable->max = fmin(spec->max, variable_get_level_value(variable, last_level));
    return GASURR_OK;
}

static gasurr_status init_values(Variable *variable, const gasurr_variable *spec, Arena *arena,
                                 gasurr_error *error) {
    double *values = COPY(arena, spec->values, spec->count);
    TRY(arena_check(arena, error));
    qsort(values, spec->count, sizeof *values, compare_numbers);
    for (size_t i = 0; i < spec->count; i++) {
        if (!isfinite(values[i]) || (i > 0 && values[i] == values[i - 1])) {
            return error_invalid(error,
                                 "the value %s is not allowed; expected finite, distinct values",
                                 number_format(values[i]).text);
        }
    }
    variable->values = values;
    variable->level_count = spec->count;
    variable->min = values[0];
    variable->max = values[spec->count - 1];
    return GASURR_OK;
}

static gasurr_status init_labels(Variable *variable, const gasurr_variable *spec, Arena *arena,
                                 gasurr_error *error) {
    const char **labels = NEW(arena, const char *, spec->count);
    for (size_t i = 0; labels && i < spec->count; i++) {
        labels[i] = arena_strdup(arena, spec->labels[i]);
    }
    TRY(arena_check(arena, error));
    TRY(names_check("label", labels, spec->count, nullptr, error));
    variable->labels = labels;
    variable->level_count = spec->count;
    if (spec->type == GASURR_PERMUTATION) {
        TRY(permutation_check_labels((LabelList){spec->count, labels}, error));
        variable->item_count = spec->count;
        variable->level_count = permutation_count_codes(spec->count);
    }
    variable->max = (double)(variable->level_count - 1);
    variable->step = 1;
    return GASURR_OK;
}

static gasurr_status init_domain(Variable *variable, const gasurr_variable *spec, Arena *arena,
                                 gasurr_error *error) {
    if (spec->type == GASURR_REAL || spec->type == GASURR_INTEGER) {
        return init_range(variable, spec, error);
    }
    if ((unsigned)spec->type > GASURR_PERMUTATION) {
        return error_invalid(error, "unknown type %d", (int)spec->type);
    }
    if (spec->count > 0 && spec->labels) {
        return init_labels(variable, spec, arena, error);
    }
    if (spec->count > 0 && spec->values && spec->type == GASURR_ORDINAL) {
        return init_values(variable, spec, arena, error);
    }
    return error_invalid(error, "`values` is empty; expected at least one");
}

gasurr_status variable_init(Variable *variable, const gasurr_variable *spec, Arena *arena,
                            gasurr_error *error) {
    *variable = (Variable){.name = arena_strdup(arena, spec->name),
                           .type = spec->type,
                           .per_batch = spec->per_batch,
                           .role = spec->role,
                           .percent = spec->percent};
    TRY(arena_check(arena, error));
    gasurr_status status = init_domain(variable, spec, arena, error);
    variable->declared_max = variable->labels || variable->values ? variable->max : spec->max;
    if (status == GASURR_OK && spec->alias_count) {
        variable->aliases = (AliasList){spec->alias_count, spec->aliases};
        status = variable->item_count ? error_invalid(error, "a permutation cannot have aliases")
                                      : aliases_init(&variable->aliases,
                                                     variable_get_labels(variable), arena, error);
    }
    if (status == GASURR_OK && spec->descriptor_count) {
        status = descriptors_reduce(variable, spec, arena, error);
    }
    if (status == GASURR_INVALID && error) {
        return error_invalid(error, "variable \"%s\": %s", spec->name, error->message);
    }
    return status;
}

void variable_fix_value(Variable *domain, double value) {
    domain->min = domain->max = value;
    domain->level_count = 1;
    domain->values = nullptr;
    domain->decimal_scale = 0;
}

double variable_get_level_value(const Variable *variable, size_t level) {
    if (variable->values) {
        return variable->values[level];
    }
    double scale = variable->decimal_scale;
    if (scale > 1) {
        // One division of integers gives the double that "0.3" reads as.
        return (round(variable->min * scale) + (double)level * round(variable->step * scale)) /
               scale;
    }
    return variable->min + (double)level * variable->step;
}

// A value's level index, interpolated between levels and extrapolated beyond the ends.
static double compute_fractional_level(const Variable *variable, double value) {
    if (!variable->values) {
        return (value - variable->min) / variable->step;
    }
    size_t low = 0;
    size_t high = variable->level_count - 1;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(variable->values[middle] <= value ? &low : &high) = middle;
    }
    const double *values = variable->values;
    return (double)low + (value - values[low]) / (values[high] - values[low]);
}

size_t variable_find_level(const Variable *variable, double value) {
    if (variable->level_count <= 1 || !(value > variable->min)) {
        return 0;
    }
    return (size_t)(fmin(compute_fractional_level(variable, value),
                         (double)(variable->level_count - 1)) +
                    0.5);
}

double variable_snap(const Variable *variable, double value) {
    if (variable->item_count && variable->level_count > 1) {
        Permutation permutation = permutation_decode(variable->item_count, value);
        return permutation_encode(&permutation);
    }
    if (variable->level_count > 0) {
        value = variable_get_level_value(variable, variable_find_level(variable, value));
    } else if (variable->significant_digits) {
        value = variable_round_to_digits(value, variable->significant_digits);
    }
    // Adding zero turns -0 into 0, so equal points have equal bits.
    return (value > variable->min ? fmin(value, variable->max) : variable->min) + 0.0;
}

gasurr_status variable_check_value(const Variable *variable, double value, gasurr_error *error) {
    double nearest = variable_snap(variable, value);
    if (fabs(nearest - value) <= 1e-9 * variable->step) {
        return GASURR_OK;
    }
    return error
               ? error_invalid(error, "\"%s\" is never %s; the nearest value is %s", variable->name,
                               number_format(value).text, number_format(nearest).text)
               : GASURR_INVALID;
}

double variable_to_unit(const Variable *variable, double value) {
    if (variable->level_count == 1) {
        return 0;
    }
    if (variable->values) {
        return compute_fractional_level(variable, value) / (double)(variable->level_count - 1);
    }
    if (variable->log) {
        double low = log(variable->min);
        return value > 0 ? (log(value) - low) / (log(variable->max) - low) : -1;
    }
    return (value - variable->min) / (variable->max - variable->min);
}

static double interpolate(double low, double high, double unit, bool is_log_scale) {
    return is_log_scale ? exp(log(low) + unit * (log(high) - log(low))) : low + unit * (high - low);
}

double variable_interpolate(const Variable *variable, double unit) {
    if (!variable->values) {
        return interpolate(variable->min, variable->max, unit, variable->log);
    }
    double level = unit * (double)(variable->level_count - 1);
    size_t lower_level = (size_t)clamp(level, 0, (double)variable->level_count - 2);
    return interpolate(variable->values[lower_level], variable->values[lower_level + 1],
                       level - lower_level, false);
}

double variable_from_unit(const Variable *variable, double unit) {
    if (!(unit > 0 && unit < 1)) {
        return unit >= 1 ? variable->max : variable->min;
    }
    if (variable->values) {
        return variable->values[(size_t)round(unit * (double)(variable->level_count - 1))];
    }
    return variable_snap(variable, interpolate(variable->min, variable->max, unit, variable->log));
}

double variable_sample(const Variable *variable, double uniform) {
    if (variable->item_count) {
        return variable_snap(variable, floor(uniform * (double)variable->level_count));
    }
    if (variable->level_count > 0 && !variable->log) {
        size_t level = (size_t)(uniform * (double)variable->level_count);
        return fmin(variable_get_level_value(variable, min_size(level, variable->level_count - 1)),
                    variable->max);
    }
    double low = variable->min - (variable->log ? fmin(variable->step, variable->min) / 2 : 0);
    double high = variable->max + variable->step / 2;
    return variable_snap(variable, interpolate(low, high, uniform, variable->log));
}

const char *variable_format(const Variable *variable, double value, NumberText *buffer) {
    if (isnan(value)) {
        return "";
    }
    if (variable->item_count) {
        return permutation_format(variable_get_labels(variable), value);
    }
    if (variable->labels) {
        return variable->labels[variable_find_level(variable, value)];
    }
    *buffer = number_format(value);
    return buffer->text;
}

gasurr_status variable_parse(const Variable *variable, const char *text, double *value,
                             gasurr_error *error) {
    if (variable->item_count) {
        gasurr_status status = permutation_parse(variable_get_labels(variable), text, value, error);
        return status == GASURR_INVALID && error
                   ? error_invalid(error, "permutation \"%s\": %s", variable->name, error->message)
                   : status;
    }
    const gasurr_alias *alias =
        aliases_find(variable->aliases, text, strlen(text), !variable->labels);
    if (alias && !alias->value) {
        return error_invalid(error, "\"%.200s\" is no value of %s, since its alias is null", text,
                             variable->name);
    }
    text = alias ? alias->value : text;
    if (variable->labels) {
        size_t level;
        TRY(names_find("label", variable->labels, variable->level_count, text, &level, error));
        *value = (double)level;
    } else if (!number_parse(text, value) || !isfinite(*value)) {
        return error_invalid(error, "\"%.200s\" is not a finite number", text);
    }
    return GASURR_OK;
}
