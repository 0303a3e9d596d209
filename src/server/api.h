// The routes under api/. Each forwards a browser's request to a method of gasurr_json_call().
#pragma once

#include "server/catalog.h"
#include "server/response.h"
#include "server/study_pool.h"

typedef enum { POOL_MONITOR, POOL_ANALYSIS, POOL_PROFILER, POOL_WRITER, POOL_COUNT } PoolIndex;

typedef struct {
    Catalog catalog;
    StudyPool pools[POOL_COUNT];
} Api;

[[nodiscard]] gasurr_status api_init(Api *api, const gasurr_study_options *options,
                                     gasurr_error *error);
void api_free(Api *api);

typedef struct Route Route;

// nullptr if there is none of that name.
const Route *api_find_route(const char *name);
bool api_route_takes_upload(const Route *route);

typedef struct {
    const Route *route;
    const char *study;      // the file name of its config
    const char *parameters; // a JSON object
    int upload_fd;          // -1 unless the route takes an upload
} ApiRequest;

Response api_handle_request(Api *api, const ApiRequest *request, Arena *arena);
