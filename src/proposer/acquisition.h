// Proposes the maximum of an acquisition function.
#pragma once

#include "acquisition/optimize/problem.h"
#include "proposer/proposer.h"

extern const OptionSpec ACQUISITION_PROPOSER_OPTIONS[];

// The problem of maximising `spec`, which must outlive it, over the admissible points.
[[nodiscard]] gasurr_status proposal_build_problem(ProposalContext *context,
                                                   const AcquisitionSpec *spec,
                                                   AcquisitionProblem *problem,
                                                   gasurr_error *error);

// The score is -INFINITY if no admissible point was found.
[[nodiscard]] gasurr_status proposal_find_maximum(ProposalContext *context,
                                                  const AcquisitionSpec *spec, Candidate *best,
                                                  gasurr_error *error);

// As proposal_add_point(), and the models treat the point as pending.
[[nodiscard]] gasurr_status proposal_add_pending_point(ProposalContext *context, double *x,
                                                       gasurr_error *error);

// Finds the maximum, and adds it if there is one.
[[nodiscard]] gasurr_status proposal_add_maximum(ProposalContext *context,
                                                 const AcquisitionSpec *spec, gasurr_error *error);

// The strategy's acquisition, with the penalties and the sd scale that `auto` takes in this step.
AcquisitionSpec proposal_get_auto_spec(const ProposalContext *context);
