// Bayesian and surrogate-assisted optimisation of expensive black-box functions. This header
// includes the whole API.
//
// No function prints, exits or aborts. One handle serves one thread at a time, and separate
// handles share nothing.
#pragma once

#include <gasurr/check.h>
#include <gasurr/comparison.h>
#include <gasurr/draft.h>
#include <gasurr/json.h>
#include <gasurr/lab.h>
#include <gasurr/model.h>
#include <gasurr/optimizer.h>
#include <gasurr/permutation.h>
#include <gasurr/plan.h>
#include <gasurr/problem.h>
#include <gasurr/report.h>
#include <gasurr/search_plugin.h>
#include <gasurr/status.h>
#include <gasurr/study.h>
#include <gasurr/write.h>
