#include "evaluate/program.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool program_is_file(const char *path) {
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool is_executable(const char *path) {
    return program_is_file(path) && access(path, X_OK) == 0;
}

static const char *skip_dot_prefix(const char *path) {
    return strncmp(path, "./", 2) == 0 ? path + 2 : path;
}

static bool is_generated(const char *argument, StringList generated) {
    for (size_t i = 0; i < generated.count; i++) {
        if (strcmp(skip_dot_prefix(argument), skip_dot_prefix(generated.items[i])) == 0) {
            return true;
        }
    }
    return false;
}

const char *program_resolve_path(const Config *config, const char *path, Arena *arena) {
    return *path == '/' ? path
                        : arena_format(arena, "%s/%s", config->directory, skip_dot_prefix(path));
}

const char *program_find_on_path(const char *name, Arena *arena) {
    const char *search_path = getenv("PATH");
    char *rest = arena_strdup(arena, search_path ? search_path : "/usr/bin:/bin");
    while (rest) {
        const char *directory = strsep(&rest, ":");
        // The program runs in another directory, where a relative entry would resolve differently.
        const char *path =
            *directory == '/' ? arena_format(arena, "%s/%s", directory, name) : nullptr;
        if (is_executable(path)) {
            return path;
        }
    }
    return nullptr;
}

static gasurr_status find_program(const Config *config, const char **argument, Arena *arena,
                                  gasurr_error *error) {
    const char *local_path = program_resolve_path(config, *argument, arena);
    bool uses_search_path = !strchr(*argument, '/');
    const char *found = is_executable(local_path) ? local_path
                        : uses_search_path        ? program_find_on_path(*argument, arena)
                                                  : nullptr;
    TRY(arena_check(arena, error));
    if (found) {
        *argument = found;
        return GASURR_OK;
    }
    if (program_is_file(local_path)) {
        return error_invalid(error,
                             "%s: the program %s is not executable; run chmod +x on it, or put "
                             "its interpreter before it",
                             config->objective.source_location, local_path);
    }
    return error_invalid(error, "%s: cannot find the program \"%s\"; expected it at %s%s",
                         config->objective.source_location, *argument, local_path,
                         uses_search_path ? " or on PATH" : "");
}

static bool has_script_extension(const char *argument) {
    return fnmatch("[!-]*.@(py|sh|R|jl|pl|rb|js|lua)", argument, FNM_EXTMATCH) == 0;
}

bool program_is_interpreter(const char *path) {
    return fnmatch(
               "@(python|pypy|?(ba|da|z|k)sh|R?(script)|julia|perl|ruby|node|lua?(jit)|?([gm])awk|"
               "java|octave|php|tclsh)*([0-9.])",
               basename(path), FNM_EXTMATCH) == 0;
}

// The argument after the program, or after an interpreter's options, as in `python3 -u sim.py`.
// What follows another program's option may be a file that it writes.
static const char **find_script_argument(const char **argv) {
    const char **argument = argv + 1;
    while (*argument && **argument == '-') {
        argument++;
    }
    return *argument && program_is_interpreter(argv[0]) && has_script_extension(*argument) &&
                   strcmp(argument[-1], "-c") != 0
               ? argument
               : argv + 1;
}

gasurr_status program_resolve(const Config *config, const char **argv, StringList generated,
                              Arena *arena, gasurr_error *error) {
    const char **argument = find_script_argument(argv);
    if (is_generated(argv[0], generated)) {
        argv[0] = arena_format(arena, "./%s", skip_dot_prefix(argv[0]));
    } else {
        TRY(find_program(config, &argv[0], arena, error));
    }
    if (*argument && !is_generated(*argument, generated)) {
        const char *script = program_resolve_path(config, *argument, arena);
        if (program_is_file(script)) {
            *argument = script;
        } else if (script && has_script_extension(*argument) && !strchr(*argument, '{')) {
            return error_invalid(error, "%s: cannot find the script \"%s\"; expected it at %s",
                                 config->objective.source_location, *argument, script);
        }
    }
    return arena_check(arena, error);
}
