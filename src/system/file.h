// Reads a user's file into memory.
#pragma once

#include "base/arena.h"

typedef struct {
    char *data; // followed by a NUL
    size_t size;
} Bytes;

// GASURR_INVALID if the file cannot be read or has more than `max_size` bytes. "-" is standard
// input.
[[nodiscard]] gasurr_status file_read(const char *path, size_t max_size, Arena *arena, Bytes *bytes,
                                      gasurr_error *error);
