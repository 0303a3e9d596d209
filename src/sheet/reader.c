#include "sheet/reader.h"

#include "sheet/csv_reader.h"
#include "sheet/xlsx/workbook.h"

#include <string.h>
#include <sys/stat.h>

static bool starts_with(Bytes file, const char *magic) {
    return strncmp(file.data, magic, strlen(magic)) == 0;
}

// Both a file's name and a worksheet's name may contain '#', so the file system decides.
const char *sheet_split_path(char *path) {
    struct stat file;
    if (stat(path, &file) == 0) {
        return nullptr;
    }
    for (char *mark = path; (mark = strchr(mark, '#')); *mark++ = '#') {
        *mark = '\0';
        if (strcmp(path, "-") == 0 || (stat(path, &file) == 0 && !S_ISDIR(file.st_mode))) {
            return mark + 1;
        }
    }
    return nullptr;
}

gasurr_status sheet_read_named(Grid *grid, const char *path, const char *display_name,
                               const char *encoding, const ExpectedColumns *expected,
                               Warnings *warnings, gasurr_error *error) {
    Arena *arena = warnings->arena;
    char *name = arena_strdup(arena, path);
    TRY(arena_check(arena, error));
    const char *worksheet = sheet_split_path(name);
    *grid = (Grid){.source = display_name             ? display_name
                             : strcmp(name, "-") == 0 ? "standard input"
                                                      : name};
    SCRATCH(scratch);
    Bytes file;
    TRY(file_read(name, MAX_SHEET_BYTES, &scratch, &file, error));
    if (starts_with(file, "\xD0\xCF\x11\xE0")) {
        return error_invalid(error,
                             "%s is an old .xls workbook, or one with a password. Save it as "
                             ".xlsx without a password, or as \"CSV UTF-8\"",
                             grid->source);
    }
    if (starts_with(file, "PK\3\4")) {
        return workbook_read(grid, file, worksheet, expected, warnings, error);
    }
    arena_transfer(&scratch, arena, file.data);
    return worksheet ? error_invalid(error, "%s is no workbook, so it has no worksheet \"%.200s\"",
                                     grid->source, worksheet)
                     : csv_read(grid, file, encoding, expected, arena, error);
}
