// One run of a comparison: one strategy with one seed. Any number can execute concurrently.
#pragma once

#include "analysis/comparison.h"
#include "study/handle.h"

#include <pthread.h>

// The state that all runs of a comparison share.
typedef struct {
    gasurr_study *study;
    gasurr_callbacks callbacks;
    uint64_t seed;
    bool read_only;        // only read the runs that are stored, which `reused` counts
    pthread_mutex_t mutex; // guards the study's store, the callback, `progress` and `reused`
    gasurr_progress progress;
} Benchmark;

// The state that the runs on one problem share.
typedef struct {
    Benchmark *benchmark;
    const Config *config;
    const Curves *curves;     // for each strategy
    const StrategyLogs *logs; // likewise
    ObjectiveFingerprint fingerprint;
    bool recomputable; // then only curves are stored, else every trial
    bool true_values;
    size_t reused;
    double cost_step; // see score_get_cost_step()
} BenchmarkProblem;

// Fills in one run of the problem's curves, from the store if it is there. After a request to stop,
// they are invalid.
[[nodiscard]] gasurr_status benchmark_execute_run(BenchmarkProblem *problem, size_t strategy,
                                                  size_t repeat, gasurr_error *error);
