// Loads a user's shared library.
#pragma once

#include "base/arena.h"

#include <stdint.h>

typedef struct {
    const void *address;   // nullptr if the library lacks the symbol
    uint64_t content_hash; // of the file
} LibrarySymbol;

// `path` contains a slash. The library stays loaded, and each version of the file is loaded once.
[[nodiscard]] gasurr_status library_load_symbol(const char *path, const char *name,
                                                LibrarySymbol *symbol, gasurr_error *error);
