// A comparison's curves as CSV.
#pragma once

#include "analysis/comparison.h"
#include "config/config.h"

#include <stdio.h>

// The best so far of each run, with a row wherever it changes and at the budget.
void curves_file_write_best(FILE *file, const Config *config, const gasurr_comparison *comparison);

// The same for IOHanalyzer's reader of custom CSV files.
void curves_file_write_iohanalyzer(FILE *file, const Config *config,
                                   const gasurr_comparison *comparison);

// Each strategy's runtime ECDF on each problem.
void curves_file_write_ecdf(FILE *file, const Config *config, const gasurr_comparison *comparison);
