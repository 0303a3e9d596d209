// The plots of a comparison.
#pragma once

#include "analysis/comparison.h"
#include "report/report.h"

// One problem's part of a comparison, or the summary over all problems.
typedef struct {
    const Config *config;
    const gasurr_comparison *comparison;
    const char *file_suffix;  // distinguishes its plots from those of other problems
    double sign;              // 1 if a higher score is better, else -1
    const StrategyLogs *logs; // for each entry
} ComparisonData;

// Each strategy's best so far, as a median between its quartiles.
[[nodiscard]] gasurr_status section_write_convergence(Html *page, const ComparisonData *data,
                                                      gasurr_error *error);
[[nodiscard]] gasurr_status section_write_runtime_ecdf(Html *page, const ComparisonData *data,
                                                       gasurr_error *error);

// Over the baseline, or over the matched controls. It needs at least one such saving.
[[nodiscard]] gasurr_status section_write_savings(Html *page, const ComparisonData *data,
                                                  bool by_surrogate, gasurr_error *error);

// The index among the config's strategies of the standing with this index.
size_t convergence_find_entry(const ComparisonData *data, size_t standing_index);

// The class of plot.css that colours an entry in every plot.
const char *convergence_get_color(size_t entry_index);

// The line of a standing, which is the same on every problem.
Pen convergence_get_pen(Html *page, const ComparisonData *data, size_t standing_index);

// Of an axis that counts evaluations, or steps of cost.
const char *convergence_format_axis_name(Html *page, const gasurr_comparison *comparison,
                                         bool is_log);
