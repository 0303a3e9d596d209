#include "evaluate/code_files.h"

#include "evaluate/files.h"
#include "evaluate/placeholders.h"
#include "evaluate/program.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

// Extended glob patterns.
static const char SYSTEM_PATHS[] = "@(/bin|/sbin|/usr/@(bin|sbin|lib*|share)|/snap|/nix/store)/*";
static const char LAUNCHERS[] = "?(*/)@(srun|mpirun|mpiexec|env|nice|time|timeout|taskset|stdbuf)";
static const char CODE_FILES[] =
    "*.@(py|pyz|ipynb|sh|bash|[Rr]|jl|pl|rb|?([cm])js|ts|lua|awk|m|tcl|php|wls|jar|so)";
static const char OUTPUT_OPTIONS[] = "@(-o|?(-)-@(out|log)*)";

typedef struct {
    const char *name, *path;
    bool is_output; // the command writes it
} NamedFile;

typedef struct {
    const Config *config;
    Arena *arena;
    NamedFile *files;
    size_t count, capacity;
} CodeSearch;

typedef enum { ROLE_PROGRAM, ROLE_SCRIPT, ROLE_ARGUMENT, ROLE_OUTPUT } Role;

static bool matches_glob(const char *pattern, const char *text) {
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static bool has_executable_header(int fd) {
    char header[4] = {};
    return pread(fd, header, sizeof header, 0) > 0 &&
           (memcmp(header, "#!", 2) == 0 || memcmp(header, "\177ELF", 4) == 0);
}

static bool has_script_argument(StringList arguments) {
    for (size_t i = 1; i < arguments.count; i++) {
        if (matches_glob(CODE_FILES, arguments.items[i])) {
            return true;
        }
    }
    return false;
}

// A program on PATH that is passed a script is taken for an interpreter, whatever its name.
static const char *find_on_path(const CodeSearch *search, const char *name, Role role) {
    StringList arguments = search->config->objective.arguments;
    bool is_program = role == ROLE_PROGRAM || matches_glob(LAUNCHERS, arguments.items[0]);
    return is_program && !strchr(name, '/') && !has_script_argument(arguments)
               ? program_find_on_path(name, search->arena)
               : nullptr;
}

static void add_token(CodeSearch *search, const char *token, Role role) {
    const char *name = placeholders_expand_argument(
        token, &(TemplateContext){.config = search->config}, search->arena);
    const char *path = name ? program_resolve_path(search->config, name, search->arena) : nullptr;
    if (path && !program_is_file(path)) {
        path = find_on_path(search, name, role);
    }
    if (!path || matches_glob(SYSTEM_PATHS, path) || program_is_interpreter(path)) {
        return;
    }
    SCOPED_FD fd = file_open(AT_FDCWD, path);
    if (fd >= 0 &&
        (role != ROLE_ARGUMENT || matches_glob(CODE_FILES, path) || has_executable_header(fd)) &&
        RESERVE(search->arena, search->files, search->capacity, search->count + 1)) {
        search->files[search->count++] = (NamedFile){token, path, role == ROLE_OUTPUT};
    }
}

// Looks inside --model=a.py and inline shell code.
static void add_parts(CodeSearch *search, const char *argument) {
    constexpr char DELIMITERS[] = " \t\n=;|&()<>\"'";
    bool is_output = false;
    for (const char *next = argument; *next;) {
        size_t size = strcspn(next, DELIMITERS);
        const char *token = arena_format(search->arena, "%.*s", (int)size, next);
        if (!token) {
            return;
        }
        if (size && size < strlen(argument)) {
            add_token(search, token, is_output ? ROLE_OUTPUT : ROLE_ARGUMENT);
        }
        is_output = next[size] == '>' || (size ? matches_glob(OUTPUT_OPTIONS, token) : is_output);
        next += size + (next[size] != '\0');
    }
}

// As in `cc sim.c -o sim && ./sim`. Such a file would seem edited in every trial.
static bool is_generated(const CodeSearch *search, const char *path) {
    for (size_t i = 0; i < search->count; i++) {
        if (search->files[i].is_output && strcmp(search->files[i].path, path) == 0) {
            return true;
        }
    }
    return false;
}

void code_files_visit(const Config *config, CodeFileVisitor *visit, void *user, Arena *arena) {
    CodeSearch search = {.config = config, .arena = arena};
    StringList arguments = config->objective.arguments;
    add_token(&search, arguments.items[0], ROLE_PROGRAM);
    bool expects_script = program_is_interpreter(arguments.items[0]);
    for (size_t i = 1; i < arguments.count; i++) {
        const char *argument = arguments.items[i], *previous = arguments.items[i - 1];
        if (expects_script && strcmp(previous, "-m") == 0) {
            char *module = arena_format(arena, "%s.py", argument);
            for (char *dot; module && (dot = strchr(module, '.')) != strrchr(module, '.');) {
                *dot = '/';
            }
            add_token(&search, module, ROLE_SCRIPT);
        } else if (!matches_glob(OUTPUT_OPTIONS, previous) || strchr(previous, '=') ||
                   (expects_script && matches_glob(CODE_FILES, argument))) {
            add_token(&search, argument, expects_script ? ROLE_SCRIPT : ROLE_ARGUMENT);
            add_parts(&search, argument);
        }
        expects_script &= *argument == '-';
    }
    for (size_t i = 0; i < search.count; i++) {
        if (!is_generated(&search, search.files[i].path)) {
            visit(search.files[i].name, search.files[i].path, user);
        }
    }
}
