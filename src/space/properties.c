#include "space/properties.h"

#include "base/names.h"

#include <string.h>

gasurr_status properties_init(Variable *variable, const gasurr_variable *spec, Arena *arena,
                              gasurr_error *error) {
    if (spec->type != GASURR_CATEGORICAL && spec->type != GASURR_ORDINAL) {
        return error_invalid(error, "only a categorical or an ordinal can have properties");
    }
    const char **names = NEW(arena, const char *, spec->property_count);
    const double **columns = NEW(arena, const double *, spec->property_count);
    TRY(arena_check(arena, error));
    for (size_t p = 0; p < spec->property_count; p++) {
        if (!spec->properties || !spec->properties[p].values) {
            return error_invalid(error, "property %zu has no values", p + 1);
        }
        double *values = NEW(arena, double, spec->count);
        names[p] = arena_strdup(arena, spec->properties[p].name);
        TRY(arena_check(arena, error));
        for (size_t i = 0; i < spec->count; i++) { // an ordinal's numbers have been sorted
            values[variable->values ? variable_find_level(variable, spec->values[i]) : i] =
                spec->properties[p].values[i];
        }
        columns[p] = values;
    }
    variable->property_count = spec->property_count;
    variable->property_names = names;
    variable->property_values = columns;
    return names_check("property name", names, spec->property_count, nullptr, error);
}

gasurr_status properties_find(const Variable *variable, const char *name, const double **values,
                              gasurr_error *error) {
    size_t count = variable->property_count, index = count;
    if (count == 0) {
        return error_invalid(error, "\"%s\" has no `properties`; expected one named \"%.200s\"",
                             variable->name, name);
    }
    for (size_t p = 0; p < count; p++) {
        const char *known = variable->property_names[p];
        index = (index == count ? strcasecmp : strcmp)(known, name) == 0 ? p : index;
    }
    TRY(index < count
            ? GASURR_OK
            : names_find("property", variable->property_names, count, name, &index, error));
    *values = variable->property_values[index];
    for (size_t level = 0; level < variable->level_count; level++) {
        if (!isfinite((*values)[level])) {
            return error_invalid(
                error, "%s \"%.200s\" has no value for the property \"%.200s\"", variable->name,
                variable_format(variable, variable_get_level_value(variable, level),
                                &(NumberText){}),
                name);
        }
    }
    return GASURR_OK;
}
