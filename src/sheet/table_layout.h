// The steps of table_find().
#pragma once

#include "sheet/table.h"

// Reads the file, and finds the header row and the requested columns.
[[nodiscard]] gasurr_status table_find_columns(Table *table, const TableRequest *request,
                                               CellErrors *errors, gasurr_error *error);

// Selects the rows of data, and warns about every other row.
[[nodiscard]] gasurr_status table_find_rows(Table *table, const TableRequest *request,
                                            gasurr_error *error);

// Whether the request says "read" for hidden rows and columns.
bool table_reads_hidden(const TableRequest *request);

// The name of that option in messages.
const char *table_get_hidden_option(const TableRequest *request);
