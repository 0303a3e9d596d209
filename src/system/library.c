#include "system/library.h"

#include "base/random.h"
#include "system/file.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// dlopen() returns an already loaded library for the same string, even if the file has been
// rebuilt. So the path spells the file's inode number in separators, "/" for a 0 bit and "./" for
// a 1.
static const char *format_unique_path(const char *path, ino_t inode, Arena *arena) {
    char separators[2 * 64 + 1] = "", *end = separators;
    for (ino_t bits = inode; bits; bits >>= 1) {
        end = stpcpy(end, bits & 1 ? "./" : "/");
    }
    const char *name = basename(path);
    return arena_format(arena, "%.*s%s%s", (int)(name - path), path, separators, name);
}

static bool write_copy(const char *path, Bytes contents) {
    FILE *file = contents.data ? fopen(path, "wbxe") : nullptr;
    bool is_written = file && fwrite(contents.data, 1, contents.size, file) == contents.size;
    return file && fclose(file) == 0 && is_written;
}

// Overwriting a mapped file in place would crash the process, so a copy is loaded and then deleted.
// It lies beside the original, where $ORIGIN finds the plugin's own libraries. Its name identifies
// the version of the file, so each version is loaded once. `*path` is set to the file that is used.
static void *open_library(const char *name, Bytes *contents, const char **path, Arena *arena) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    struct stat status = {};
    stat(name, &status);
    // dlopen() reports a file that cannot be read.
    if (!S_ISREG(status.st_mode) ||
        file_read(name, (size_t)status.st_size, arena, contents, nullptr) != GASURR_OK) {
        *contents = (Bytes){};
    }
    const char *copy =
        arena_format(arena, "%s.%d-%ju-%jd.%ld", name, getpid(), (uintmax_t)status.st_ino,
                     (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    *path = format_unique_path(name, status.st_ino, arena);
    if (arena->failed) {
        return nullptr;
    }
    pthread_mutex_lock(&mutex);
    void *library = dlopen(copy, RTLD_NOW | RTLD_NOLOAD);
    if (!library) {
        *path = write_copy(copy, *contents) ? copy : *path;
        library = dlopen(*path, RTLD_NOW | RTLD_NODELETE);
        unlink(copy);
    }
    pthread_mutex_unlock(&mutex);
    return library;
}

gasurr_status library_load_symbol(const char *path, const char *name, LibrarySymbol *symbol,
                                  gasurr_error *error) {
    SCRATCH(scratch);
    Bytes contents;
    const char *used_path;
    void *library = open_library(path, &contents, &used_path, &scratch);
    TRY(arena_check(&scratch, error));
    if (!library) {
        const char *message = dlerror();
        size_t length = strlen(used_path);
        bool has_prefix = strncmp(message, used_path, length) == 0;
        return error_invalid(error, "cannot load the plugin: %s%s", has_prefix ? path : "",
                             message + (has_prefix ? length : 0));
    }
    *symbol = (LibrarySymbol){.address = dlsym(library, name)};
    dlclose(library);
    for (size_t i = 0; i < contents.size; i += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, &contents.data[i],
               contents.size - i < sizeof word ? contents.size - i : sizeof word);
        symbol->content_hash = mix_bits(symbol->content_hash + 1) ^ word;
    }
    return GASURR_OK;
}
