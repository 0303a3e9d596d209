// An output that is a curve. Its value is its weighted sum of squared residuals from the data.
#pragma once

#include "history/outputs.h"

constexpr size_t MAX_CURVE_LENGTH = 10'000;

// Copies the data and the weights into the arena, which is to be checked afterwards.
void curve_copy_data(gasurr_output *output, Arena *arena);

[[nodiscard]] gasurr_status curve_check_definition(const gasurr_output *output,
                                                   gasurr_error *error);

// Where an output's curve starts among the curves, which follow the outputs in a told array.
size_t curve_get_offset(const Outputs *outputs, size_t index);

// Times the square root of its weight.
static inline double curve_compute_residual(const gasurr_output *output, const double *values,
                                            size_t i) {
    return (values[i] - output->curve[i]) * (output->weights ? sqrt(output->weights[i]) : 1);
}

// NaN unless it is finite.
double curve_compute_sum_of_squares(const gasurr_output *output, const double *values);
