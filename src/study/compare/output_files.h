// The files that a finished comparison leaves in the study's directory.
#pragma once

#include "config/config.h"

#include <gasurr/comparison.h>

[[nodiscard]] gasurr_status output_files_write(const char *directory, const Config *config,
                                               const gasurr_comparison *comparison,
                                               gasurr_error *error);
