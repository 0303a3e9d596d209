// Open study handles, which serve one call at a time. The server has a pool for each kind of work,
// so that a model fit never delays the monitor.
#pragma once

#include "base/error.h"

#include <gasurr/study.h>

#include <pthread.h>

constexpr size_t STUDY_POOL_CAPACITY = 4;

typedef struct {
    gasurr_study *study;
    char *config_path;
    uint64_t file_hash; // of the metadata of its config and store, when it was opened
} PooledStudy;

// Initialise as {.mutex = PTHREAD_MUTEX_INITIALIZER}.
typedef struct {
    pthread_mutex_t mutex;
    bool reopens_always;                      // as a CLI command does; for writes
    PooledStudy entries[STUDY_POOL_CAPACITY]; // the most recently used first
} StudyPool;

// As gasurr_json_call(), but writes the response to `stream`. It reopens a study whose config
// was edited, or whose store was replaced.
[[nodiscard]] gasurr_status study_pool_call(StudyPool *pool, const gasurr_study_options *options,
                                            const char *method, const char *parameters,
                                            FILE *stream, gasurr_error *error);

void study_pool_free(StudyPool *pool);
