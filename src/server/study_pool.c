#include "server/study_pool.h"

#include "base/random.h"

#include <gasurr/json.h>

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static uint64_t hash_config_metadata(const char *path) {
    struct stat status = {};
    (void)stat(path, &status);
    return mix_bits(mix_bits(mix_bits(status.st_ino) ^ status.st_ctim.tv_sec) ^
                    status.st_ctim.tv_nsec);
}

// 0 while the study has no store.
static uint64_t get_store_inode(const gasurr_study *study) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/study.db", gasurr_study_folder(study));
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

static void close_entry(PooledStudy *entry) {
    gasurr_study_close(entry->study);
    free(entry->config_path);
    *entry = (PooledStudy){};
}

// Moves the entry of `path` to the front, or else the least recently used one.
static PooledStudy *promote_entry(StudyPool *pool, const char *path) {
    size_t index = 0;
    while (index + 1 < STUDY_POOL_CAPACITY && pool->entries[index].study &&
           strcmp(pool->entries[index].config_path, path) != 0) {
        index++;
    }
    PooledStudy entry = pool->entries[index];
    memmove(&pool->entries[1], &pool->entries[0], index * sizeof entry);
    pool->entries[0] = entry;
    return &pool->entries[0];
}

static gasurr_status update_entry(PooledStudy *entry, const gasurr_study_options *options,
                                  gasurr_error *error) {
    uint64_t config_hash = hash_config_metadata(options->path);
    if (entry->study && strcmp(entry->config_path, options->path) == 0 &&
        entry->file_hash == (config_hash ^ get_store_inode(entry->study))) {
        return GASURR_OK;
    }
    close_entry(entry);
    entry->config_path = strdup(options->path);
    TRY(entry->config_path ? gasurr_study_open(options, &entry->study, error)
                           : error_no_memory(error));
    entry->file_hash = config_hash ^ get_store_inode(entry->study);
    return GASURR_OK;
}

gasurr_status study_pool_call(StudyPool *pool, const gasurr_study_options *options,
                              const char *method, const char *parameters, FILE *stream,
                              gasurr_error *error) {
    const char *response = nullptr;
    pthread_mutex_lock(&pool->mutex);
    PooledStudy *entry = promote_entry(pool, options->path);
    gasurr_status status = update_entry(entry, options, error);
    if (status == GASURR_OK) {
        status = gasurr_json_call(entry->study, method, parameters, nullptr, &response, error);
    }
    fputs(response ? response : "", stream);
    if (pool->reopens_always) {
        close_entry(entry);
    }
    pthread_mutex_unlock(&pool->mutex);
    return status;
}

void study_pool_free(StudyPool *pool) {
    for (size_t i = 0; i < STUDY_POOL_CAPACITY; i++) {
        close_entry(&pool->entries[i]);
    }
    pthread_mutex_destroy(&pool->mutex);
}
