// The goal `least_squares`, and its `weights`.
#include "history/curve.h"
#include "config/reader.h"
#include "sheet/curve_table.h"

// A list of numbers, or a table file whose column may be headed `name`.
static gasurr_status read_numbers(Reader *reader, const Node *node, const char *name,
                                  CurveTable *table) {
    if (node->kind == NODE_SCALAR && !number_parse(node->text, &(double){})) {
        const char *path;
        TRY(config_read_path(reader, node, &path));
        return node_add_error_location(
            node, curve_table_read(table, path, name, reader->arena, reader->error), reader->error);
    }
    if (node->kind != NODE_LIST) {
        return config_report_type_error(reader, node, "a list of numbers, or a table file");
    }
    TRY(config_check_list(reader, node, MAX_CURVE_LENGTH));
    double *values = NEW(reader->arena, double, node->count);
    TRY(arena_check(reader->arena, reader->error));
    for (size_t i = 0; i < node->count; i++) {
        TRY(config_read_number(reader, &node->items[i], &values[i]));
    }
    *table = (CurveTable){.count = node->count, .values = values};
    return GASURR_OK;
}

gasurr_status config_read_curve(Reader *reader, const Node *node, void *field) {
    gasurr_output *output = field;
    CurveTable table;
    TRY(read_numbers(reader, node, output->name, &table));
    output->goal = GASURR_MINIMIZE;
    output->curve_length = table.count;
    output->curve = table.values;
    output->weights = table.weights;
    return GASURR_OK;
}

gasurr_status config_read_weights(Reader *reader, const Node *node, void *field) {
    gasurr_output *output = field;
    if (!output->curve) {
        return node_invalid(node, reader->error, "weights need the goal least_squares");
    }
    CurveTable table;
    TRY(read_numbers(reader, node, "weight", &table));
    output->weights = table.values;
    return table.count == output->curve_length
               ? GASURR_OK
               : node_invalid(
                     node, reader->error,
                     "there are %zu weights; expected %zu, one for each value of the curve",
                     table.count, output->curve_length);
}
