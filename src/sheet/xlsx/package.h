// The zip archive of a workbook, and the XML parts in it.
#pragma once

#include "system/file.h"

typedef struct {
    const char *source; // for messages
    struct zip *zip;
    size_t unpacked; // bytes so far
} Package;

constexpr size_t MAX_PARTS = 10'000;

// It stays open until the arena is freed, and `file` must last as long.
[[nodiscard]] gasurr_status package_open(Package *package, const char *source, Bytes file,
                                         Arena *arena, gasurr_error *error);
bool package_has_part(const Package *package, const char *part);

// Returns GASURR_INVALID for a corrupt workbook.
[[nodiscard]] gasurr_status package_report_corruption(const Package *package, const char *what,
                                                      gasurr_error *error);

// Returns GASURR_INVALID for a workbook with more than `max` of `what`.
[[nodiscard]] gasurr_status package_report_too_large(const Package *package, size_t max,
                                                     const char *what, gasurr_error *error);

// Names come without their prefix. `text` is that of every <v> and <t> since the last <c>, <is>
// or <si> began, which is the value of a cell or of a shared string; it is cut just past
// MAX_CELL_BYTES. Both functions are optional.
typedef struct {
    gasurr_status (*start)(void *user, const char *name, const char **attributes,
                           gasurr_error *error);
    gasurr_status (*end)(void *user, const char *name, char *text, gasurr_error *error);
    void *user;
} PartVisitor;

[[nodiscard]] gasurr_status package_visit(Package *package, const char *part, PartVisitor visitor,
                                          gasurr_error *error);

// Checks that every part is well-formed XML.
[[nodiscard]] gasurr_status package_check(Package *package, gasurr_error *error);

// "" if the element lacks it.
const char *xml_get_attribute(const char **attributes, const char *name);

// Whether a boolean attribute is "1" or "true".
bool xml_get_bool(const char **attributes, const char *name);
