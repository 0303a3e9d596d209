// What the store's files share: the connection, and statements that are prepared once.
#pragma once

#include "store/store.h"

#include <sqlite3.h>
#include <sys/types.h>

struct Store {
    Arena arena;
    const char *path;
    sqlite3 *database;
    pid_t owner_pid; // of the process that opened the connection
    bool has_written;
};

// Declares a statement that is reset at the end of its scope, so that it holds no lock.
#define STATEMENT [[gnu::cleanup(statement_reset)]] sqlite3_stmt
void statement_reset(sqlite3_stmt **statement);

[[nodiscard]] gasurr_status store_prepare(Store *store, const char *sql, sqlite3_stmt **statement,
                                          gasurr_error *error);

// Takes one step. `has_row` may be nullptr.
[[nodiscard]] gasurr_status store_step(Store *store, sqlite3_stmt *statement, bool *has_row,
                                       gasurr_error *error);
