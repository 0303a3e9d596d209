// The tables of a comparison. With several problems, each row but a rank's names its problem.
#pragma once

#include "analysis/comparison.h"
#include "report/result_table.h"

void comparison_tables_build_summary(ResultTable *table, const gasurr_comparison *comparison);
void comparison_tables_build_controls(ResultTable *table, const gasurr_comparison *comparison);
void comparison_tables_build_tests(ResultTable *table, const gasurr_comparison *comparison);
void comparison_tables_build_ranks(ResultTable *table, const gasurr_comparison *comparison);
