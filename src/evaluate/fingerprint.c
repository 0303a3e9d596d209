#include "evaluate/fingerprint.h"

#include "evaluate/code_files.h"
#include "evaluate/files.h"
#include "evaluate/imports.h"
#include "sheet/reader.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Stored studies hold these hashes, so the algorithm must never change.
static uint64_t hash_file(const char *path) {
    SCOPED_FD fd = file_open(AT_FDCWD, path);
    uint64_t hash = 0;
    uint64_t block[2048];
    for (ssize_t size; fd >= 0 && (size = read(fd, block, sizeof block)) > 0;) {
        memset((char *)block + size, 0, sizeof block - (size_t)size);
        hash += (uint64_t)size;
        for (size_t i = 0; i * sizeof *block < (size_t)size; i++) {
            hash = mix_bits(hash ^ block[i]);
        }
    }
    return hash;
}

static void append_files(Text *text, const char *kind, StringList paths) {
    for (size_t i = 0; i < paths.count; i++) {
        text_format(text, "; %s %s (%016" PRIx64 ")", kind, basename(paths.items[i]),
                    hash_file(paths.items[i]));
    }
}

static void append_sources(Text *text, const Config *config) {
    const Objective *objective = &config->objective;
    if (objective->result) {
        text_format(text, "; result %s", objective->result);
    }
    for (size_t i = 0; objective->sources && i < config->outputs.count; i++) {
        const OutputSource *source = &objective->sources[i];
        if (source->pattern || source->file) {
            text_format(text, "; %s from %s %s", config->outputs.items[i].name,
                        source->file ? source->file : "stdout",
                        source->pattern ? source->pattern : "");
        }
    }
}

static void append_table(Text *text, const Objective *objective) {
    char *path = arena_strdup(text->arena, objective->name);
    const char *worksheet = path ? sheet_split_path(path) : nullptr;
    text_format(text, " (%016" PRIx64 ")", path ? hash_file(path) : 0);
    if (worksheet) {
        text_format(text, "; worksheet %s", worksheet);
    }
    if (objective->hidden && strcmp(objective->hidden, "skip") == 0) {
        text_format(text, "; hidden skip");
    }
}

char *objective_format_definition(const Config *config, Arena *arena) {
    const Objective *objective = &config->objective;
    Text text = {.arena = arena};
    text_format(&text, "%s", config_get_objective_key(objective->kind));
    if (objective->kind == OBJECTIVE_BUILTIN) {
        text_format(&text, " %s; noise %s", objective->name, number_format(objective->noise).text);
    } else if (objective->kind == OBJECTIVE_TABLE) {
        append_table(&text, objective);
    } else if (objective->kind == OBJECTIVE_PLUGIN) {
        text_format(&text, " %s", basename(objective->name));
    } else {
        text_append_quoted(&text, objective->arguments);
        append_files(&text, "file", objective->files);
        append_files(&text, "template", objective->templates);
        append_sources(&text, config);
    }
    return arena->failed ? nullptr : text.data;
}

// 0 for a missing file.
static uint64_t hash_metadata(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return 0;
    }
    uint64_t hash = mix_bits(mix_bits(status.st_ino) ^ (uint64_t)status.st_size);
    return mix_bits(mix_bits(hash ^ (uint64_t)status.st_ctim.tv_sec) ^
                    (uint64_t)status.st_ctim.tv_nsec);
}

static void watch_file(ObjectiveFingerprint *fingerprint, const char *name, const char *path,
                       bool is_read_by_trials) {
    uint64_t stat_hash = hash_metadata(path);
    if (stat_hash && RESERVE(&fingerprint->arena, fingerprint->files, fingerprint->file_capacity,
                             fingerprint->file_count + 1)) {
        fingerprint->files[fingerprint->file_count++] =
            (WatchedFile){name, path, hash_file(path), stat_hash, is_read_by_trials};
    }
}

static void watch_code_file(const char *name, const char *path, void *fingerprint) {
    watch_file(fingerprint, name, path, true);
}

static void watch_script(const char *name, const char *path, void *user) {
    ObjectiveFingerprint *fingerprint = user;
    watch_code_file(name, path, fingerprint);
    imports_visit(name, path, watch_code_file, fingerprint, &fingerprint->arena);
}

static void watch_files(ObjectiveFingerprint *fingerprint, const Config *config) {
    const Objective *objective = &config->objective;
    if (objective->arguments.count) {
        code_files_visit(config, watch_script, fingerprint, &fingerprint->arena);
    }
    for (size_t i = 0; i < objective->files.count; i++) {
        watch_code_file(basename(objective->files.items[i]), objective->files.items[i],
                        fingerprint);
    }
    for (size_t i = 0; i < objective->templates.count; i++) {
        const char *path = objective->templates.items[i];
        watch_file(fingerprint, basename(path), path, false);
    }
    bool is_file = objective->kind == OBJECTIVE_TABLE || objective->kind == OBJECTIVE_PLUGIN;
    char *path = is_file ? arena_strdup(&fingerprint->arena, objective->name) : nullptr;
    if (path) {
        sheet_split_path(path);
        watch_file(fingerprint, basename(path), path, false);
    }
}

gasurr_status fingerprint_refresh(ObjectiveFingerprint *fingerprint, const Config *config,
                                  bool is_callback, gasurr_error *error) {
    if (fingerprint->implementation && fingerprint->is_callback == is_callback &&
        !fingerprint_find_edited_file(fingerprint)) {
        return GASURR_OK;
    }
    arena_free(&fingerprint->arena);
    *fingerprint = (ObjectiveFingerprint){.is_callback = is_callback};
    Arena *arena = &fingerprint->arena;
    Text sources = {.arena = arena};
    if (config->objective.kind != OBJECTIVE_NONE && is_callback) {
        fingerprint->definition = "a callback";
    } else if (config->objective.kind != OBJECTIVE_NONE) {
        watch_files(fingerprint, config);
        append_sources(&sources, config);
        fingerprint->definition = objective_format_definition(config, arena);
    } else if (!is_callback) {
        return GASURR_OK;
    }
    const char *implementation =
        implementation_format(config, is_callback, fingerprint->files, fingerprint->file_count,
                              text_get_string(&sources), arena);
    TRY(arena_check(arena, error));
    fingerprint->implementation = implementation;
    return GASURR_OK;
}

const WatchedFile *fingerprint_find_edited_file(const ObjectiveFingerprint *fingerprint) {
    for (size_t i = 0; i < fingerprint->file_count; i++) {
        WatchedFile *file = &fingerprint->files[i];
        uint64_t stat_hash = hash_metadata(file->path);
        if (stat_hash != file->stat_hash) {
            if (hash_file(file->path) != file->hash) {
                return file;
            }
            file->stat_hash = stat_hash;
        }
    }
    return nullptr;
}

bool fingerprint_was_edited_between(const ObjectiveFingerprint *fingerprint, double start_time,
                                    double end_time) {
    for (size_t i = 0; i < fingerprint->file_count; i++) {
        const WatchedFile *file = &fingerprint->files[i];
        double time = file_get_modification_time(AT_FDCWD, file->path);
        if (file->is_read_by_trials && time >= start_time && time < end_time) {
            return true;
        }
    }
    return false;
}
