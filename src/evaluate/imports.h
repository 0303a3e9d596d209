// Finds the files beside a script that it imports, sources or includes, directly or not.
#pragma once

#include "evaluate/code_files.h"

// `name` is the script as the config names it. The script itself is not visited.
void imports_visit(const char *name, const char *path, CodeFileVisitor *visit, void *user,
                   Arena *arena);
