// Reads a candidate list from a CSV or xlsx file, and again when the file changes.
#pragma once

#include "history/outputs.h"
#include "space/candidates.h"

#include <gasurr/study.h>

#include <string.h>
#include <sys/stat.h>

// Set `path`, and load it. Spaces may refer to `list`, which a reload replaces.
typedef struct CandidateTable {
    const char *path;
    Arena arena; // of all that follows
    CandidateList list;
    struct stat file_status; // when it was last read

    // The other columns, such as a catalogue number. No name is that of a trial sheet's column.
    size_t column_count;
    const char **column_names;
    const char **row_texts; // for each row that was read: its cells, each ended by a null byte
    size_t max_text_length;
} CandidateTable;

// After an error the previous contents remain. Warnings go to the warning handler.
[[nodiscard]] gasurr_status candidate_table_load(CandidateTable *table, const Space *space,
                                                 const Outputs *outputs, gasurr_error *error);

// Whether the file was modified or replaced since the last successful load.
bool candidate_table_is_stale(const CandidateTable *table);

// Takes the file as it is now for the one that was loaded.
void candidate_table_ignore_change(CandidateTable *table);

// Whether one of the other columns has this name. `table` may be nullptr.
static inline bool candidate_table_has_column(const CandidateTable *table, const char *name) {
    for (size_t c = 0; table && c < table->column_count; c++) {
        if (strcmp(table->column_names[c], name) == 0) {
            return true;
        }
    }
    return false;
}

// As gasurr_study_get_candidate_cells(). `table` may be nullptr.
size_t candidate_table_get_cells(const CandidateTable *table, const Space *space, const double *x,
                                 gasurr_candidate_cell *cells);
