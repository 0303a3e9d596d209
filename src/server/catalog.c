#include "server/catalog.h"

#include "config/lab_subset.h"
#include "evaluate/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unistr.h>

constexpr size_t MAX_NAME_BYTES = 200;

static gasurr_status validate_config(const gasurr_study_options *options, gasurr_error *error) {
    gasurr_study *study;
    TRY(gasurr_study_open(options, &study, error));
    gasurr_study_close(study);
    return GASURR_OK;
}

gasurr_status catalog_init(Catalog *catalog, const gasurr_study_options *options,
                           gasurr_error *error) {
    struct stat status;
    *catalog = (Catalog){*options, stat(options->path, &status) == 0 && S_ISDIR(status.st_mode)};
    if (catalog->is_directory) {
        return options->folder || options->override_count
                   ? error_invalid(error,
                                   "%s is a directory; options that change a study need a config",
                                   options->path)
                   : GASURR_OK;
    }
    return validate_config(options, error);
}

static bool is_config_name(const char *name) {
    const char *extension = strrchr(name, '.');
    return name[0] != '.' && !strchr(name, '/') && !u8_check((const uint8_t *)name, strlen(name)) &&
           extension && (strcasecmp(extension, ".yaml") == 0 || strcasecmp(extension, ".yml") == 0);
}

// nullptr unless it is a regular file. A symbolic link could leave the directory.
static const char *find_config(const Catalog *catalog, const char *name, Arena *arena) {
    const char *path =
        is_config_name(name) ? arena_format(arena, "%s/%s", catalog->options.path, name) : nullptr;
    struct stat status;
    return path && lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? path : nullptr;
}

gasurr_status catalog_find_study(const Catalog *catalog, const char *name,
                                 gasurr_study_options *options, Arena *arena, gasurr_error *error) {
    *options = catalog->options;
    if (catalog->is_directory) {
        options->path = find_config(catalog, name, arena);
    }
    TRY(arena_check(arena, error));
    return options->path ? GASURR_OK
                         : error_invalid(error, "the directory has no study \"%.200s\"", name);
}

static gasurr_status put_directory(const Catalog *catalog, JsonWriter *writer,
                                   gasurr_error *error) {
    struct dirent **entries;
    int count = scandir(catalog->options.path, &entries, nullptr, versionsort);
    if (count < 0) {
        return error_failed(error, "cannot list %s: %s", catalog->options.path, strerror(errno));
    }
    SCRATCH(scratch);
    for (int i = 0; i < count; i++) {
        if (find_config(catalog, entries[i]->d_name, &scratch)) {
            json_put_text(writer, nullptr, entries[i]->d_name);
        }
        free(entries[i]);
    }
    free((void *)entries);
    return arena_check(&scratch, error);
}

gasurr_status catalog_write_json(const Catalog *catalog, JsonWriter *writer, gasurr_error *error) {
    json_open(writer, nullptr, '{');
    json_put_bool(writer, "is_directory", catalog->is_directory);
    json_open(writer, "studies", '[');
    if (catalog->is_directory) {
        TRY(put_directory(catalog, writer, error));
    } else {
        json_put_text(writer, nullptr, basename(catalog->options.path));
    }
    json_close(writer, ']');
    json_close(writer, '}');
    return GASURR_OK;
}

static gasurr_status write_config(int directory_fd, const char *name, const char *text,
                                  gasurr_error *error) {
    SCOPED_FD fd = openat(directory_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno == EEXIST) {
        return error_invalid(error, "%s exists; choose another name", name);
    }
    if (fd >= 0 && dprintf(fd, "%s", text) >= 0 && fsync(fd) == 0 && fsync(directory_fd) == 0) {
        return GASURR_OK;
    }
    error_set(error, GASURR_FAILED, "cannot write %s: %s", name, strerror(errno));
    if (fd >= 0) {
        unlinkat(directory_fd, name, 0);
    }
    return GASURR_FAILED;
}

gasurr_status catalog_create_study(const Catalog *catalog, const char *name, const char *text,
                                   gasurr_error *error) {
    if (!catalog->is_directory) {
        return error_invalid(error,
                             "the server has one config; serve its directory to create a study");
    }
    if (!is_config_name(name) || strlen(name) > MAX_NAME_BYTES) {
        return error_invalid(error,
                             "expected a file name of up to %zu bytes that ends in .yaml, without "
                             "a slash or a leading dot",
                             MAX_NAME_BYTES);
    }
    TRY(lab_subset_check_config(text, error));
    TRY(validate_config(&(gasurr_study_options){.text = text}, error));
    char study_directory[MAX_NAME_BYTES + sizeof ".study"];
    snprintf(study_directory, sizeof study_directory, "%.*s.study",
             (int)(strrchr(name, '.') - name), name);
    SCOPED_FD directory_fd = open(catalog->options.path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory_fd < 0) {
        return error_failed(error, "cannot open %s: %s", catalog->options.path, strerror(errno));
    }
    return file_exists(directory_fd, study_directory)
               ? error_invalid(error, "%s exists; choose another name", study_directory)
               : write_config(directory_fd, name, text, error);
}
