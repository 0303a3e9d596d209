// The subset of configs that a browser may write.
#pragma once

#include "base/error.h"

// Accepts only keys that describe a problem, so that loading `text` reads no file, loads no plugin
// and defines no objective. It does not validate their values.
[[nodiscard]] gasurr_status lab_subset_check_config(const char *text, gasurr_error *error);
