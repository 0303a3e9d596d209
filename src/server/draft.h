// gasurr_draft_config() with JSON parameters and a JSON response.
#pragma once

#include "base/json_writer.h"

#include <gasurr/status.h>

#include <jansson.h>

// `parameters` has a `path`, and optionally `name`, `worksheet`, `encoding`, `hidden`, and the
// arrays `maximize` and `minimize`.
[[nodiscard]] gasurr_status draft_write_json(json_t *parameters, JsonWriter *writer,
                                             gasurr_error *error);
