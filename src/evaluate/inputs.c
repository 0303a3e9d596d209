#include "evaluate/inputs.h"

#include "evaluate/files.h"
#include "evaluate/program.h"
#include "evaluate/response.h"
#include "system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

static const char *const RESERVED_FILES[] = {"stdin",      "stdout",     "stderr", ".lock",
                                             ".started",   ".status",    ".job",   ".supervise",
                                             ".slurm.log", ".sbatch.log"};

typedef struct {
    size_t count;
    const char **items;
} FileNames;

static gasurr_status add_input_files(FileNames *generated, StringList paths, const char *kind,
                                     const char *location, gasurr_error *error) {
    for (size_t i = 0; i < paths.count; i++) {
        SCOPED_FD fd = file_open(AT_FDCWD, paths.items[i]);
        if (fd < 0) {
            return error_invalid(error, "%s: cannot read the %s %s: %s", location, kind,
                                 paths.items[i], strerror(errno));
        }
        const char *name = basename(paths.items[i]);
        for (size_t j = 0; j < generated->count; j++) {
            if (strcmp(name, generated->items[j]) == 0) {
                return error_invalid(error,
                                     "%s: a trial's directory already has a file named \"%s\"; "
                                     "rename the %s %s",
                                     location, name, kind, paths.items[i]);
            }
        }
        generated->items[generated->count++] = name;
    }
    return GASURR_OK;
}

// Trials that shared a result file would read each other's results.
static gasurr_status add_result_file(FileNames *generated, const char *file, const char *location,
                                     gasurr_error *error) {
    if (!file) {
        return GASURR_OK;
    }
    bool is_outside = *file == '/' || strstr(file, "../") || strstr(file, "{config_dir}");
    if (is_outside && !strstr(file, "{trial}")) {
        return error_invalid(error,
                             "%s: every trial would read the same file \"%s\"; expected a path "
                             "inside the trial's directory, or one with {trial} in it",
                             location, file);
    }
    generated->items[generated->count++] = file;
    return GASURR_OK;
}

// The files that a trial's directory is known to contain.
static gasurr_status list_generated_files(const Config *config, FileNames *generated, Arena *arena,
                                          gasurr_error *error) {
    const Objective *objective = &config->objective;
    size_t capacity = COUNT_OF(RESERVED_FILES) + objective->files.count +
                      objective->templates.count + config->outputs.count + 1;
    *generated = (FileNames){COUNT_OF(RESERVED_FILES), NEW(arena, const char *, capacity)};
    TRY(arena_check(arena, error));
    memcpy(generated->items, RESERVED_FILES, sizeof RESERVED_FILES);
    TRY(add_input_files(generated, objective->files, "file", objective->source_location, error));
    TRY(add_input_files(generated, objective->templates, "template", objective->source_location,
                        error));
    for (size_t i = 0; i < config->outputs.count; i++) {
        TRY(add_result_file(generated, objective->sources[i].file,
                            objective->sources[i].source_location, error));
    }
    return add_result_file(generated, objective->result, objective->source_location, error);
}

static gasurr_status read_templates(Inputs *inputs, Arena *arena, gasurr_error *error) {
    const Objective *objective = &inputs->config->objective;
    size_t count = objective->templates.count;
    Template *sources = NEW(arena, Template, count + objective->arguments.count);
    mode_t *modes = NEW(arena, mode_t, count);
    TRY(arena_check(arena, error));
    for (size_t i = 0, total = 0; i < count; i++) {
        const char *path = objective->templates.items[i];
        Bytes bytes;
        TRY(file_read(path, MAX_TEMPLATE_BYTES, arena, &bytes, error));
        total += bytes.size;
        if (total > MAX_TEMPLATE_BYTES) {
            return error_invalid(error,
                                 "%s: with %s the templates are too large; expected at most %zu MB "
                                 "in all. List one without placeholders under files",
                                 objective->source_location, path, MAX_TEMPLATE_BYTES >> 20);
        }
        sources[i] = (Template){path, bytes.data, bytes.size, .is_template = true};
        struct stat status;
        modes[i] = stat(path, &status) == 0 ? status.st_mode : 0666;
    }
    for (size_t i = 0; i < objective->arguments.count; i++) {
        const char *argument = objective->arguments.items[i];
        sources[count++] = (Template){objective->source_location, argument, strlen(argument),
                                      .is_template = false};
    }
    inputs->templates = sources;
    inputs->modes = modes;
    return placeholders_check(sources, count, inputs->config, error);
}

static gasurr_status resolve_arguments(Inputs *inputs, FileNames generated, Arena *arena,
                                       gasurr_error *error) {
    const Config *config = inputs->config;
    StringList configured = config->objective.arguments;
    if (placeholders_has_variable(configured.items[0], config)) {
        return error_invalid(error,
                             "%s: the program \"%s\" depends on a variable; expected a fixed "
                             "program, such as a script that takes the variable as an argument",
                             config->objective.source_location, configured.items[0]);
    }
    inputs->arguments = NEW(arena, const char *, configured.count + 1);
    for (size_t i = 0; inputs->arguments && i < configured.count; i++) {
        inputs->arguments[i] = placeholders_expand_argument(
            configured.items[i], &(TemplateContext){.config = config}, arena);
    }
    TRY(arena_check(arena, error));
    return program_resolve(config, inputs->arguments,
                           (StringList){generated.count, generated.items}, arena, error);
}

gasurr_status inputs_open(Inputs *inputs, const Config *config, Arena *arena, gasurr_error *error) {
    *inputs = (Inputs){.config = config};
    FileNames generated;
    TRY(list_generated_files(config, &generated, arena, error));
    TRY(resolve_arguments(inputs, generated, arena, error));
    return read_templates(inputs, arena, error);
}

StringList inputs_build_arguments(const Inputs *inputs, const TemplateContext *context,
                                  Arena *arena) {
    StringList configured = inputs->config->objective.arguments;
    const char **arguments = NEW(arena, const char *, configured.count);
    for (size_t i = 0; arguments && i < configured.count; i++) {
        // An argument is expanded only once, since a path may contain braces.
        bool is_constant = !placeholders_has_variable(configured.items[i], inputs->config) &&
                           !strstr(configured.items[i], "{trial");
        arguments[i] = is_constant
                           ? inputs->arguments[i]
                           : placeholders_expand_argument(configured.items[i], context, arena);
    }
    return (StringList){configured.count, arguments};
}

gasurr_status inputs_write(const Inputs *inputs, const TemplateContext *context, int directory_fd,
                           const char *path, gasurr_error *error) {
    const Objective *objective = &inputs->config->objective;
    SCRATCH(scratch);
    for (size_t i = 0; i < objective->files.count; i++) {
        const char *file = objective->files.items[i];
        if (!file_copy(file, directory_fd, basename(file))) {
            return error_failed(error, "cannot copy %s to %s: %s", file, path, strerror(errno));
        }
    }
    Text text = {.arena = &scratch};
    for (size_t i = 0; i < objective->templates.count; i++, text.size = 0) {
        const Template *template = &inputs->templates[i];
        placeholders_expand(&text, template->data, template->size, context);
        TRY(arena_check(&scratch, error));
        if (!file_write(directory_fd, basename(template->location), &text, inputs->modes[i])) {
            return error_failed(error, "cannot write %s/%s: %s", path, basename(template->location),
                                strerror(errno));
        }
    }
    response_append_request(&text, &inputs->config->space, context->x);
    TRY(arena_check(&scratch, error));
    return file_write(directory_fd, "stdin", &text, 0666)
               ? GASURR_OK
               : error_failed(error, "cannot write %s/stdin: %s", path, strerror(errno));
}
