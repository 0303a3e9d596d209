// The studies that the server may open: one config, or those directly in one directory.
#pragma once

#include "base/arena.h"
#include "base/json_writer.h"

#include <gasurr/study.h>

typedef struct {
    gasurr_study_options options; // `path` is the config or the directory
    bool is_directory;
} Catalog;

// Validates a single config.
[[nodiscard]] gasurr_status catalog_init(Catalog *catalog, const gasurr_study_options *options,
                                         gasurr_error *error);

// {"is_directory": ..., "studies": [FILE NAME, ...]}
[[nodiscard]] gasurr_status catalog_write_json(const Catalog *catalog, JsonWriter *writer,
                                               gasurr_error *error);

// Writes a new config in the directory, durably. `text` must be valid, and pass
// lab_subset_check_config().
[[nodiscard]] gasurr_status catalog_create_study(const Catalog *catalog, const char *name,
                                                 const char *text, gasurr_error *error);

// The options that open the study with this file name. Anything that the catalog does not list is
// GASURR_INVALID.
[[nodiscard]] gasurr_status catalog_find_study(const Catalog *catalog, const char *name,
                                               gasurr_study_options *options, Arena *arena,
                                               gasurr_error *error);
