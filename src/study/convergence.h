// The `target` and `patience` criteria.
#pragma once

#include "study/sequence.h"

// The criterion that the results so far meet. Suspected outliers do not count.
TerminationReason convergence_check(const TrialSequence *sequence);
