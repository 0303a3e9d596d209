// A result's own sd is stored among the trial's outputs as "NAME sd", so that corrections and
// exports keep it. A variable or output of that name takes precedence.
#pragma once

#include "config/config.h"

#include <jansson.h>

// The key of an output's sd. nullptr if the config uses that name, or if memory ran out.
const char *stored_sd_format_key(const Config *config, size_t output, Arena *arena);

// Writes each output's sd, or NaN, and returns whether there is any.
bool stored_sd_decode(const Config *config, const json_t *stored, double *noise_sds);

// The JSON object `outputs`, with the sds that are not NaN. `noise_sds` may be nullptr.
const char *stored_sd_append(const Config *config, const char *outputs, const double *noise_sds,
                             Arena *arena);
