#include "space/condition.h"

#include "base/names.h"
#include "base/text_stream.h"

#include <math.h>

static gasurr_status check_range(const Condition *condition, const Variable *variable,
                                 gasurr_error *error) {
    if (variable->labels) {
        return error_invalid(error, "\"%s\" has labels; expected a list of them", variable->name);
    }
    if (!(condition->low <= condition->high && condition->low <= variable->max &&
          condition->high >= variable->min)) {
        return error_invalid(error, "\"%s\" is never between %g and %g", variable->name,
                             condition->low, condition->high);
    }
    return GASURR_OK;
}

static gasurr_status init_condition(Condition *condition, const gasurr_condition *spec,
                                    SymbolTable symbols, Arena *arena, gasurr_error *error) {
    double *values = NEW(arena, double, spec->count);
    TRY(arena_check(arena, error));
    *condition = (Condition){
        .value_count = spec->count, .values = values, .low = spec->min, .high = spec->max};
    TRY(names_find("variable", symbols.names, symbols.count, spec->variable ? spec->variable : "",
                   &condition->variable, error));
    const Variable *variable = &symbols.variables[condition->variable];
    if (variable->item_count) {
        return error_invalid(error, "\"%s\" is a permutation, which no `when` or `forbid` can test",
                             variable->name);
    }
    for (size_t i = 0; i < spec->count; i++) {
        TRY(variable_parse(variable, spec->values[i], &values[i], error));
        TRY(variable_check_value(variable, values[i], error));
        values[i] = variable_snap(variable, values[i]);
    }
    return spec->count ? GASURR_OK : check_range(condition, variable, error);
}

gasurr_status conditions_init(Conditions *conditions, const gasurr_condition *spec, size_t count,
                              SymbolTable symbols, Arena *arena, gasurr_error *error) {
    Condition *items = NEW(arena, Condition, count);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < count; i++) {
        TRY(init_condition(&items[i], &spec[i], symbols, arena, error));
    }
    *conditions = (Conditions){count, items};
    return GASURR_OK;
}

static bool is_satisfied(const Condition *condition, double value) {
    for (size_t i = 0; i < condition->value_count; i++) {
        if (value == condition->values[i]) {
            return true;
        }
    }
    return condition->value_count == 0 && value >= condition->low && value <= condition->high;
}

bool conditions_hold(Conditions conditions, const double *x) {
    for (size_t i = 0; i < conditions.count; i++) {
        if (!is_satisfied(&conditions.items[i], x[conditions.items[i].variable])) {
            return false;
        }
    }
    return true;
}

static void print_condition(FILE *file, const Condition *condition, const Variable *variable) {
    fprintf(file, "%s is ", variable->name);
    for (size_t i = 0; i < condition->value_count; i++) {
        fprintf(file, "%s%s", i ? " or " : "",
                variable_format(variable, condition->values[i], &(NumberText){}));
    }
    if (condition->value_count > 0) {
        return;
    }
    bool has_low = isfinite(condition->low);
    fprintf(file, "at %s %s", has_low ? "least" : "most",
            number_format(has_low ? condition->low : condition->high).text);
    if (has_low && isfinite(condition->high)) {
        fprintf(file, " and at most %s", number_format(condition->high).text);
    }
}

char *conditions_format(Conditions conditions, const Variable *variables, Arena *arena) {
    TextStream text;
    if (!text_stream_open(&text, arena)) {
        return nullptr;
    }
    for (size_t i = 0; i < conditions.count; i++) {
        fputs(i ? " and " : "", text.file);
        print_condition(text.file, &conditions.items[i], &variables[conditions.items[i].variable]);
    }
    return text_stream_close(&text);
}
