// Small charts for a terminal, on stderr. Each draws nothing if it has nothing to show.
#pragma once

#include "cli/cli.h"

void chart_draw_convergence(const gasurr_study *study, const gasurr_result *result);

// How many evaluations each strategy needed.
void chart_draw_evaluations(const gasurr_comparison *comparison);
