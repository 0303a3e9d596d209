// Finds the programs and scripts that a command or worker names.
#pragma once

#include "config/config.h"

// `name` is as in the config, and `path` is absolute.
typedef void CodeFileVisitor(const char *name, const char *path, void *user);

// Interpreters, the system's own programs, generated code and data files are not visited.
void code_files_visit(const Config *config, CodeFileVisitor *visit, void *user, Arena *arena);
