#include "cli/front.h"

#include "cli/display.h"

#include <math.h>

constexpr int DIGITS = 6;

// A longer front is subsampled uniformly.
constexpr size_t MAX_ROWS = 40;

// With more variables than this, the table would not fit a terminal and omits them.
constexpr size_t MAX_VARIABLE_COLUMNS = 8;

typedef struct {
    const gasurr_plan *plan;
    size_t row_count, column_count;
    const gasurr_record *records[MAX_ROWS + 1]; // the first is nullptr, for the heading
} FrontTable;

static const char *format_cell(const FrontTable *table, size_t row, size_t column,
                               NumberText *buffer) {
    const gasurr_record *record = table->records[row];
    const gasurr_plan *plan = table->plan;
    if (column == 0) {
        return record ? record->id : "trial";
    }
    if (column <= plan->goal_count) {
        size_t index = plan->goals[column - 1];
        *buffer = format_rounded(record ? record->outputs[index] : 0, DIGITS);
        return record ? buffer->text : plan->problem->outputs[index].name;
    }
    size_t index = column - 1 - plan->goal_count;
    const gasurr_variable *variable = &plan->problem->variables[index];
    if (record && variable->type == GASURR_REAL && variable->step == 0 &&
        !isnan(record->x[index])) {
        *buffer = format_rounded(record->x[index], DIGITS);
        return buffer->text;
    }
    return record ? display_format_value(variable, record->x[index], buffer) : variable->name;
}

static void print_table(const FrontTable *table) {
    size_t widths[1 + GASURR_MOST_GOALS + MAX_VARIABLE_COLUMNS] = {};
    NumberText buffer;
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t column = 0; column + 1 < table->column_count; column++) {
            widths[column] = max_size(
                widths[column], terminal_measure_text(format_cell(table, row, column, &buffer)));
        }
    }
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t column = 0; column < table->column_count; column++) {
            fputs("  ", stdout);
            display_print_padded(format_cell(table, row, column, &buffer), widths[column]);
        }
        putchar('\n');
    }
}

void front_print_table(const gasurr_plan *plan, const gasurr_result *result) {
    size_t count = result->front_count;
    size_t shown_count = min_size(count, MAX_ROWS);
    size_t variables =
        plan->problem->variable_count <= MAX_VARIABLE_COLUMNS ? plan->problem->variable_count : 0;
    FrontTable table = {plan, shown_count + 1, 1 + plan->goal_count + variables, {}};
    for (size_t i = 0; i < shown_count; i++) {
        table.records[i + 1] = result->front[i * (count - 1) / max_size(shown_count - 1, 1)];
    }
    display_print_heading("Pareto front");
    printf(" (%zu trial%s", count, get_plural_suffix(count));
    if (shown_count < count) {
        printf(", %zu shown", shown_count);
    }
    puts("; --json gives each in full)");
    print_table(&table);
}
