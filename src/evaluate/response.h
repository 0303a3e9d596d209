// The request line that carries a point to an objective, and the response that carries its outputs.
#pragma once

#include "evaluate/evaluator.h"
#include "evaluate/text.h"

constexpr size_t MAX_RESPONSE_BYTES = 1 << 20;

// Appends one JSON object and a newline.
void response_append_request(Text *text, const Space *space, const double *x);

// Whether `text` starts with the request for `x`, in any order of variables.
bool response_matches_request(const char *text, const Space *space, const double *x);

// Destination of a trial's outputs.
typedef struct {
    double *numbers;
    const char **texts; // for a recorded output that its number does not reproduce
    Arena *arena;       // owns the texts
    Binding *binding;   // optional: set by a positional response
} OutputBuffer;

// Stores an unquoted token as output `index`. False if the output is required and the token is not
// a number. A recorded output keeps its spelling, as sheet/recorded_text.h describes. The token of
// a curve has all its values; an invalid one is kept as text, with a number of NaN.
bool response_store_token(const char *token, const Outputs *outputs, size_t index,
                          OutputBuffer buffer);

// Parses a JSON object keyed by output name, or numbers in order, into the outputs in `output_mask`
// (all if nullptr). The numbers may be those of all outputs or of the masked ones alone.
// GASURR_INVALID quotes a malformed response; NaN and infinity are well formed.
[[nodiscard]] gasurr_status response_parse(const char *response, const Outputs *outputs,
                                           const bool *output_mask, OutputBuffer buffer,
                                           gasurr_error *error);

// How many lines of `text` are well-formed responses.
size_t response_count_valid_lines(const char *text, const Outputs *outputs);

// The index of the output in `output_mask` if that is a curve and the only one; else SIZE_MAX.
size_t response_find_lone_curve(const Outputs *outputs, const bool *output_mask);
