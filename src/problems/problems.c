#include "problems/problems.h"

#include "base/names.h"
#include "base/number.h"

constexpr size_t MAX_BUILTIN_COUNT = 64;

static const Builtin *const BUILTINS[] = {
    &builtin_valero,        &builtin_wavy, &builtin_goldstein,
    &builtin_speed_reducer, &builtin_tour, &builtin_flow_shop,
};

static const Builtin *get_builtin(size_t index) {
    return index < COUNT_OF(BUILTINS) ? BUILTINS[index]
                                      : &builtin_test_functions[index - COUNT_OF(BUILTINS)];
}

gasurr_status builtin_find(const char *name, const Builtin **builtin, gasurr_error *error) {
    const char *names[MAX_BUILTIN_COUNT];
    size_t count = 0, index;
    for (; count < MAX_BUILTIN_COUNT && get_builtin(count)->name; count++) {
        names[count] = get_builtin(count)->name;
    }
    TRY(names_find("built-in", names, count, name, &index, error));
    *builtin = get_builtin(index);
    return GASURR_OK;
}

gasurr_status builtin_instantiate(const Builtin **builtin, BuiltinParameters parameters,
                                  Arena *arena, gasurr_error *error) {
    Builtin *instance = COPY(arena, *builtin, 1);
    TRY(arena_check(arena, error));
    TRY(instance->instantiate(instance, &parameters, arena, error));
    const char *suffix =
        parameters.instance ? arena_format(arena, " instance=%zu", parameters.instance) : "";
    TRY(arena_check(arena, error));
    instance->name = arena_format(arena, "%s dimension=%zu%s%s", instance->name,
                                  parameters.dimension, suffix, parameters.mixed ? " mixed" : "");
    *builtin = instance;
    return arena_check(arena, error);
}

void builtin_evaluate(const Builtin *builtin, const double *x, double *outputs) {
    if (builtin->evaluate) {
        builtin->evaluate(x, outputs);
    } else {
        outputs[0] = builtin->evaluate_instance(builtin->data, x);
    }
}
