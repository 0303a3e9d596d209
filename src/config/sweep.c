#include "config/sweep.h"

gasurr_status sweep_count(Reader *reader, const Node *sweep, double *count) {
    if (sweep->kind != NODE_MAPPING || !sweep->count) {
        return config_report_type_error(reader, sweep, "keys with lists, as in {s_min: [10, 30]}");
    }
    *count = 1;
    for (const Node *values = sweep->items; values < sweep->items + sweep->count; values++) {
        double value_count = (double)values->count;
        if (values->kind == NODE_MAPPING) {
            TRY(sweep_count(reader, values, &value_count));
        } else if (!values->count) {
            return config_report_type_error(reader, values, "a list of at least one value");
        }
        *count *= value_count;
    }
    return GASURR_OK;
}

static gasurr_status apply_values(Reader *reader, const Node *values, size_t index, Node *target,
                                  const char **label) {
    if (values->kind == NODE_MAPPING) {
        return sweep_apply(reader, values, index, target, label);
    }
    *target = values->items[index];
    target->key = values->key;
    if (*label) {
        *label = target->kind == NODE_SCALAR
                     ? arena_format(reader->arena, "%s %s=%s", *label, target->key, target->text)
                     : arena_format(reader->arena, "%s %s=#%zu", *label, target->key, index + 1);
    }
    return arena_check(reader->arena, reader->error);
}

gasurr_status sweep_apply(Reader *reader, const Node *sweep, size_t index, Node *entry,
                          const char **label) {
    double total, count;
    TRY(sweep_count(reader, sweep, &total));
    size_t stride = (size_t)total;
    for (const Node *values = sweep->items; values < sweep->items + sweep->count; values++) {
        const Node *given = node_find_entry(entry, values->key);
        if (given && (given->kind != NODE_MAPPING || values->kind != NODE_MAPPING)) {
            return node_invalid(values, reader->error,
                                "\"%s\" is both in the entry and in its sweep; expected one",
                                values->key);
        }
        count = (double)values->count;
        TRY(values->kind == NODE_MAPPING ? sweep_count(reader, values, &count) : GASURR_OK);
        stride /= (size_t)count;
        Node value = given ? *given : *values;
        value.count = given ? given->count : 0;
        TRY(apply_values(reader, values, index / stride, &value, label));
        TRY(node_set_entry(entry, value, reader->arena, reader->error));
        index %= stride;
    }
    return GASURR_OK;
}
