// A table of trials, which page.js makes sortable.
#include "report/sections/sections.h"

constexpr size_t MAX_VISIBLE_ROWS = 200;
constexpr size_t MAX_PRINTED_COLUMNS = 12;
constexpr double MAX_SHORT_TEXT_WIDTH = 200; // pixels

// Enough to distinguish trials, while a page of 10,000 stays small enough to email.
constexpr int VARIABLE_DIGITS = 5;
constexpr int OUTPUT_DIGITS = 7;

typedef struct {
    int digits;
    bool has_text; // of a value that is not a number
} OutputColumn;

// The formats of the columns, which depend on all of the study's trials.
typedef struct {
    const ReportData *data;
    OutputColumn *outputs;
    bool has_notes;
} Columns;

static gasurr_status choose_column_formats(Columns *columns, const ReportData *data, Arena *arena,
                                           gasurr_error *error) {
    const gasurr_result *result = data->result;
    size_t output_count = data->config->outputs.count;
    *columns = (Columns){.data = data, .outputs = NEW(arena, OutputColumn, output_count)};
    TRY(arena_check(arena, error));
    for (size_t o = 0; o < output_count; o++) {
        Axis range = axis_create_empty("");
        for (size_t i = 0; i < result->trial_count; i++) {
            axis_include(&range, result->trials[i].outputs[o]);
            columns->outputs[o].has_text |= record_get_text(data->config, &result->trials[i], o) &&
                                            isnan(result->trials[i].outputs[o]);
        }
        columns->outputs[o].digits = count_display_digits(range.low, range.high, OUTPUT_DIGITS);
    }
    for (size_t i = 0; i < result->trial_count; i++) {
        columns->has_notes |= result->trials[i].note != nullptr;
    }
    return GASURR_OK;
}

static void write_heading(Html *page, const char *name, bool is_text) {
    html_put(page,
             html_format(page, "th class='%s %s'", is_text ? "text" : "",
                         markup_estimate_width(name) > MAX_SHORT_TEXT_WIDTH ? "long" : ""),
             "%s", name);
}

static void write_headings(Html *page, const Columns *columns) {
    const Config *config = columns->data->config;
    fputs("<div class=scroll tabindex=0><table><thead><tr>", page->file);
    write_heading(page, "trial", true);
    write_heading(page, "status", true);
    for (size_t o = 0; o < config->outputs.count; o++) {
        write_heading(page, config->outputs.items[o].name, columns->outputs[o].has_text);
    }
    for (size_t v = 0; v < config->space.variable_count; v++) {
        write_heading(page, config->space.names[v], config->space.variables[v].labels);
    }
    write_heading(page, "reason", true);
    if (columns->has_notes) {
        write_heading(page, "note", true);
    }
    fputs("<tbody>", page->file);
}

static void write_text_cell(Html *page, const char *text) {
    fputs(markup_estimate_width(text) > MAX_SHORT_TEXT_WIDTH ? "<td class='text long'>"
                                                             : "<td class=short-text>",
          page->file);
    markup_write_text(page->file, text);
}

static void write_variable_cell(Html *page, const Variable *variable, double value) {
    if (variable->labels || isnan(value)) {
        write_text_cell(page, variable_format(variable, value, &(NumberText){}));
    } else if (variable->level_count) {
        html_put_number_cell(page, number_format(value));
    } else {
        int digits = count_display_digits(variable->min, variable->max, VARIABLE_DIGITS);
        html_put_number_cell(page, format_rounded(value, digits));
    }
}

static void write_output_cell(Html *page, OutputColumn column, const char *text, double value) {
    NumberText number = isnan(value) ? (NumberText){} : format_rounded(value, column.digits);
    if (column.has_text) {
        write_text_cell(page, text ? text : number.text);
    } else if (text) {
        html_put(page, "td", "%s", text); // a number as it was typed
    } else {
        html_put_number_cell(page, number);
    }
}

static void write_row(Html *page, const Columns *columns, const gasurr_record *record) {
    const Config *config = columns->data->config;
    bool is_best = record == columns->data->result->best;
    fputs(is_best ? "\n<tr class=best><th>" : "\n<tr><th>", page->file);
    markup_write_text(page->file, record->id);
    write_text_cell(page, gasurr_record_state_name(record->state));
    for (size_t o = 0; o < config->outputs.count; o++) {
        write_output_cell(page, columns->outputs[o], record_get_text(config, record, o),
                          record->outputs[o]);
    }
    for (size_t v = 0; v < config->space.variable_count; v++) {
        write_variable_cell(page, &config->space.variables[v], record->x ? record->x[v] : NAN);
    }
    write_text_cell(page, record->reason ? record->reason
                          : record->x    ? ""
                                         : "incompatible with this config");
    if (columns->has_notes) {
        write_text_cell(page, record->note ? record->note : "");
    }
}

gasurr_status section_write_trials(Html *page, const ReportData *data, const char *id, size_t count,
                                   const gasurr_record *const *records, gasurr_error *error) {
    const Config *config = data->config;
    Columns columns;
    TRY(choose_column_formats(&columns, data, &page->arena, error));
    html_put(
        page, "p class=note",
        "Click a column's name to sort. Numbers are rounded; gasurr export gives every digit.");
    bool has_many_columns =
        config->space.variable_count + config->outputs.count > MAX_PRINTED_COLUMNS;
    fprintf(page->file, "<section id=%s class='trials%s'>", id,
            has_many_columns ? " many-columns" : "");
    write_headings(page, &columns);
    for (size_t i = 0; i < count; i++) {
        fputs(i == MAX_VISIBLE_ROWS ? "<tbody hidden>" : "", page->file);
        write_row(page, &columns, records ? records[i] : &data->result->trials[i]);
    }
    html_end_table(page);
    fputs("</section>\n", page->file);
    return GASURR_OK;
}
