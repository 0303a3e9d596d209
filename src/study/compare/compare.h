// Runs each strategy of a comparison several times, and summarises their curves.
#pragma once

#include <gasurr/study.h>

// Summarises the stored runs of the config's comparison, and changes nothing. It counts as
// interrupted unless all are stored.
[[nodiscard]] gasurr_status
study_load_comparison(gasurr_study *study, gasurr_comparison *comparison, gasurr_error *error);

// Checks the objective of each listed problem and the imported curves, and runs nothing.
[[nodiscard]] gasurr_status study_check_comparison(gasurr_study *study, gasurr_error *error);
