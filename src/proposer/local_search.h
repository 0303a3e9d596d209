// The local search of evolution control: offspring of the best trial, drawn in a trust region that
// shrinks as the trials converge, and screened by a local surrogate.
#pragma once

#include "proposer/proposer.h"

#define LOCAL_SEARCH_OPTION                                                                        \
    {"local_search", .words = {"adaptive", "none"}, .default_value = "adaptive"}

// Adds part of a generation that ends with `total` proposed points, by screening about
// `offspring_count` offspring. Writes each point's prediction at its index in `predictions`.
// Without an acquisition context it uses no model.
[[nodiscard]] gasurr_status local_search_add_points(ProposalContext *context, size_t total,
                                                    size_t offspring_count, double *predictions,
                                                    gasurr_error *error);
