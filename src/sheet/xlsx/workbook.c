#include "sheet/xlsx/workbook.h"

#include "base/names.h"
#include "sheet/xlsx/worksheet.h"

#include <string.h>

constexpr size_t MAX_WORKSHEETS = 1000;
constexpr size_t MAX_NAME_BYTES = 255; // of a worksheet, relationship or part

typedef struct {
    const char *id, *part; // `part` stays nullptr for a chart sheet
    bool hidden;
} WorksheetEntry;

// The parts that a workbook names.
typedef struct {
    Workbook workbook;
    Arena *arena;
    size_t count;
    const char *names[MAX_WORKSHEETS];
    WorksheetEntry worksheets[MAX_WORKSHEETS];
    const char *workbook_part, *strings, *styles;
    const char *link_source; // the part whose relationships are being read; "" for the package
    size_t relationship_count;
} Manifest;

static const char *copy_name(Manifest *manifest, const char *name) {
    return arena_format(manifest->arena, "%.*s", (int)MAX_NAME_BYTES, name);
}

static gasurr_status on_workbook_element(void *user, const char *name, const char **attributes,
                                         gasurr_error *error) {
    Manifest *manifest = user;
    manifest->workbook.dates_from_1904 |= xml_get_bool(attributes, "date1904");
    manifest->workbook.never_calculated |= xml_get_bool(attributes, "fullCalcOnLoad");
    if (strcmp(name, "sheet") != 0) {
        return GASURR_OK;
    }
    if (manifest->count == MAX_WORKSHEETS) {
        return package_report_too_large(&manifest->workbook.package, MAX_WORKSHEETS, "worksheets",
                                        error);
    }
    manifest->names[manifest->count] = copy_name(manifest, xml_get_attribute(attributes, "name"));
    manifest->worksheets[manifest->count++] =
        (WorksheetEntry){.id = copy_name(manifest, xml_get_attribute(attributes, "id")),
                         .hidden = strcasestr(xml_get_attribute(attributes, "state"), "hidden")};
    return arena_check(manifest->arena, error);
}

// Resolves a relationship's `target` against the part `from`. nullptr if the allocation fails.
static const char *resolve_target(const char *from, const char *target, Arena *arena) {
    int directory_length = strspn(target, "/\\") ? 0 : (int)(basename(from) - from);
    char *rest =
        arena_format(arena, "%.*s%.*s", directory_length, from, (int)MAX_NAME_BYTES, target);
    char *path = rest ? NEW(arena, char, strlen(rest) + 2) : nullptr;
    char *end = path;
    for (const char *segment; path && (segment = strsep(&rest, "/\\"));) {
        if (strcmp(segment, "..") == 0) {
            end = end > path ? strrchr(path, '/') : path;
            *end = '\0';
        } else if (*segment && strcmp(segment, ".") != 0) {
            end = stpcpy(stpcpy(end, "/"), segment);
        }
    }
    return path ? path + (end > path) : nullptr;
}

static gasurr_status on_relationship(void *user, const char *, const char **attributes,
                                     gasurr_error *error) {
    Manifest *manifest = user;
    if (++manifest->relationship_count > MAX_PARTS) {
        return package_report_too_large(&manifest->workbook.package, MAX_PARTS, "links to parts",
                                        error);
    }
    const char *type = basename(xml_get_attribute(attributes, "Type"));
    const char *part = resolve_target(manifest->link_source,
                                      xml_get_attribute(attributes, "Target"), manifest->arena);
    if (strcmp(type, "officeDocument") == 0 && !*manifest->link_source) {
        manifest->workbook_part = part;
    } else if (strcmp(type, "sharedStrings") == 0) {
        manifest->strings = part;
    } else if (strcmp(type, "styles") == 0) {
        manifest->styles = part;
    }
    for (size_t i = 0; strcmp(type, "worksheet") == 0 && i < manifest->count; i++) {
        if (strcmp(manifest->worksheets[i].id, xml_get_attribute(attributes, "Id")) == 0) {
            manifest->worksheets[i].part = part;
        }
    }
    return arena_check(manifest->arena, error);
}

// The workbook part is xl/workbook.xml only by convention.
static gasurr_status find_workbook_part(Manifest *manifest, gasurr_error *error) {
    Package *package = &manifest->workbook.package;
    manifest->workbook_part = "xl/workbook.xml";
    manifest->link_source = "";
    if (package_has_part(package, "_rels/.rels")) {
        TRY(package_visit(package, "_rels/.rels", (PartVisitor){on_relationship, nullptr, manifest},
                          error));
    }
    const char *other = package_has_part(package, "content.xml") ? "an OpenDocument (.ods) file"
                        : package_has_part(package, "xl/workbook.bin") ? "a binary (.xlsb) workbook"
                                                                       : nullptr;
    if (!other && package_has_part(package, manifest->workbook_part)) {
        TRY(package_visit(package, manifest->workbook_part,
                          (PartVisitor){on_workbook_element, nullptr, manifest}, error));
    }
    return manifest->count
               ? GASURR_OK
               : error_invalid(error, "%s is %s. Save it as .xlsx, or as \"CSV UTF-8\"",
                               package->source, other ? other : "a zip file but no workbook");
}

static gasurr_status read_manifest(Manifest *manifest, gasurr_error *error) {
    Workbook *workbook = &manifest->workbook;
    Package *package = &workbook->package;
    TRY(find_workbook_part(manifest, error));
    manifest->link_source = manifest->workbook_part;
    const char *name = basename(manifest->workbook_part);
    const char *relationships =
        arena_format(manifest->arena, "%.*s_rels/%s.rels", (int)(name - manifest->workbook_part),
                     manifest->workbook_part, name);
    TRY(arena_check(manifest->arena, error));
    TRY(package_visit(package, relationships, (PartVisitor){on_relationship, nullptr, manifest},
                      error));
    if (manifest->styles) {
        TRY(styles_read(&workbook->styles, package, manifest->styles, manifest->arena, error));
    }
    bool has_strings = manifest->strings && package_has_part(package, manifest->strings);
    return has_strings ? workbook_read_strings(workbook, manifest->strings, error) : GASURR_OK;
}

static gasurr_status read_worksheet(Manifest *manifest, size_t i, Grid *grid, gasurr_error *error) {
    Workbook *workbook = &manifest->workbook;
    const char *file = workbook->package.source;
    *grid = (Grid){.source = manifest->count == 1 ? file
                                                  : arena_format(workbook->arena, "%s#%s", file,
                                                                 manifest->names[i])};
    TRY(arena_check(workbook->arena, error));
    const char *part = manifest->worksheets[i].part;
    return part ? worksheet_read(workbook, part, grid, error) : GASURR_OK;
}

// Warns about every other worksheet that has rows below one of the required columns.
static void warn_unread_worksheets(const Manifest *manifest, const Grid *grids, const Grid *chosen,
                                   const ExpectedColumns *expected, Warnings *warnings) {
    for (size_t i = 0; i < manifest->count; i++) {
        size_t row;
        if (grids[i].rows != chosen->rows && header_search(&grids[i], expected, &row) &&
            row + 1 < grids[i].row_count) {
            warnings_add(warnings, "the %sworksheet \"%s\" is not read; to read it, give \"%s\"",
                         manifest->worksheets[i].hidden ? "hidden " : "", manifest->names[i],
                         grids[i].source);
        }
    }
}

// Two visible worksheets with all the columns are an error, since either may hold the results.
static gasurr_status choose_worksheet(Manifest *manifest, const ExpectedColumns *expected,
                                      Grid *chosen, Warnings *warnings, gasurr_error *error) {
    Grid *grids = NEW(manifest->arena, Grid, manifest->count);
    TRY(arena_check(manifest->arena, error));
    size_t max_found = 0;
    for (size_t i = 0; i < manifest->count; i++) {
        size_t row = 0;
        TRY(manifest->worksheets[i].hidden ? GASURR_OK
                                           : read_worksheet(manifest, i, &grids[i], error));
        size_t found = header_search(&grids[i], expected, &row);
        if (found && found == max_found && found == header_count_required(expected) &&
            row + 1 < grids[i].row_count) {
            return error_invalid(
                error,
                "two worksheets have the columns; give one at a time instead of the "
                "file, as \"%s\" or \"%s\"",
                chosen->source, grids[i].source);
        }
        if (grids[i].row_count && (!chosen->row_count || found > max_found)) {
            *chosen = grids[i];
            max_found = found;
        }
    }
    for (size_t i = 0; i < manifest->count; i++) {
        if (manifest->worksheets[i].hidden &&
            read_worksheet(manifest, i, &grids[i], nullptr) != GASURR_OK) {
            warnings_add(warnings, "the hidden worksheet \"%s\" is unreadable", manifest->names[i]);
        }
    }
    warn_unread_worksheets(manifest, grids, chosen, expected, warnings);
    return arena_check(warnings->arena, error);
}

gasurr_status workbook_read(Grid *grid, Bytes file, const char *worksheet,
                            const ExpectedColumns *expected, Warnings *warnings,
                            gasurr_error *error) {
    SCRATCH(scratch);
    Manifest *manifest = NEW(&scratch, Manifest, 1);
    TRY(arena_check(&scratch, error));
    manifest->arena = &scratch;
    manifest->workbook.arena = warnings->arena;
    TRY(package_open(&manifest->workbook.package, grid->source, file, &scratch, error));
    TRY(read_manifest(manifest, error));
    if (!worksheet) {
        return choose_worksheet(manifest, expected, grid, warnings, error);
    }
    size_t index;
    TRY(names_find("worksheet", manifest->names, manifest->count, worksheet, &index, error));
    return read_worksheet(manifest, index, grid, error);
}
