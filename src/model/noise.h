// Tells noisy observations from exact ones. A model's learnt noise alone cannot, since it also
// absorbs whatever is too rugged to model. The two differ between close points: ruggedness vanishes
// there, and noise does not.
#pragma once

#include "surrogate/surrogate.h"

// Each row but the first, with the nearest earlier one. The closest pair comes first.
typedef struct {
    size_t count;
    struct RowPair {
        double distance;
        size_t earlier, later;
    } *items;
} RowPairs;

[[nodiscard]] gasurr_status noise_find_pairs(RowPairs *pairs, const FeatureEncoding *encoding,
                                             const Dataset *data, Arena *arena,
                                             gasurr_error *error);

// Omits rows that repeat an earlier one almost exactly, unless some such rows disagree. They would
// force the learnt noise to 0, and leave a rugged response nothing to absorb its misfit. The
// targets span a range of 1.
[[nodiscard]] gasurr_status noise_omit_duplicates(const FeatureEncoding *encoding, RowPairs pairs,
                                                  Dataset *data, Arena *arena, gasurr_error *error);

// The Bayes factor for noise against ruggedness, as a logarithm; INFINITY if replicates disagree.
// `fitted` and `noise_sds` hold a model's mean and learnt noise at each row.
[[nodiscard]] gasurr_status noise_compute_log_evidence(RowPairs pairs, const Dataset *data,
                                                       const double *fitted,
                                                       const double *noise_sds,
                                                       double *log_evidence, gasurr_error *error);

// Whether the closest pair nearly coincides, and so do its targets.
bool noise_has_agreeing_pair(RowPairs pairs, const Dataset *data);
