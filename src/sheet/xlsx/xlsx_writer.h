// Writes a table as a formatted xlsx workbook.
#pragma once

#include "sheet/output_table.h"

[[nodiscard]] gasurr_status xlsx_write(const OutputTable *table, const char *path,
                                       gasurr_error *error);
