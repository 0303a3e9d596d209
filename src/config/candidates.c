// The key `candidates`: a table file, or a list of points.
#include "config/reader.h"
#include "sheet/candidate_table.h"
#include "sheet/warnings.h"

static void free_table(void *table) {
    arena_free(&((CandidateTable *)table)->arena);
}

static gasurr_status read_file(Reader *reader, const Node *node) {
    Config *config = reader->config;
    CandidateTable *table = config->candidate_table = NEW(reader->arena, CandidateTable, 1);
    if (!table || !arena_adopt(reader->arena, table, free_table)) {
        return error_no_memory(reader->error);
    }
    TRY(config_read_path(reader, node, &table->path));
    config->space.candidates = &table->list;
    gasurr_status status =
        candidate_table_load(table, &config->space, &config->outputs, reader->error);
    return node_add_error_location(node, status, reader->error);
}

static gasurr_status read_list(Reader *reader, const Node *node) {
    Space *space = &reader->config->space;
    double *points;
    TRY(config_check_list(reader, node, MAX_LIST_ENTRIES));
    TRY(config_read_points(reader, node, space, &points));
    CandidateList *list = NEW(reader->arena, CandidateList, 1);
    TRY(arena_check(reader->arena, reader->error));
    space->candidates = list;
    gasurr_status status =
        candidates_init(list, space, node->count, points, reader->arena, reader->error);
    return node_add_error_location(node->count ? node->items : node, status, reader->error);
}

// A start point that has left the list is no error, since its row may have been evaluated.
static void warn_of_skipped_points(Reader *reader) {
    const Space *space = &reader->config->space;
    Warnings warnings = {.arena = reader->arena};
    for (size_t i = 0; i < space->start_count; i++) {
        if (!space_is_valid_point(space, &space->start_points[i * space->variable_count])) {
            warnings_add(&warnings,
                         "start point %zu is not in the candidate list, so it is not proposed",
                         i + 1);
        }
    }
    const CandidateList *list = space->candidates;
    if (!reader->config->candidate_table && list->invalid_count) {
        warnings_add(&warnings,
                     "skipped candidates outside the bounds, steps or constraints: %zu. In the "
                     "first, number %zu, %s",
                     list->invalid_count, list->first_invalid_index + 1,
                     list->first_invalid_cause.message);
    }
    warnings_emit(&warnings);
}

gasurr_status config_read_candidates(Reader *reader, const Node *node) {
    if (node->kind == NODE_MAPPING) {
        return config_report_type_error(reader, node, "a table file, or a list of points");
    }
    TRY(node->kind == NODE_LIST ? read_list(reader, node) : read_file(reader, node));
    warn_of_skipped_points(reader);
    return GASURR_OK;
}
