#include "sheet/curve_text.h"

#include "base/text_stream.h"
#include "sheet/recorded_text.h"

#include <string.h>

constexpr char SEPARATORS[] = " \t\r\n;[](),";
constexpr char DECIMAL_COMMA_SEPARATORS[] = " \t\r\n;[]()";

static bool has_decimal_comma(const char *text) {
    bool is_possible = !strchr(text, '.') && strchr(text, ',');
    for (text += strspn(text, SEPARATORS); is_possible && *text;) {
        text += strcspn(text, SEPARATORS);
        size_t size = strspn(text, SEPARATORS);
        if (text[size] && !memchr(text, ',', size)) {
            return true;
        }
        text += size;
    }
    return false;
}

static bool parse_value(const char *text, size_t size, double *value) {
    char token[400];
    for (size_t i = 0; i < min_size(size, sizeof token); i++) {
        token[i] = text[i] == ',' ? '.' : text[i];
    }
    return size < sizeof token && fortran_number_parse(token, size, value) && isfinite(*value);
}

gasurr_status curve_text_parse(const gasurr_output *output, const char *text, double *values,
                               gasurr_error *error) {
    const char *separators = has_decimal_comma(text) ? DECIMAL_COMMA_SEPARATORS : SEPARATORS;
    size_t count = 0;
    for (; *(text += strspn(text, separators)); count++) {
        size_t size = strcspn(text, separators);
        if (!parse_value(text, size, count < output->curve_length ? &values[count] : &(double){})) {
            return error_invalid(error,
                                 "value %zu of the curve %s is `%.*s`; expected a finite number",
                                 count + 1, output->name, (int)min_size(size, 100), text);
        }
        text += size;
    }
    return count == output->curve_length
               ? GASURR_OK
               : error_invalid(error, "the curve %s has %zu value%s; expected %zu", output->name,
                               count, count == 1 ? "" : "s", output->curve_length);
}

static const char *format_values(size_t count, const double *values, Arena *arena) {
    TextStream text;
    if (!text_stream_open(&text, arena)) {
        return nullptr;
    }
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "[", text.file);
        fputs(number_format(values[i]).text, text.file);
    }
    fputc(']', text.file);
    return text_stream_close(&text);
}

gasurr_status curve_text_evaluate(const gasurr_output *output, const char **text, Arena *arena,
                                  double *sum, gasurr_error *error) {
    SCRATCH(scratch);
    double *values = NEW(&scratch, double, output->curve_length);
    *sum = NAN;
    TRY(arena_check(&scratch, error));
    TRY(curve_text_parse(output, *text, values, error));
    *sum = curve_compute_sum_of_squares(output, values);
    if (isnan(*sum)) {
        return error_invalid(error, "the sum of squares of the curve %s overflows", output->name);
    }
    *text = arena ? format_values(output->curve_length, values, arena) : *text;
    return arena ? arena_check(arena, error) : GASURR_OK;
}

gasurr_status curve_text_check_all(const Outputs *outputs, const char *const *texts,
                                   gasurr_error *error) {
    for (size_t i = 0; texts && i < outputs->count; i++) {
        const char *text = outputs->items[i].curve ? texts[i] : nullptr;
        TRY(text ? curve_text_evaluate(&outputs->items[i], &text, nullptr, &(double){}, error)
                 : GASURR_OK);
    }
    return GASURR_OK;
}

void curve_text_convert_all(const Outputs *outputs, double *values, const char **texts,
                            Arena *arena) {
    const double *curve = &values[outputs->count];
    for (size_t i = 0; i < outputs->count; i++) {
        const gasurr_output *output = &outputs->items[i];
        if (output->curve) {
            values[i] = curve_compute_sum_of_squares(output, curve);
            texts[i] = format_values(output->curve_length, curve, arena);
            curve += output->curve_length;
        }
    }
}

const char *curve_text_format_sum_name(const gasurr_output *curve, Arena *arena) {
    const char *name = arena_format(arena, "%s sum of squares", curve->name);
    return name ? name : "";
}
