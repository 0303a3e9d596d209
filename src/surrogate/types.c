// The table of surrogates, made from the list in meson.build.
#include "surrogate/surrogate.h"

#include "base/names.h"

#define ADDRESS(type) &(type),
const SurrogateType *const SURROGATE_TYPES[] = {EACH_SURROGATE(ADDRESS)};
const size_t SURROGATE_TYPE_COUNT = COUNT_OF(SURROGATE_TYPES);

gasurr_status surrogate_find_type(const char *name, const SurrogateType **type,
                                  gasurr_error *error) {
    const char *names[COUNT_OF(SURROGATE_TYPES)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        names[i] = SURROGATE_TYPES[i]->name;
    }
    size_t index;
    TRY(names_find("surrogate", names, COUNT_OF(names), name, &index, error));
    *type = SURROGATE_TYPES[index];
    return GASURR_OK;
}
