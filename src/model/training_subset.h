// Selects the trials that a model is trained on, so that its cost is bounded in a long study.
#pragma once

#include "model/predictor.h"
#include "model/search_context.h"

// At most `max_count` of `trials`, which are in order of id: the best, the latest, those nearest to
// the best, and a random sample of the rest.
[[nodiscard]] gasurr_status training_subset_select(const SearchContext *search, Trials trials,
                                                   size_t max_count, Trials *subset,
                                                   gasurr_error *error);

// The encoded rows of `trials`, contiguous. nullptr if memory ran out.
const double *training_subset_copy_rows(const SearchContext *search, Trials trials);

// The trials that have a finite value of `output`. Check the arena afterwards.
SampleSet training_subset_copy_samples(const Space *space, Trials trials, size_t output,
                                       Arena *arena);

// As training_subset_select(), in order of id.
[[nodiscard]] gasurr_status training_subset_select_ordered(const SearchContext *search,
                                                           Trials trials, size_t max_count,
                                                           Trials *subset, gasurr_error *error);

// Each trial's curve of `output`. nullptr if it is no curve, or if a trial lacks it.
const double *const *training_subset_list_curves(const Outputs *outputs, Trials trials,
                                                 size_t output, Arena *arena);
