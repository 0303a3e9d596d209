#include "server/api.h"

#include "base/number.h"
#include "base/text_stream.h"
#include "server/draft.h"
#include "sheet/grid.h"
#include "system/file.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef enum { TRANSFER_NONE, TRANSFER_UPLOAD, TRANSFER_DOWNLOAD } Transfer;

typedef struct {
    Api *api;
    const ApiRequest *request;
    json_t *parameters;
    Arena *arena;
    JsonWriter writer; // of the response, or of the details of an error
} Exchange;

typedef gasurr_status Handler(Exchange *exchange, gasurr_error *error);

struct Route {
    const char *name;
    Handler *handle;
    const char *method;
    PoolIndex pool;
    Transfer transfer; // of the file whose `path` the method gets
};

static gasurr_status call_study(Exchange *exchange, gasurr_error *error) {
    const Route *route = exchange->request->route;
    gasurr_study_options options;
    TRY(catalog_find_study(&exchange->api->catalog, exchange->request->study, &options,
                           exchange->arena, error));
    char *parameters = json_dumps(exchange->parameters, JSON_COMPACT);
    if (!parameters || !arena_adopt(exchange->arena, parameters, free)) {
        return error_no_memory(error);
    }
    return study_pool_call(&exchange->api->pools[route->pool], &options, route->method, parameters,
                           exchange->writer.file, error);
}

static gasurr_status list_studies(Exchange *exchange, gasurr_error *error) {
    return catalog_write_json(&exchange->api->catalog, &exchange->writer, error);
}

static gasurr_status draft_config(Exchange *exchange, gasurr_error *error) {
    return draft_write_json(exchange->parameters, &exchange->writer, error);
}

static gasurr_status create_study(Exchange *exchange, gasurr_error *error) {
    const char *text = json_string_value(json_object_get(exchange->parameters, "config"));
    json_put_literal(&exchange->writer, nullptr, "null");
    return catalog_create_study(&exchange->api->catalog, exchange->request->study, text ? text : "",
                                error);
}

// No route reaches `run` or `compare`, so no request can start an objective.
static const Route ROUTES[] = {
    {"studies", .handle = list_studies},
    {"create", .handle = create_study},
    {"draft", draft_config, .transfer = TRANSFER_UPLOAD},
    {"changes", call_study, "changes", .pool = POOL_MONITOR},
    {"progress", call_study, "view", .pool = POOL_MONITOR},
    {"stderr", call_study, "stderr", .pool = POOL_MONITOR},
    {"view", call_study, "view", .pool = POOL_ANALYSIS},
    {"profile", call_study, "profile", .pool = POOL_PROFILER},
    {"queue", call_study, "queue", .pool = POOL_WRITER},
    {"repeat", call_study, "repeat", .pool = POOL_WRITER},
    {"ask", call_study, "ask_sheet", .pool = POOL_WRITER},
    {"tell", call_study, "tell_sheet", POOL_WRITER, TRANSFER_UPLOAD},
    {"batch.xlsx", call_study, "ask_sheet", POOL_WRITER, TRANSFER_DOWNLOAD},
    {"trials.xlsx", call_study, "export_sheet", POOL_ANALYSIS, TRANSFER_DOWNLOAD},
    {"trials.csv", call_study, "export_sheet", POOL_ANALYSIS, TRANSFER_DOWNLOAD},
};

gasurr_status api_init(Api *api, const gasurr_study_options *options, gasurr_error *error) {
    for (size_t i = 0; i < POOL_COUNT; i++) {
        api->pools[i] =
            (StudyPool){.mutex = PTHREAD_MUTEX_INITIALIZER, .reopens_always = i == POOL_WRITER};
    }
    return catalog_init(&api->catalog, options, error);
}

void api_free(Api *api) {
    for (size_t i = 0; i < POOL_COUNT; i++) {
        study_pool_free(&api->pools[i]);
    }
}

const Route *api_find_route(const char *name) {
    for (size_t i = 0; i < COUNT_OF(ROUTES); i++) {
        if (strcmp(name, ROUTES[i].name) == 0) {
            return &ROUTES[i];
        }
    }
    return nullptr;
}

bool api_route_takes_upload(const Route *route) {
    return route->transfer == TRANSFER_UPLOAD;
}

static gasurr_status handle_with_path(Exchange *exchange, const char *path, gasurr_error *error) {
    if (json_object_set_new(exchange->parameters, "path", json_string(path)) != 0) {
        return error_no_memory(error);
    }
    return exchange->request->route->handle(exchange, error);
}

// The method writes into a private temporary directory, which is removed afterwards.
static gasurr_status handle_download(Exchange *exchange, Bytes *file, gasurr_error *error) {
    const char *parent = getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir;
    char *directory = arena_format(exchange->arena, "%s/gasurr-XXXXXX", parent);
    TRY(arena_check(exchange->arena, error));
    if (!mkdtemp(directory)) {
        return error_failed(error, "cannot create a directory in %s: %s", parent, strerror(errno));
    }
    const char *path =
        arena_format(exchange->arena, "%s/%s", directory, exchange->request->route->name);
    gasurr_status status = handle_with_path(exchange, path, error);
    if (status == GASURR_OK) {
        status = access(path, F_OK) == 0
                     ? file_read(path, MAX_SHEET_BYTES, exchange->arena, file, error)
                     : error_invalid(error, "there are no open trials to write");
        unlink(path);
    }
    rmdir(directory);
    return status;
}

static gasurr_status handle_exchange(Exchange *exchange, Bytes *file, gasurr_error *error) {
    const ApiRequest *request = exchange->request;
    if (!json_is_object(exchange->parameters) || json_object_get(exchange->parameters, "path")) {
        return error_invalid(error, "expected a JSON object of parameters, without a path");
    }
    switch (request->route->transfer) {
    case TRANSFER_UPLOAD:
        return handle_with_path(
            exchange, arena_format(exchange->arena, "/proc/self/fd/%d", request->upload_fd), error);
    case TRANSFER_DOWNLOAD:
        return handle_download(exchange, file, error);
    default:
        return request->route->handle(exchange, error);
    }
}

Response api_handle_request(Api *api, const ApiRequest *request, Arena *arena) {
    json_auto_t *parameters = json_loads(*request->parameters ? request->parameters : "{}",
                                         JSON_DECODE_INT_AS_REAL, nullptr);
    TextStream text;
    Exchange exchange = {api, request, parameters, arena, {.file = text_stream_open(&text, arena)}};
    if (!exchange.writer.file) {
        return (Response){};
    }
    Bytes file = {};
    gasurr_error error;
    gasurr_status status = handle_exchange(&exchange, &file, &error);
    const char *json = text_stream_close(&text);
    if (status != GASURR_OK) {
        bool has_details = api_route_takes_upload(request->route) && json && *json;
        return response_from_status(&error, has_details ? json : nullptr, arena);
    }
    return file.data ? (Response){MHD_HTTP_OK, "application/octet-stream", file.data, file.size}
                     : response_from_json(json);
}
