// A study's directory, and the lock that a live run holds on it.
#pragma once

#include "base/arena.h"

// Renames the directory to DIRECTORY.1, or the next number that is free. Fails while it is locked.
[[nodiscard]] gasurr_status directory_rotate(const char *directory, gasurr_error *error);

// Acquires the lock, which lasts until it is released or the process ends, however it ends.
[[nodiscard]] gasurr_status directory_lock(const char *directory, int *lock, gasurr_error *error);

// Releases the lock and sets it to -1. Accepts -1.
void directory_unlock(int *lock);

// Tests the lock without acquiring it.
bool directory_is_locked(const char *directory);

// Rejects a store truncated to 0 bytes, as by a failed copy, which SQLite would treat as new.
[[nodiscard]] gasurr_status directory_check_store(const char *directory, const char *store_path,
                                                  gasurr_error *error);
