// A curve as one text, such as "[0.1, 0.7, 0.9]". Objectives, records, cells and the store hold
// it in this form, as the text of its output.
#pragma once

#include "history/curve.h"

// Reads numbers between spaces, commas or semicolons, in optional brackets. Without a decimal
// point, a comma is a decimal comma if some other separator occurs alone. `values` has capacity for
// the output's length; any other length is an error, as is a value that is not finite.
[[nodiscard]] gasurr_status curve_text_parse(const gasurr_output *output, const char *text,
                                             double *values, gasurr_error *error);

// The same, for the sum of squares alone, which is NaN after an error. With an `arena`, it also
// replaces a valid `*text` by a JSON array.
gasurr_status curve_text_evaluate(const gasurr_output *output, const char **text, Arena *arena,
                                  double *sum, gasurr_error *error);

// The first error among the curves in `texts`, which may be nullptr.
[[nodiscard]] gasurr_status curve_text_check_all(const Outputs *outputs, const char *const *texts,
                                                 gasurr_error *error);

// Converts the curves that follow the outputs in `values` to `texts` and sums of squares.
void curve_text_convert_all(const Outputs *outputs, double *values, const char **texts,
                            Arena *arena);

// The header of a curve's sum of squares in an export; "" if memory ran out.
const char *curve_text_format_sum_name(const gasurr_output *curve, Arena *arena);
