#include "cli/display.h"

#include <gasurr/permutation.h>
#include <math.h>

void display_print_heading(const char *title) {
    putchar('\n');
    terminal_set_style(stdout, STYLE_BOLD);
    fputs(title, stdout);
    terminal_set_style(stdout, STYLE_PLAIN);
}

const char *display_format_value(const gasurr_variable *variable, double value,
                                 NumberText *buffer) {
    if (isnan(value)) {
        return "";
    }
    if (variable->type == GASURR_PERMUTATION) {
        return gasurr_permutation_format(variable, value);
    }
    *buffer = number_format(value);
    return variable->labels ? variable->labels[(size_t)value] : buffer->text;
}

void display_print_padded(const char *text, size_t width) {
    text_write_escaped(stdout, text);
    printf("%*s", (int)(width - min_size(width, terminal_measure_text(text))), "");
}
