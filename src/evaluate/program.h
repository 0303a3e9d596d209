// Finds the program of a command or worker, and the script that follows it.
#pragma once

#include "config/config.h"

// Resolves the program and the script in the expanded `argv` to paths. `generated` names the files
// of a trial's directory, which take precedence over those in the config's.
[[nodiscard]] gasurr_status program_resolve(const Config *config, const char **argv,
                                            StringList generated, Arena *arena,
                                            gasurr_error *error);

// The absolute path of a program on PATH, or nullptr.
const char *program_find_on_path(const char *name, Arena *arena);

// `path` relative to the config's directory, unless it is absolute.
const char *program_resolve_path(const Config *config, const char *path, Arena *arena);

// Whether `path`, which may be nullptr, is a regular file.
bool program_is_file(const char *path);

// Whether the file has the name of a common interpreter, such as python3.13.
bool program_is_interpreter(const char *path);
