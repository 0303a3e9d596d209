// Historical rows with a retired label or a blank variable. They are stored, and train no model.
#include "base/text_stream.h"
#include "sheet/column.h"
#include "sheet/localized_number.h"
#include "study/codec.h"
#include "study/lab/sheet_import.h"
#include "study/record.h"

static const bool *get_missing_flags(const SheetImport *import, size_t entry) {
    return &import->table.is_missing[entry * import->config->space.variable_count];
}

bool import_is_row_unused(const SheetImport *import, size_t entry) {
    return memchr(get_missing_flags(import, entry), true, import->config->space.variable_count);
}

// The trimmed cell of a missing value; nullptr for a blank.
static const char *get_missing_text(const SheetImport *import, size_t entry, size_t v,
                                    Arena *arena) {
    size_t length;
    const char *text =
        text_trim(table_get_text(&import->table, entry, import->table.columns[v]), &length);
    return cell_text_is_blank(text) ? nullptr : arena_format(arena, "%.*s", (int)length, text);
}

// A placeholder that identifies `text`, far from any value of a variable. It has 30 random bits, in
// a range where a float is finite.
static double compute_placeholder(const char *text) {
    return -1e30 * (1 + (double)(hash_add_text(0, text) >> 34) * 0x1p-30);
}

gasurr_status import_set_placeholders(SheetImport *import, gasurr_error *error) {
    size_t width = import->config->space.variable_count;
    SCRATCH(scratch);
    for (size_t i = 0; i < import->table.row_count * width; i++) {
        if (import->table.is_missing[i]) {
            import->table.points[i] =
                compute_placeholder(get_missing_text(import, i / width, i % width, &scratch));
        }
    }
    return arena_check(&scratch, error);
}

bool import_decode_unused_point(const Config *config, const json_t *stored, double *x) {
    bool has_placeholder = false;
    for (size_t v = 0; v < config->space.variable_count; v++) {
        const json_t *value = json_object_get(stored, config->space.names[v]);
        x[v] = config->before[v];
        if (value && !codec_decode_value(&config->space.variables[v], value, &x[v])) {
            x[v] = compute_placeholder(json_string_value(value));
            has_placeholder = true;
        }
    }
    return has_placeholder;
}

const char *import_encode_unused_point(const SheetImport *import, size_t entry, Arena *arena) {
    const Space *space = &import->config->space;
    const double *x = &import->table.points[entry * space->variable_count];
    TextStream text;
    JsonWriter writer = {.file = text_stream_open(&text, arena)};
    if (!writer.file) {
        return nullptr;
    }
    json_open(&writer, nullptr, '{');
    for (size_t v = 0; v < space->variable_count; v++) {
        if (get_missing_flags(import, entry)[v]) {
            json_put_text(&writer, space->names[v], get_missing_text(import, entry, v, arena));
        } else if (!isnan(x[v])) {
            codec_put_cell(&writer, space->names[v],
                           codec_make_value_cell(&space->variables[v], x[v]));
        }
    }
    json_close(&writer, '}');
    return text_stream_close(&text);
}

const char *import_describe_unused_row(const SheetImport *import, size_t entry) {
    const Space *space = &import->config->space;
    const bool *is_missing = get_missing_flags(import, entry);
    size_t first = (const bool *)memchr(is_missing, true, space->variable_count) - is_missing;
    const char *text = get_missing_text(import, entry, first, import->arena);
    return text ? arena_format(import->arena, "unused, since %s has no value \"%.200s\"",
                               space->names[first], text)
                : arena_format(import->arena, "unused, since %s is blank", space->names[first]);
}
