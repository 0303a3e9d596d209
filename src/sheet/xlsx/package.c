#include "sheet/xlsx/package.h"

#include "base/number.h"
#include "sheet/grid.h"

#include <ctype.h>
#include <expat.h>
#include <stdint.h>
#include <string.h>
#include <zip.h>

constexpr size_t MAX_UNPACKED_BYTES = 1024 << 20;
constexpr size_t MAX_XML_DEPTH = 100;
constexpr int CHUNK_BYTES = 1 << 16;

// Expat buffers each tag until its end, and never frees a name.
constexpr size_t MAX_TAG_BYTES = 2 << 20;
constexpr size_t MAX_NAME_BYTES = 200;
constexpr size_t MAX_XML_NAMES = 5000;

gasurr_status package_report_corruption(const Package *package, const char *what,
                                        gasurr_error *error) {
    return error_invalid(error, "%s is a damaged workbook: %s. Save it again from the spreadsheet",
                         package->source, what);
}

gasurr_status package_report_too_large(const Package *package, size_t max, const char *what,
                                       gasurr_error *error) {
    return error_invalid(error, "%s is too large; expected at most %zu %s", package->source, max,
                         what);
}

static void close_zip(void *zip) {
    zip_discard(zip);
}

gasurr_status package_open(Package *package, const char *source, Bytes file, Arena *arena,
                           gasurr_error *error) {
    zip_source_t *bytes = zip_source_buffer_create(file.data, file.size, 0, nullptr);
    if (!bytes) {
        return error_no_memory(error);
    }
    *package = (Package){.source = source, .zip = zip_open_from_source(bytes, ZIP_RDONLY, nullptr)};
    if (!package->zip) {
        zip_source_free(bytes);
        return package_report_corruption(package, "its zip directory is unreadable", error);
    }
    if (!arena_adopt(arena, package->zip, close_zip)) {
        return error_no_memory(error);
    }
    return (size_t)zip_get_num_entries(package->zip, 0) <= MAX_PARTS
               ? GASURR_OK
               : package_report_too_large(package, MAX_PARTS, "parts", error);
}

// Some Windows libraries store part names with backslashes, or with a leading separator.
static bool is_part_name(const char *entry, const char *part) {
    entry += strspn(entry, "/\\");
    for (; *entry &&
           tolower((unsigned char)(*entry == '\\' ? '/' : *entry)) == tolower((unsigned char)*part);
         entry++) {
        part++;
    }
    return !*entry && !*part;
}

// The part's index in the archive, or -1.
static zip_int64_t find_part(const Package *package, const char *part) {
    zip_int64_t index = zip_name_locate(package->zip, part, 0);
    for (zip_int64_t i = 0; index < 0 && i < zip_get_num_entries(package->zip, 0); i++) {
        const char *entry = zip_get_name(package->zip, i, 0);
        index = entry && is_part_name(entry, part) ? i : -1;
    }
    return index;
}

bool package_has_part(const Package *package, const char *part) {
    return find_part(package, part) >= 0;
}

static const char *strip_prefix(const char *name) {
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *xml_get_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2) {
        if (strcmp(strip_prefix(*attributes), name) == 0 &&
            strncmp(*attributes, "xmlns:", strlen("xmlns:")) != 0) {
            return attributes[1];
        }
    }
    return "";
}

bool xml_get_bool(const char **attributes, const char *name) {
    return strpbrk(xml_get_attribute(attributes, name), "1t");
}

typedef struct {
    Package *package;
    zip_file_t *file;
    PartVisitor visitor;
    gasurr_status status; // after an error, further callbacks are ignored
    gasurr_error *error;
    char *text;
    size_t length, depth;
    size_t skipped_depth; // of the open element whose content is skipped, or 0
    bool in_text;
    size_t buffered_bytes; // bytes passed to expat since its last callback
    bool *names;           // seen so far, by 16-bit hash
    size_t name_count;
} PartParser;

static void fail_corrupt(PartParser *state, const char *what) {
    if (state->status == GASURR_OK) {
        state->status = package_report_corruption(state->package, what, state->error);
    }
}

static void fail_too_large(PartParser *state, size_t max, const char *what) {
    if (state->status == GASURR_OK) {
        state->status = package_report_too_large(state->package, max, what, state->error);
    }
}

// A collision counts two names as one, which does no harm.
static void count_name(PartParser *state, const char *name) {
    uint64_t hash = 0;
    size_t length = 0;
    for (; name[length]; length++) {
        hash = (hash ^ (unsigned char)name[length]) * 0x9E3779B97F4A7C15;
    }
    state->name_count += !state->names[hash >> 48];
    state->names[hash >> 48] = true;
    if (length > MAX_NAME_BYTES) {
        fail_too_large(state, MAX_NAME_BYTES, "bytes in the name of an XML tag");
    } else if (state->name_count > MAX_XML_NAMES) {
        fail_too_large(state, MAX_XML_NAMES, "different names in the XML of one part");
    }
}

static void on_start(void *user, const char *name, const char **attributes) {
    PartParser *state = user;
    state->buffered_bytes = 0;
    count_name(state, name);
    for (size_t i = 0; attributes[i]; i += 2) {
        count_name(state, attributes[i]);
    }
    name = strip_prefix(name);
    if (++state->depth > MAX_XML_DEPTH) {
        fail_too_large(state, MAX_XML_DEPTH, "levels of nesting");
    }
    // Phonetic readings and extensions reuse the names of value elements.
    if (!state->skipped_depth && (strcmp(name, "rPh") == 0 || strcmp(name, "extLst") == 0)) {
        state->skipped_depth = state->depth;
    }
    state->in_text = !state->skipped_depth && (strcmp(name, "v") == 0 || strcmp(name, "t") == 0);
    if (state->skipped_depth) {
        return;
    }
    if (strcmp(name, "c") == 0 || strcmp(name, "si") == 0 || strcmp(name, "is") == 0) {
        state->length = 0;
    }
    if (state->status == GASURR_OK && state->visitor.start) {
        state->status = state->visitor.start(state->visitor.user, name, attributes, state->error);
    }
}

static void on_end(void *user, const char *name) {
    PartParser *state = user;
    name = strip_prefix(name);
    bool is_skipped = state->skipped_depth;
    if (state->depth-- == state->skipped_depth) {
        state->skipped_depth = 0;
    }
    state->in_text = false;
    state->text[state->length] = '\0';
    if (state->status == GASURR_OK && state->visitor.end && !is_skipped) {
        state->status = state->visitor.end(state->visitor.user, name, state->text, state->error);
    }
}

static void on_text(void *user, const char *text, int length) {
    PartParser *state = user;
    state->buffered_bytes = 0;
    if (state->in_text) {
        size_t copied = min_size(length, MAX_CELL_BYTES + 1 - state->length);
        memcpy(state->text + state->length, text, copied);
        state->length += copied;
    }
}

static void on_doctype(void *user, const char *, const char *, const char *, int) {
    fail_corrupt(user, "it has a DOCTYPE, which no spreadsheet writes");
}

static gasurr_status check_unpacked(const Package *package, size_t more, gasurr_error *error) {
    return more <= MAX_UNPACKED_BYTES - package->unpacked
               ? GASURR_OK
               : package_report_too_large(package, MAX_UNPACKED_BYTES >> 20, "MB when unpacked",
                                          error);
}

static gasurr_status feed_parser(PartParser *state, XML_Parser parser, gasurr_error *error) {
    Package *package = state->package;
    for (int size = 1; size > 0;) {
        void *buffer = XML_GetBuffer(parser, CHUNK_BYTES);
        if (!buffer) {
            return error_no_memory(error);
        }
        size = (int)zip_fread(state->file, buffer, CHUNK_BYTES);
        if (size < 0) {
            return package_report_corruption(package, zip_file_strerror(state->file), error);
        }
        TRY(check_unpacked(package, size, error)); // the declared size may be wrong
        package->unpacked += size;
        state->buffered_bytes += size;
        if (state->buffered_bytes > MAX_TAG_BYTES) {
            fail_too_large(state, MAX_TAG_BYTES >> 20, "MB in one XML tag");
        } else if (XML_ParseBuffer(parser, size, size == 0) != XML_STATUS_OK) {
            fail_corrupt(state, XML_ErrorString(XML_GetErrorCode(parser)));
        }
        TRY(state->status);
    }
    return GASURR_OK;
}

static void close_part(void *file) {
    zip_fclose(file);
}

static gasurr_status open_part(PartParser *state, const char *name, Arena *arena,
                               gasurr_error *error) {
    Package *package = state->package;
    zip_stat_t entry;
    zip_int64_t index = find_part(package, name);
    if (index < 0 || zip_stat_index(package->zip, index, 0, &entry) != 0) {
        return package_report_corruption(package, "a part is missing", error);
    }
    if (entry.encryption_method != ZIP_EM_NONE) {
        return error_invalid(error, "%s has a password. Save it as .xlsx without one",
                             package->source);
    }
    TRY(check_unpacked(package, entry.size, error));
    state->file = zip_fopen_index(package->zip, entry.index, 0);
    if (!state->file) {
        return package_report_corruption(package, zip_strerror(package->zip), error);
    }
    return arena_adopt(arena, state->file, close_part) ? GASURR_OK : error_no_memory(error);
}

gasurr_status package_visit(Package *package, const char *part, PartVisitor visitor,
                            gasurr_error *error) {
    SCRATCH(scratch);
    PartParser state = {.package = package,
                        .visitor = visitor,
                        .error = error,
                        .text = NEW(&scratch, char, MAX_CELL_BYTES + 2),
                        .names = NEW(&scratch, bool, 1 << 16)};
    TRY(open_part(&state, part, &scratch, error));
    XML_Parser parser = scratch.failed ? nullptr : XML_ParserCreate(nullptr);
    if (!parser) {
        return error_no_memory(error);
    }
    XML_SetUserData(parser, &state);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetStartDoctypeDeclHandler(parser, on_doctype);
    gasurr_status status = feed_parser(&state, parser, error);
    XML_ParserFree(parser);
    return status;
}

gasurr_status package_check(Package *package, gasurr_error *error) {
    for (zip_int64_t i = 0; i < zip_get_num_entries(package->zip, 0); i++) {
        TRY(package_visit(package, zip_get_name(package->zip, i, 0), (PartVisitor){}, error));
    }
    return GASURR_OK;
}
