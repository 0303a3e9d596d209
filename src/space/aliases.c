#include "space/aliases.h"

#include "base/names.h"
#include "base/number.h"

#include <math.h>
#include <string.h>
#include <strings.h>

const gasurr_alias *aliases_find(AliasList aliases, const char *text, size_t length,
                                 bool ignore_case) {
    for (size_t i = 0; i < aliases.count; i++) {
        const char *candidate = aliases.items[i].text;
        if ((ignore_case ? strncasecmp : strncmp)(candidate, text, length) == 0 &&
            !candidate[length]) {
            return &aliases.items[i];
        }
    }
    return nullptr;
}

double alias_get_number(const gasurr_alias *alias) {
    double value;
    return alias->value && number_parse(alias->value, &value) ? value : NAN;
}

static gasurr_status check_alias(const gasurr_alias *alias, AliasList earlier, LabelList labels,
                                 gasurr_error *error) {
    if (aliases_find(earlier, alias->text, strlen(alias->text), labels.count == 0)) {
        return error_invalid(error, "it is listed twice%s",
                             labels.count ? "" : "; letter case does not matter for a number");
    }
    for (size_t i = 0; i < labels.count; i++) {
        if (strcmp(labels.items[i], alias->text) == 0) {
            return error_invalid(error, "it is also a label; remove it from `values`");
        }
    }
    if (alias->value && labels.count) {
        return names_find("label", labels.items, labels.count, alias->value, &(size_t){}, error);
    }
    return !alias->value || isfinite(alias_get_number(alias))
               ? GASURR_OK
               : error_invalid(error, "expected a finite number or null, found \"%.200s\"",
                               alias->value);
}

gasurr_status aliases_init(AliasList *aliases, LabelList labels, Arena *arena,
                           gasurr_error *error) {
    gasurr_alias *items = NEW(arena, gasurr_alias, aliases->count);
    for (size_t i = 0; items && i < aliases->count; i++) {
        const gasurr_alias *alias = &aliases->items[i];
        TRY(alias->text ? GASURR_OK : error_invalid(error, "aliases[%zu].text is NULL", i));
        if (check_alias(alias, (AliasList){i, aliases->items}, labels, error) != GASURR_OK) {
            return error_invalid(error, "the alias \"%.200s\": %s", alias->text,
                                 error ? error->message : "");
        }
        items[i] =
            (gasurr_alias){arena_strdup(arena, alias->text), arena_strdup(arena, alias->value)};
    }
    aliases->items = items;
    return arena_check(arena, error);
}
