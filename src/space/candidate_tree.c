// The k-d tree of a candidate list, which finds a row and the nearest rows.
#include "space/candidates.h"

#include <stdlib.h>
#include <string.h>

constexpr size_t MAX_LEAF_ROWS = 32;
constexpr size_t SPLIT_SAMPLE_COUNT = 17;

// A search for the nearest rows ends once it has visited so many, and so many for each it returns.
constexpr size_t MIN_VISITED_ROWS = 512;
constexpr size_t VISITED_ROWS_PER_RESULT = 16;
constexpr size_t MAX_QUEUED_NODES = 512;

typedef struct CandidateNode {
    double threshold; // a row whose key is below it belongs to the left child
    uint32_t variable;
    uint32_t left;       // the right child follows it; 0 in a leaf
    uint32_t first, end; // the rows of a leaf
} CandidateNode;

// An inactive value sorts first.
static double get_key(double value) {
    return isnan(value) ? -INFINITY : value;
}

static double compute_difference2(const Variable *variable, double a, double b) {
    if (get_key(a) == get_key(b) || variable->role) {
        return 0;
    }
    if (!isfinite(a - b) || variable->type == GASURR_CATEGORICAL || variable->item_count) {
        return 1;
    }
    return variable->log || variable->values || variable->level_count == 1
               ? square(variable_to_unit(variable, a) - variable_to_unit(variable, b))
               : square((a - b) / (variable->max - variable->min));
}

// The first variable without a role in which two points differ, or SIZE_MAX.
static size_t find_difference(const Space *space, const double *a, const double *b) {
    for (size_t v = 0; v < space->variable_count; v++) {
        if (get_key(a[v]) != get_key(b[v]) && !space->variables[v].role) {
            return v;
        }
    }
    return SIZE_MAX;
}

typedef struct {
    const Space *space;
    CandidateList *list; // `row_count` counts the rows of the finished leaves
    Arena *arena;
    size_t node_count, node_capacity;
} TreeBuilder;

static void swap_rows(CandidateList *list, size_t i, size_t j) {
    double *a = &list->points[i * list->dimension], *b = &list->points[j * list->dimension];
    for (size_t v = 0; v < list->dimension; v++) {
        double value = a[v];
        a[v] = b[v];
        b[v] = value;
    }
    uint32_t index = list->source_indices[i];
    list->source_indices[i] = list->source_indices[j];
    list->source_indices[j] = index;
}

// Splits at the median of the variable that varies most in a sample. False if there is none.
static bool choose_median_split(const TreeBuilder *builder, CandidateNode *node) {
    const double *sample[SPLIT_SAMPLE_COUNT];
    for (size_t i = 0; i < SPLIT_SAMPLE_COUNT; i++) {
        size_t offset = i * (node->end - node->first) / SPLIT_SAMPLE_COUNT;
        sample[i] = candidates_get_point(builder->list, node->first + offset);
    }
    double max_spread = 0;
    for (uint32_t v = 0; v < builder->list->dimension; v++) {
        double spread = 0;
        for (size_t i = 0; i < SPLIT_SAMPLE_COUNT; i++) {
            const double *other = sample[(i + SPLIT_SAMPLE_COUNT / 2) % SPLIT_SAMPLE_COUNT];
            spread += compute_difference2(&builder->space->variables[v], sample[i][v], other[v]);
        }
        node->variable = spread > max_spread ? v : node->variable;
        max_spread = fmax(max_spread, spread);
    }
    double keys[SPLIT_SAMPLE_COUNT];
    for (size_t i = 0; i < SPLIT_SAMPLE_COUNT; i++) {
        keys[i] = get_key(sample[i][node->variable]);
    }
    qsort(keys, SPLIT_SAMPLE_COUNT, sizeof *keys, compare_numbers);
    size_t median = SPLIT_SAMPLE_COUNT / 2;
    while (median + 1 < SPLIT_SAMPLE_COUNT && keys[median] == keys[0]) {
        median++;
    }
    node->threshold = keys[median];
    return max_spread > 0;
}

// Splits between the first row and one that differs. False if all rows are equal.
static bool choose_any_split(const TreeBuilder *builder, CandidateNode *node) {
    const double *first = candidates_get_point(builder->list, node->first);
    for (size_t i = node->first + 1; i < node->end; i++) {
        const double *other = candidates_get_point(builder->list, i);
        size_t v = find_difference(builder->space, first, other);
        if (v != SIZE_MAX) {
            node->variable = (uint32_t)v;
            node->threshold = fmax(get_key(first[v]), get_key(other[v]));
            return true;
        }
    }
    return false;
}

// Returns the first row of the right child.
static uint32_t partition_rows(CandidateList *list, const CandidateNode *node) {
    uint32_t low = node->first, high = node->end;
    while (low < high) {
        if (get_key(candidates_get_point(list, low)[node->variable]) < node->threshold) {
            low++;
        } else if (get_key(candidates_get_point(list, --high)[node->variable]) < node->threshold) {
            swap_rows(list, low++, high);
        }
    }
    return low;
}

static size_t find_in_leaf(const Space *space, const CandidateList *list, const CandidateNode *leaf,
                           const double *x) {
    for (size_t i = leaf->first; i < leaf->end; i++) {
        if (find_difference(space, x, candidates_get_point(list, i)) == SIZE_MAX) {
            return i;
        }
    }
    return SIZE_MAX;
}

// Equal rows share a leaf, which keeps the first that was given. Later leaves close the gaps.
static void finish_leaf(const TreeBuilder *builder, CandidateNode *leaf) {
    CandidateList *list = builder->list;
    size_t first = leaf->first, end = leaf->end;
    leaf->first = leaf->end = (uint32_t)list->row_count;
    for (size_t i = first; i < end; i++) {
        size_t equal = find_in_leaf(builder->space, list, leaf, candidates_get_point(list, i));
        if (equal == SIZE_MAX) {
            swap_rows(list, leaf->end++, i);
        } else if (list->source_indices[i] < list->source_indices[equal]) {
            swap_rows(list, equal, i);
        }
    }
    list->row_count = leaf->end;
}

// Builds the subtree of a node whose rows are set. False if memory ran out.
static bool build_subtree(TreeBuilder *builder, size_t index) {
    CandidateList *list = builder->list;
    if (!RESERVE(builder->arena, list->nodes, builder->node_capacity, builder->node_count + 2)) {
        return false;
    }
    CandidateNode *node = &list->nodes[index];
    if (node->end - node->first <= MAX_LEAF_ROWS ||
        !(choose_median_split(builder, node) || choose_any_split(builder, node))) {
        finish_leaf(builder, node);
        return true;
    }
    uint32_t middle = partition_rows(list, node), left = (uint32_t)builder->node_count;
    builder->node_count += 2;
    node->left = left;
    list->nodes[left] = (CandidateNode){.first = node->first, .end = middle};
    list->nodes[left + 1] = (CandidateNode){.first = middle, .end = node->end};
    return build_subtree(builder, left) && build_subtree(builder, left + 1);
}

gasurr_status candidates_build_tree(CandidateList *list, const Space *space, Arena *arena,
                                    gasurr_error *error) {
    size_t given_count = list->row_count;
    list->nodes = COPY(arena, &(CandidateNode){.end = (uint32_t)given_count}, 1);
    list->row_count = 0;
    TreeBuilder builder = {space, list, arena, .node_count = 1, .node_capacity = 1};
    if (!list->nodes || !build_subtree(&builder, 0)) {
        return error_no_memory(error);
    }
    list->duplicate_count = given_count - list->row_count;
    return GASURR_OK;
}

static bool is_right_of(const CandidateNode *node, const double *x) {
    return get_key(x[node->variable]) >= node->threshold;
}

size_t candidates_find(const Space *space, const double *x) {
    const CandidateList *list = space->candidates;
    const CandidateNode *node = list->nodes;
    while (node->left) {
        node = &list->nodes[node->left + is_right_of(node, x)];
    }
    return find_in_leaf(space, list, node, x);
}

typedef struct {
    const Space *space;
    const double *x;
    NearestQuery query;
    size_t found_count, *indices;
    double distances2[MAX_NEAREST_COUNT];
    size_t queued_count;
    struct QueuedNode {
        const CandidateNode *node;
        double distance2; // summed over the splits that separate it from `x`
    } queue[MAX_QUEUED_NODES];
} NearestSearch;

static void visit_rows(NearestSearch *search, size_t first, size_t end) {
    const Space *space = search->space;
    const NearestQuery *query = &search->query;
    for (size_t i = first; i < end; i++) {
        const double *row = candidates_get_point(space->candidates, i);
        bool is_full = search->found_count == query->count;
        double limit = is_full ? search->distances2[query->count - 1] : INFINITY, distance2 = 0;
        for (size_t v = 0; v < space->variable_count && distance2 < limit; v++) {
            distance2 += compute_difference2(&space->variables[v], search->x[v], row[v]);
        }
        if ((is_full && distance2 >= limit) ||
            (query->accepts && !query->accepts(query->user, row))) {
            continue;
        }
        search->found_count += !is_full;
        size_t slot = search->found_count - 1;
        for (; slot > 0 && search->distances2[slot - 1] > distance2; slot--) {
            search->distances2[slot] = search->distances2[slot - 1];
            search->indices[slot] = search->indices[slot - 1];
        }
        search->distances2[slot] = distance2;
        search->indices[slot] = i;
    }
}

// Descends from the nearest queued node to a leaf, and queues the other child of each node.
static const CandidateNode *pop_nearest_leaf(NearestSearch *search) {
    struct QueuedNode *nearest = search->queue;
    for (size_t i = 1; i < search->queued_count; i++) {
        nearest = search->queue[i].distance2 < nearest->distance2 ? &search->queue[i] : nearest;
    }
    struct QueuedNode start = *nearest;
    *nearest = search->queue[--search->queued_count];
    const CandidateNode *node = start.node;
    while (node->left) {
        const CandidateNode *children = &search->space->candidates->nodes[node->left];
        bool is_right = is_right_of(node, search->x);
        const Variable *variable = &search->space->variables[node->variable];
        double gap2 =
            variable->type == GASURR_CATEGORICAL
                ? 1
                : compute_difference2(variable, search->x[node->variable], node->threshold);
        if (search->queued_count < MAX_QUEUED_NODES) {
            search->queue[search->queued_count++] =
                (struct QueuedNode){&children[!is_right], start.distance2 + gap2};
        }
        node = &children[is_right];
    }
    return node;
}

// Best-bin-first search (Beis and Lowe 1997).
size_t candidates_find_nearest(const Space *space, const double *x, NearestQuery query,
                               size_t *indices) {
    NearestSearch search = {space,
                            x,
                            query,
                            .indices = indices,
                            .queued_count = 1,
                            .queue = {{.node = space->candidates->nodes}}};
    size_t max_visited = max_size(MIN_VISITED_ROWS, VISITED_ROWS_PER_RESULT * query.count);
    for (size_t visited_count = 0; visited_count < max_visited && search.queued_count > 0;) {
        const CandidateNode *leaf = pop_nearest_leaf(&search);
        visit_rows(&search, leaf->first, leaf->end);
        visited_count += leaf->end - leaf->first;
    }
    if (search.found_count == 0) {
        visit_rows(&search, 0, space->candidates->row_count);
    }
    return search.found_count;
}

bool candidates_snap_point(const Space *space, NearestQuery query, double *x) {
    const CandidateList *list = space->candidates;
    size_t index = candidates_find(space, x);
    bool is_accepted =
        index != SIZE_MAX &&
        (!query.accepts || query.accepts(query.user, candidates_get_point(list, index)));
    query.count = 1;
    if (!is_accepted && candidates_find_nearest(space, x, query, &index) == 0) {
        return false;
    }
    memcpy(x, candidates_get_point(list, index), list->dimension * sizeof *x);
    return true;
}
