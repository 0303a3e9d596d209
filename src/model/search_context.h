// What the models, the acquisition and the proposers share during one ask.
#pragma once

#include "base/options.h"
#include "base/state.h"
#include "history/cost.h"
#include "history/history.h"

typedef struct {
    const History *history;
    const Costs *costs; // optional
    const gasurr_settings *settings;
    const Options *options; // of the strategy, with its defaults
    gasurr_outliers outliers;
    const Trial *best; // of the trials without a suspected value, or nullptr
    Trials ranked;     // the elite archive, best first, without suspected trials
    Random random;     // a function of the seed and the trial count
    State state;
    State source_state; // optional: where the sources' models keep theirs, if not in `state`
    Arena *arena;       // freed after the ask
} SearchContext;

// Set the other fields first: this computes `outliers`, `best`, `ranked` and `random`.
[[nodiscard]] gasurr_status search_context_init(SearchContext *search, gasurr_error *error);

constexpr size_t ANY_OUTPUT = SIZE_MAX;

// Whether the trial's value of `output`, or of ANY_OUTPUT, is a suspected typing error.
bool search_is_outlier(const SearchContext *search, const Trial *trial, size_t output);

// The trials that have no suspected value, in order. Check the arena afterwards.
Trials search_omit_outliers(const SearchContext *search, Trials trials);
