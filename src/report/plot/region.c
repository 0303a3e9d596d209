#include "report/plot/region.h"

// In pixels.
typedef struct {
    double x, y, value;
} Node;

// A category has a node at each of its two edges.
static size_t count_nodes(const SliceGrid *grid) {
    return grid->is_categorical ? 2 * grid->count : grid->count;
}

static double get_node_position(const SliceGrid *grid, size_t node, size_t *index) {
    *index = grid->is_categorical ? node / 2 : node;
    return grid->positions[*index] + (grid->is_categorical ? (double)(node % 2) - 0.5 : 0);
}

static Node get_node(const Chart *chart, const GridFunction *function, size_t column, size_t row) {
    double x = get_node_position(function->x, column, &column);
    double y = get_node_position(function->y, row, &row);
    return (Node){chart_map_x(chart, x), chart_map_y(chart, y),
                  function->values[row * function->x->count + column]};
}

// Walks around the corners, and adds the crossings of the level. An area
// also has the corners below the level.
static void trace_rectangle(Chart *chart, const Node corners[4], double level, bool is_area) {
    size_t crossing_count = 0;
    for (size_t i = 0; i < 4; i++) {
        Node from = corners[i], to = corners[(i + 1) % 4];
        if (is_area && from.value < level) {
            path_add_pixel(chart, from.x, from.y);
        }
        if ((from.value < level) != (to.value < level)) {
            double fraction = (level - from.value) / (to.value - from.value);
            path_add_pixel(chart, from.x + fraction * (to.x - from.x),
                           from.y + fraction * (to.y - from.y));
            if (!is_area && ++crossing_count % 2 == 0) {
                path_add_pixel(chart, NAN, NAN);
            }
        }
    }
    path_add_pixel(chart, NAN, NAN);
}

static bool is_edge_below(const Chart *chart, const GridFunction *function, size_t column,
                          size_t row, double level) {
    return get_node(chart, function, column, row).value < level &&
           get_node(chart, function, column, row + 1).value < level;
}

// Adjacent cells that are wholly below the level are merged, which keeps the path short.
static void trace_region(Chart *chart, Pen pen, const GridFunction *function, double level,
                         bool is_area) {
    size_t column_count = count_nodes(function->x);
    path_begin(chart, pen);
    for (size_t row = 0; row + 1 < count_nodes(function->y); row++) {
        for (size_t start = 0, end = 0; start + 1 < column_count; start = end) {
            while (end < column_count && is_edge_below(chart, function, end, row, level)) {
                end++;
            }
            end = end > start + 1 ? end - 1 : start + 1;
            const Node corners[] = {
                get_node(chart, function, start, row), get_node(chart, function, end, row),
                get_node(chart, function, end, row + 1), get_node(chart, function, start, row + 1)};
            trace_rectangle(chart, corners, level, is_area);
        }
    }
    path_end(chart);
}

void region_draw_area(Chart *chart, Pen pen, const GridFunction *function, double level) {
    trace_region(chart, pen, function, level, true);
}

void region_draw_boundary(Chart *chart, Pen pen, const GridFunction *function, double level) {
    trace_region(chart, pen, function, level, false);
}
