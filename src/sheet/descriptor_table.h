// A sheet with a row of numbers for each label of a categorical.
#pragma once

#include "space/variable.h"

// Sets the variable's descriptors. Text columns and rows of other labels are ignored.
[[nodiscard]] gasurr_status descriptor_table_read(gasurr_variable *variable, const char *path,
                                                  Arena *arena, gasurr_error *error);

// The same for its properties, which the header names.
[[nodiscard]] gasurr_status property_table_read(gasurr_variable *variable, const char *path,
                                                Arena *arena, gasurr_error *error);
