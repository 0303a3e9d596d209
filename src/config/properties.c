// A variable's `properties`: a mapping for each, or a table file.
#include "config/reader.h"
#include "sheet/descriptor_table.h"

#include <stdlib.h>
#include <string.h>

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const Node *)a)->key, ((const Node *)b)->key);
}

// Entries of other labels are ignored, so that a label can be dropped from `values` alone.
static gasurr_status read_property(Reader *reader, const Node *node, const Node *labels,
                                   gasurr_property *property) {
    if (node->kind != NODE_MAPPING) {
        return config_report_type_error(reader, node, "a number for each label, as {A: 1, B: 2}");
    }
    SCRATCH(scratch);
    Node *entries = COPY(&scratch, node->items, node->count);
    double *values = NEW(reader->arena, double, labels->count);
    if (!entries || !values) {
        return error_no_memory(reader->error);
    }
    qsort(entries, node->count, sizeof *entries, compare_keys);
    for (size_t i = 0; i < labels->count; i++) {
        const Node *entry = bsearch(&(Node){.key = labels->items[i].text}, entries, node->count,
                                    sizeof *entries, compare_keys);
        if (!entry) {
            return node_invalid(node, reader->error,
                                "the property \"%.200s\" has no value for \"%.200s\"; expected a "
                                "number for each of `values`",
                                node->key, labels->items[i].text);
        }
        TRY(config_read_number(reader, entry, &values[i]));
    }
    *property = (gasurr_property){node->key, values};
    return GASURR_OK;
}

gasurr_status config_read_properties(Reader *reader, const Node *entry, gasurr_variable *variable) {
    const Node *node = node_find_entry(entry, "properties");
    if (!node) {
        return GASURR_OK;
    }
    if (variable->type != GASURR_CATEGORICAL && variable->type != GASURR_ORDINAL) {
        return node_invalid(node, reader->error,
                            "only a categorical or an ordinal can have properties");
    }
    if (node->kind == NODE_SCALAR && variable->labels) {
        const char *path;
        TRY(config_read_path(reader, node, &path));
        return node_add_error_location(
            node, property_table_read(variable, path, reader->arena, reader->error), reader->error);
    }
    if (node->kind != NODE_MAPPING) {
        return config_report_type_error(
            reader, node, "a mapping such as {price: {A: 1, B: 2}}, or for labels a table file");
    }
    gasurr_property *properties = NEW(reader->arena, gasurr_property, node->count);
    TRY(arena_check(reader->arena, reader->error));
    for (size_t p = 0; p < node->count; p++) {
        TRY(read_property(reader, &node->items[p], node_find(entry, "values"), &properties[p]));
    }
    variable->property_count = node->count;
    variable->properties = properties;
    return GASURR_OK;
}
