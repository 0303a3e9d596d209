#include "evaluate/imports.h"

#include "evaluate/files.h"
#include "evaluate/program.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A statement of the shell, R or Julia, as an extended glob pattern.
static const char SOURCE_STATEMENT[] = "*([[:space:]])@(@(source|include)[ (]|. )*";

typedef struct {
    const char *path;
    const char *name; // relative to the directory of the first script
} Script;

typedef struct {
    Arena *arena;
    const char *root; // the directory of the first script, with its slash
    Script *scripts;  // each is scanned once, in this order
    size_t count, capacity;
    const char *text; // of the script that is being scanned
} ImportSearch;

// A file that the script generates would seem edited in every trial.
static bool is_written(const char *text, const char *name) {
    for (const char *match = text; (match = strstr(match, name)); match++) {
        const char *line = memrchr(text, '\n', match - text);
        line = line ? line : text;
        if (memchr(line, '>', match - line) || memmem(line, match - line, "open(", 5)) {
            return true;
        }
    }
    return false;
}

static void add_script(ImportSearch *search, const char *name) {
    char resolved[PATH_MAX];
    const char *path = name ? arena_format(search->arena, "%s%s", search->root, name) : nullptr;
    if (!path || !program_is_file(path) || !realpath(path, resolved) ||
        is_written(search->text, basename(name))) {
        return;
    }
    for (size_t i = 0; i < search->count; i++) {
        if (strcmp(search->scripts[i].path, resolved) == 0) {
            return;
        }
    }
    path = arena_strdup(search->arena, resolved);
    if (path && RESERVE(search->arena, search->scripts, search->capacity, search->count + 1)) {
        search->scripts[search->count++] = (Script){path, name};
    }
}

// Adds a.py or a/__init__.py, and so on for a.b. Leading dots are relative to the `directory`.
static void add_module(ImportSearch *search, const char *directory, const char *module) {
    Text name = {.arena = search->arena};
    text_format(&name, "%s", *module == '.' ? directory : "");
    for (module += *module == '.'; *module == '.'; module++) {
        text_format(&name, "../");
    }
    while (*module) {
        int size = (int)strcspn(module, ".");
        const char *package = text_get_string(&name);
        add_script(search, arena_format(search->arena, "%s%.*s.py", package, size, module));
        text_format(&name, "%.*s/", size, module);
        add_script(search, arena_format(search->arena, "%s__init__.py", text_get_string(&name)));
        module += size + (module[size] != '\0');
    }
}

static void scan_python_line(ImportSearch *search, const char *directory, const char *line) {
    char package[256] = "", list[1024], word[256], module[2 * 256];
    if (sscanf(line, " import%*[ ]%1023[^#;]", list) != 1 &&
        sscanf(line, " from %255s import %1023[^#;]", package, list) != 2) {
        return;
    }
    const char *dot = package[strspn(package, ".")] ? "." : "";
    for (char *rest = list; rest;) {
        if (sscanf(strsep(&rest, ",)"), "%255s", word) == 1) {
            snprintf(module, sizeof module, "%s%s%s", package, dot, word + (*word == '('));
            add_module(search, directory, module);
        }
    }
}

// In "$(dirname "$0")/a.sh" and $HERE/a.sh, the expansion is taken for the script's directory.
static void scan_source_line(ImportSearch *search, const char *directory, char *line) {
    for (const char *token; (token = strsep(&line, " \t\r\"'(),;}")) && *token != '#';) {
        token = *token == '$' ? strchrnul(token, '/') : token;
        // A virtual environment is an interpreter.
        if (fnmatch("?(*/)bin/activate", token, FNM_EXTMATCH) != 0) {
            token += strspn(token, "/");
            add_script(search, arena_format(search->arena, "%s%s", directory, token));
        }
    }
}

static void scan_script(ImportSearch *search, Script script) {
    SCRATCH(scratch);
    search->text = file_read_text(AT_FDCWD, script.path, &scratch);
    const char *directory =
        arena_format(&scratch, "%.*s", (int)(basename(script.name) - script.name), script.name);
    for (char *rest = arena_strdup(&scratch, search->text); rest && directory;) {
        char *line = strsep(&rest, "\n");
        scan_python_line(search, directory, line);
        if (strnlen(line, PATH_MAX) < PATH_MAX &&
            fnmatch(SOURCE_STATEMENT, line, FNM_EXTMATCH) == 0) {
            scan_source_line(search, directory, line);
        }
    }
    search->text = "";
    search->arena->failed |= scratch.failed;
}

void imports_visit(const char *name, const char *path, CodeFileVisitor *visit, void *user,
                   Arena *arena) {
    ImportSearch search = {.arena = arena,
                           .root = arena_format(arena, "%.*s", (int)(basename(path) - path), path),
                           .text = ""};
    add_script(&search, search.root ? basename(path) : nullptr);
    for (size_t i = 0; i < search.count; i++) {
        Script script = search.scripts[i];
        scan_script(&search, script);
        const char *label = i ? arena_format(arena, "%s (used by %s)", script.name, name) : nullptr;
        if (label) {
            visit(label, script.path, user);
        }
    }
}
