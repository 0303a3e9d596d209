// Reports: one HTML file that opens offline, in the study's directory, with each plot also in
// plots/.
//
// Each report replaces its last version and changes no trial. It needs a study directory, and
// returns the file's path, which is valid until the study is closed.
#pragma once

#include <gasurr/model.h>

// Writes report.html, about the study's trials and its comparison, if all its runs are stored.
GASURR_API gasurr_status gasurr_study_report(gasurr_study *study, const char **path,
                                             gasurr_error *error);

// The same with the trials first, for the end of a run. It avoids a model fit by reusing the
// `result` of the last call on the study.
GASURR_API gasurr_status gasurr_study_report_run(gasurr_study *study, const gasurr_result *result,
                                                 const char **path, gasurr_error *error);

// Writes fit.html, from one ranking for each objective.
GASURR_API gasurr_status gasurr_study_report_fit(gasurr_study *study, size_t count,
                                                 gasurr_ranking *const *rankings, const char **path,
                                                 gasurr_error *error);

// A point on the report's convergence curve: the best feasible metric of the objective with index
// `goal`, within the first `evaluations` of a result. NaN while there is none.
GASURR_API double gasurr_best_after(const gasurr_study *study, const gasurr_result *result,
                                    size_t goal, size_t evaluations);
