// Writes a draft as YAML. libyaml's emitter cannot write comments.
#include "base/text_stream.h"
#include "study/draft/draft.h"

#include <ctype.h>
#include <string.h>
#include <unistr.h>

constexpr size_t MAX_LINE_BYTES = 100;
constexpr size_t MAX_LISTED_COLUMNS = 30;

// Control characters, line separators and the code points that YAML forbids.
static bool needs_escape(ucs4_t c) {
    return c < 0x20 || (c >= 0x7F && c <= 0xA0) || (c >= 0x2028 && c <= 0x202E) || c == 0xFEFF ||
           c == 0xFFFE || c == 0xFFFF;
}

const char *draft_quote_text(const char *text, Arena *arena) {
    TextStream stream;
    FILE *file = text_stream_open(&stream, arena);
    if (!file) {
        return "";
    }
    putc('"', file);
    for (const char *end = text + strlen(text); text < end;) {
        ucs4_t c;
        int size = u8_mbtouc(&c, (const uint8_t *)text, end - text);
        if (needs_escape(c) || c == 0xFFFD) {
            fprintf(file, "\\u%04X", c);
        } else {
            fprintf(file, "%s%.*s", c == '"' || c == '\\' ? "\\" : "", size, text);
        }
        text += size;
    }
    putc('"', file);
    const char *quoted = text_stream_close(&stream);
    return quoted ? quoted : "";
}

const char *draft_format_scalar(const char *text, Arena *arena) {
    bool is_plain = isalnum((unsigned char)*text) && strcasecmp(text, "null") != 0 &&
                    text[strlen(text) - 1] != ' ';
    for (const char *c = text; is_plain && *c; c++) {
        is_plain = isalnum((unsigned char)*c) || strchr(" ()+-./=_%", *c);
    }
    return is_plain ? text : draft_quote_text(text, arena);
}

// Output that continues on a new line, after `continuation`, where an item would not fit.
typedef struct {
    FILE *file;
    Arena *arena;
    size_t width;
    const char *continuation;
} Writer;

static void start_line(Writer *writer, const char *prefix, const char *continuation) {
    fputs(prefix, writer->file);
    writer->width = strlen(prefix);
    writer->continuation = continuation;
}

// `separator` ends with a space, which a line break replaces, or is empty.
static void write_item(Writer *writer, const char *separator, const char *text) {
    size_t length = text ? strlen(text) : 0;
    if (*separator && writer->width + strlen(separator) + length >= MAX_LINE_BYTES - 2) {
        fprintf(writer->file, "%.*s\n%s", (int)strlen(separator) - 1, separator,
                writer->continuation);
        writer->width = strlen(writer->continuation);
        separator = "";
    }
    fprintf(writer->file, "%s%s", separator, text ? text : "");
    writer->width += strlen(separator) + length;
}

static void write_pair(Writer *writer, const char *separator, const char *key, const char *value) {
    write_item(writer, separator, arena_format(writer->arena, "%s: %s", key, value));
}

// A message of the sheet reader may quote any byte of a cell, so each word is made safe for a
// comment.
static void write_questions(Writer *writer, const Warnings *questions, bool is_indented) {
    for (size_t i = 0; i < questions->count; i++) {
        start_line(writer,
                   is_indented ? "  # QUESTION:" : "# QUESTION:", is_indented ? "  #   " : "#   ");
        char *rest = arena_strdup(writer->arena, questions->messages[i]);
        for (const char *word; (word = strsep(&rest, " \n"));) {
            bool is_safe = true;
            for (const uint8_t *at = (const uint8_t *)word; is_safe && *at;) {
                ucs4_t c;
                at += u8_mbtouc(&c, at, strlen((const char *)at));
                is_safe = !needs_escape(c) && c != 0xFFFD;
            }
            write_item(writer, " ", is_safe ? word : draft_quote_text(word, writer->arena));
        }
        putc('\n', writer->file);
    }
}

// The labels of `column`; if `is_selected` is not nullptr, only those that it marks, itself or by
// an alias.
static void write_labels(Writer *writer, const DraftColumn *column, const bool *is_selected) {
    const char *separator = "";
    for (size_t t = 0; t < column->text_count; t++) {
        const DraftText *label = &column->texts[t];
        bool is_listed = !is_selected || is_selected[t];
        for (size_t other = 0; !is_listed && other < column->text_count; other++) {
            is_listed = is_selected[other] && column->texts[other].value == label->text;
        }
        if (!label->is_alias && is_listed) {
            write_item(writer, separator, draft_format_scalar(label->text, writer->arena));
            separator = ", ";
        }
    }
    write_item(writer, "", "]");
}

static void write_domain(Writer *writer, const DraftColumn *column) {
    static const char *const types[] = {"real", "integer", "ordinal", "categorical"};
    write_pair(writer, ", ", "type", types[column->type]);
    if (column->type == GASURR_CATEGORICAL) {
        write_pair(writer, ", ", "values", "[");
        write_labels(writer, column, nullptr);
    } else if (column->type == GASURR_ORDINAL) {
        write_pair(writer, ", ", "values", "[");
        for (size_t i = 0; i < column->level_count; i++) {
            write_item(writer, i ? ", " : "", number_format(column->levels[i]).text);
        }
        write_item(writer, "", "]");
    } else {
        write_pair(writer, ", ", "min", number_format(column->min).text);
        write_pair(writer, ", ", "max", number_format(column->max).text);
    }
    if (column->type < GASURR_ORDINAL && column->step > 0) {
        write_pair(writer, ", ", "step", number_format(column->step).text);
    }
    if (column->is_log) {
        write_pair(writer, ", ", "scale", "log");
    }
    if (column->parent) {
        write_pair(writer, ", ", "when", "{");
        write_pair(writer, "", draft_format_scalar(column->parent->name, writer->arena), "[");
        write_labels(writer, column->parent, column->is_active);
        write_item(writer, "", "}");
    }
}

static void write_aliases(Writer *writer, const DraftColumn *column) {
    size_t count = column->is_blank_zero;
    if (column->is_blank_zero) {
        write_pair(writer, ", ", "aliases", "{\"\": 0");
    }
    for (const DraftText *text = column->texts; text < column->texts + column->text_count; text++) {
        if (!text->is_alias || (!column->is_numeric && !text->count)) {
            continue;
        }
        if (count == 0) {
            write_pair(writer, ", ", "aliases", "{");
        }
        write_pair(writer, count++ ? ", " : "", draft_format_scalar(text->text, writer->arena),
                   !text->value         ? "null"
                   : column->is_numeric ? text->value
                                        : draft_format_scalar(text->value, writer->arena));
    }
    write_item(writer, "", count ? "}" : "");
}

static void write_entries(Writer *writer, const Draft *draft, DraftRole role) {
    FOR_EACH_COLUMN(column, draft) {
        if (column->role != role) {
            continue;
        }
        write_questions(writer, &column->questions, true);
        start_line(writer, "  - {", "     ");
        write_pair(writer, "", "name", draft_format_scalar(column->name, writer->arena));
        if (role == DRAFT_VARIABLE) {
            write_domain(writer, column);
        } else if (role == DRAFT_GOAL) {
            write_pair(writer, ", ", "goal",
                       column->goal == GASURR_MAXIMIZE ? "maximize" : "minimize");
        }
        if (column->percent) {
            write_pair(writer, ", ", "percent",
                       column->percent == GASURR_PERCENT_POINTS ? "points" : "fraction");
        }
        if (column->is_censored) {
            write_pair(writer, ", ", "censored", "half");
        }
        write_aliases(writer, column);
        fputs("}\n", writer->file);
    }
}

static void write_mixtures(Writer *writer, const Draft *draft) {
    fputs(draft->mixture_count ? "\nconstraints:\n" : "", writer->file);
    write_questions(writer, &draft->mixture_questions, true);
    for (size_t m = 0; m < draft->mixture_count; m++) {
        start_line(writer, "  - mixture: {of: [", "              ");
        size_t count = 0;
        FOR_EACH_COLUMN(column, draft) {
            if (column->mixture == m + 1) {
                write_item(writer, count++ ? ", " : "",
                           draft_format_scalar(column->name, writer->arena));
            }
        }
        write_pair(writer, "], ", "total", number_format(draft->mixtures[m].total).text);
        if (draft->mixtures[m].at_most) {
            write_pair(writer, ", ", "at_most",
                       number_format((double)draft->mixtures[m].at_most).text);
        }
        fputs("}\n", writer->file);
    }
}

static void write_other_columns(Writer *writer, const Draft *draft) {
    size_t count = 0, mapped_count = 0;
    FOR_EACH_COLUMN(column, draft) {
        if (column->role != DRAFT_OTHER || !*column->name || count++ > MAX_LISTED_COLUMNS) {
            continue;
        }
        if (count == 1) {
            start_line(writer,
                       "\n# Also stored and exported, as neither variables nor outputs:", "#   ");
        }
        write_item(writer, count > 1 ? ", " : " ",
                   count > MAX_LISTED_COLUMNS ? "..."
                                              : draft_format_scalar(column->name, writer->arena));
    }
    fputs(count ? "\n" : "", writer->file);
    FOR_EACH_COLUMN(column, draft) {
        if (column->role == DRAFT_OTHER) {
            write_questions(writer, &column->questions, false);
        }
    }
    FOR_EACH_COLUMN(column, draft) {
        if (column->mapped_name) {
            fprintf(writer->file, "%s  %s: %s\n",
                    mapped_count++ ? "" : "column_map: # null: not the status, trial or note\n",
                    draft_format_scalar(column->name, writer->arena),
                    *column->mapped_name ? column->mapped_name : "null");
        }
    }
}

const char *draft_format_config(const Draft *draft) {
    TextStream stream;
    SCRATCH(scratch);
    Writer writer = {.file = text_stream_open(&stream, draft->arena), .arena = &scratch};
    if (!writer.file) {
        return nullptr;
    }
    fprintf(writer.file,
            "# Drafted from %zu rows of %s. Answer the questions, then:\n#\n"
            "#   gasurr tell CONFIG SHEET             # store those rows\n"
            "#   gasurr ask CONFIG --sheet next.xlsx  # the next experiments\n\n",
            draft->data_count, draft_quote_text(draft->grid.source, &scratch));
    write_questions(&writer, &draft->questions, false);
    fputs("variables:\n", writer.file);
    write_entries(&writer, draft, DRAFT_VARIABLE);
    fputs("\noutputs:\n", writer.file);
    write_entries(&writer, draft, DRAFT_GOAL);
    write_entries(&writer, draft, DRAFT_RECORDED);
    write_mixtures(&writer, draft);
    write_other_columns(&writer, draft);
    fputs("\nbatch: 8 # experiments on one sheet\n", writer.file);
    draft->arena->failed |= scratch.failed;
    return text_stream_close(&stream);
}
