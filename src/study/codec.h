// Points and outputs as JSON, by name. The store uses this form, which is independent of the
// config.
#pragma once

#include "config/config.h"
#include "sheet/output_table.h"
#include "space/point_json.h"
#include "store/store.h"

#include <jansson.h>

// Such as "kqzx-0012".
void codec_format_id(char id[GASURR_ID_SIZE], const char *tag, size_t number);

// With all its digits, under the key "seed". nullptr gives null.
void codec_put_seed(JsonWriter *writer, const uint64_t *seed);

void codec_put_numbers(JsonWriter *writer, const char *key, const Outputs *outputs,
                       const double *values);

// As codec_put_numbers(). `texts` has the recorded text of each output, or is nullptr. With it, any
// curves follow under the key "curves".
void codec_put_outputs(JsonWriter *writer, const char *key, const Outputs *outputs,
                       const double *values, const char *const *texts);

// The stored form, which omits formulas. It gives nullptr, and marks the arena, if memory ran out.
[[nodiscard]] char *codec_encode_outputs(const Outputs *outputs, const double *values,
                                         const char *const *texts, Arena *arena);

// Parses a stored point or outputs. A text of nullptr gives nullptr, which has no keys.
[[nodiscard]] gasurr_status codec_parse_object(const Store *store, const char *text,
                                               json_t **object, gasurr_error *error);

// False if the variable does not take the stored value. It may have changed between numbers and
// numeric labels. A null is a cell that was blank.
bool codec_decode_value(const Variable *variable, const json_t *stored, double *value);

// False if the stored point has a label or variable that the config lacks, or lacks a variable that
// has no `before` value. In that last case `*missing_variable`, if not nullptr, is set to its name.
bool codec_decode_point(const Config *config, const json_t *stored, double *x,
                        const char **missing_variable);

// A fast path for the above, since Jansson would take most of the time to load a study. It takes
// only the config's variables in order and without escapes, and returns false for any other text.
bool codec_decode_plain_point(const Space *space, const char *text, double *x);

// NaN for each output that is not stored as a number. `texts` may be nullptr; its entries point
// into `stored`.
void codec_decode_outputs(const Outputs *outputs, const json_t *stored, double *values,
                          const char **texts);

// A copy of one text or nullptr for each output; nullptr if there is no text at all.
const char *const *codec_copy_texts(const Outputs *outputs, const char *const *texts, Arena *arena);

// One value as a table cell. A stored cell's text points into `stored`.
OutputCell codec_get_stored_cell(const json_t *stored, const char *name);
OutputCell codec_make_value_cell(const Variable *variable, double value);

// For other programs, a measurement such as 12.50 is a number. The store keeps its spelling.
void codec_put_cell(JsonWriter *writer, const char *key, OutputCell cell);
void codec_put_stored_cell(JsonWriter *writer, const char *key, OutputCell cell);

// The members of a gasurr_estimate, in order.
constexpr size_t ESTIMATE_FIELD_COUNT = sizeof(gasurr_estimate) / sizeof(double);
extern const char *const ESTIMATE_FIELD_NAMES[ESTIMATE_FIELD_COUNT];

// An object by output name for each of those members. Outputs that are only recorded are optional.
void codec_put_estimates(JsonWriter *writer, const Outputs *outputs,
                         const gasurr_estimate *estimates, bool includes_recorded);
