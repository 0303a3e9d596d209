// Results that the search or the choice of the best excludes, so that front ends can report them.
#pragma once

#include "study/sequence.h"

// As gasurr_result.unused.
size_t exclusion_count_unused(const TrialSequence *sequence);

void exclusion_list_better(const TrialSequence *sequence, gasurr_exclusions *exclusions);

[[nodiscard]] gasurr_status exclusion_list_outliers(const TrialSequence *sequence,
                                                    gasurr_suspected_outliers *suspected,
                                                    gasurr_error *error);
