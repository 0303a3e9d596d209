#include "sheet/xlsx/styles.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

constexpr size_t MAX_STYLES = 1'000'000; // Excel stops at 65,490

typedef struct {
    const Package *package;
    Styles *styles;
    Arena *arena;
    NumberFormat *formats; // by numFmtId, which has 16 bits
    bool in_formats, in_cell_styles;
} StyleParser;

// ECMA-376, part 1, section 18.8.30, with the East Asian and Thai formats.
static NumberFormat classify_builtin_format(size_t id) {
    bool date = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) ||
                (id >= 50 && id <= 58) || (id >= 71 && id <= 81);
    bool percent = id == 9 || id == 10 || id == 67 || id == 68;
    return date ? FORMAT_DATE : percent ? FORMAT_PERCENT : FORMAT_PLAIN;
}

// Quoted, escaped and bracketed text is ignored, as in 0.0 "mm" or [Red]0.
static NumberFormat classify_custom_format(const char *code) {
    for (const char *c = code; c && *c; c += c != nullptr) {
        if (*c == '"' || *c == '[') {
            c = strchr(c + 1, *c == '[' ? ']' : '"');
        } else if (strchr("\\_*", *c)) {
            c += c[1] != '\0';
        } else if (*c == '%') {
            return FORMAT_PERCENT;
        } else if (strchr("ymdhsYMDHS", *c)) {
            return strpbrk(code, "#?") || *code == '0' ? FORMAT_PLAIN : FORMAT_DATE;
        }
    }
    return FORMAT_PLAIN;
}

static gasurr_status on_start(void *user, const char *name, const char **attributes,
                              gasurr_error *error) {
    StyleParser *parser = user;
    Styles *styles = parser->styles;
    uint16_t id = strtoul(xml_get_attribute(attributes, "numFmtId"), nullptr, 10);
    if (parser->in_formats && strcmp(name, "numFmt") == 0) {
        parser->formats[id] = classify_custom_format(xml_get_attribute(attributes, "formatCode"));
    } else if (parser->in_cell_styles && strcmp(name, "xf") == 0) {
        if (styles->count == MAX_STYLES) {
            return package_report_too_large(parser->package, MAX_STYLES, "styles", error);
        }
        if (!RESERVE(parser->arena, styles->items, styles->capacity, styles->count + 1)) {
            return error_no_memory(error);
        }
        styles->items[styles->count++] = parser->formats[id];
    }
    parser->in_formats |= strcmp(name, "numFmts") == 0;
    parser->in_cell_styles |= strcmp(name, "cellXfs") == 0;
    return GASURR_OK;
}

static gasurr_status on_end(void *user, const char *name, char *, gasurr_error *) {
    StyleParser *parser = user;
    parser->in_formats &= strcmp(name, "numFmts") != 0;
    parser->in_cell_styles &= strcmp(name, "cellXfs") != 0;
    return GASURR_OK;
}

gasurr_status styles_read(Styles *styles, Package *package, const char *part, Arena *arena,
                          gasurr_error *error) {
    SCRATCH(scratch);
    StyleParser parser = {.package = package,
                          .styles = styles,
                          .arena = arena,
                          .formats = NEW(&scratch, NumberFormat, UINT16_MAX + 1)};
    TRY(arena_check(&scratch, error));
    for (size_t id = 0; id <= UINT8_MAX; id++) {
        parser.formats[id] = classify_builtin_format(id);
    }
    return package_visit(package, part, (PartVisitor){on_start, on_end, &parser}, error);
}
