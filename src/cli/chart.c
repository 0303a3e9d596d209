#include "cli/chart.h"

#include "cli/display.h"

#include <math.h>

constexpr size_t MAX_COLUMNS = 56;
constexpr size_t MIN_COLUMNS = 16;
constexpr int SCALE_WIDTH = 13;
constexpr size_t ROW_COUNT = 6;
constexpr size_t EIGHTHS = 8;

// The columns that remain beside `margin`, or 0 if they are fewer than MIN_COLUMNS.
static size_t count_chart_columns(size_t margin) {
    size_t width = terminal_get_width();
    return width < margin + MIN_COLUMNS ? 0 : min_size(width - margin, MAX_COLUMNS);
}

// One objective's best so far, at the end of each column; NaN while there is none.
typedef struct {
    size_t columns;
    double best_values[MAX_COLUMNS];
    double low, high;
    bool log;
} Curve;

static Curve sample_curve(const gasurr_study *study, const gasurr_result *result,
                          size_t objective) {
    Curve curve = {.columns = count_chart_columns(SCALE_WIDTH + 3), .low = NAN, .high = NAN};
    for (size_t i = 0; i < curve.columns; i++) {
        size_t end = (result->evaluations * (i + 1) + curve.columns - 1) / curve.columns;
        curve.best_values[i] = gasurr_best_after(study, result, objective, end);
        curve.low = fmin(curve.low, curve.best_values[i]);
        curve.high = fmax(curve.high, curve.best_values[i]);
    }
    const gasurr_plan *plan = gasurr_study_plan(study);
    bool is_minimized = plan->problem->outputs[plan->goals[objective]].goal != GASURR_MAXIMIZE;
    curve.log = is_minimized && curve.low > 0 && curve.high > 100 * curve.low;
    return curve;
}

static void draw_row(const Curve *curve, size_t row) {
    static const char *const BLOCKS[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    terminal_set_style(stderr, STYLE_CYAN);
    for (size_t i = 0; i < curve->columns; i++) {
        double fraction =
            compute_scale_fraction(curve->low, curve->high, curve->log, curve->best_values[i]);
        double height = 1 + fraction * (ROW_COUNT * EIGHTHS - 1);
        double eighths = isnan(height) ? 0 : round(height) - (double)(row * EIGHTHS);
        fputs(BLOCKS[(size_t)clamp(eighths, 0, EIGHTHS)], stderr);
    }
    terminal_set_style(stderr, STYLE_PLAIN);
    putc('\n', stderr);
}

static void draw_curve(const Curve *curve, const char *measure, size_t evaluations) {
    fprintf(stderr, "\nBest %s so far%s\n", measure, curve->log ? " (log scale)" : "");
    for (size_t row = ROW_COUNT; row-- > 0;) {
        bool end = row == 0 || row == ROW_COUNT - 1;
        NumberText value = format_rounded(row ? curve->high : curve->low,
                                          count_display_digits(curve->low, curve->high, 4));
        fprintf(stderr, "%*s %s", SCALE_WIDTH, end ? value.text : "", end ? "┤" : "│");
        draw_row(curve, row);
    }
    fprintf(stderr, "%*s  evaluation 1%*zu\n\n", SCALE_WIDTH, "", (int)curve->columns - 12,
            evaluations);
}

void chart_draw_convergence(const gasurr_study *study, const gasurr_result *result) {
    const gasurr_plan *plan = gasurr_study_plan(study);
    for (size_t g = 0; g < plan->goal_count; g++) {
        Curve curve = sample_curve(study, result, g);
        if (curve.low < curve.high) {
            draw_curve(&curve, plan->measures[g], result->evaluations);
        }
    }
}

void chart_draw_evaluations(const gasurr_comparison *comparison) {
    size_t margin = 0;
    double max_evaluations = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        margin = max_size(margin, terminal_measure_text(comparison->standings[i].label));
        max_evaluations = fmax(max_evaluations, comparison->standings[i].evaluations);
    }
    size_t columns = count_chart_columns(margin + 12);
    if (max_evaluations == 0 || columns == 0) {
        return;
    }
    fputs("\nEvaluations to the target\n", stderr);
    for (size_t i = 0; i < comparison->count; i++) {
        const gasurr_standing *standing = &comparison->standings[i];
        bool has_reached_target = !isnan(standing->evaluations);
        fputs("  ", stderr);
        text_write_escaped(stderr, standing->label);
        fprintf(stderr, "%*s ", (int)(margin - terminal_measure_text(standing->label)), "");
        terminal_set_style(stderr, STYLE_CYAN);
        size_t length =
            has_reached_target
                ? (size_t)ceil(standing->evaluations / max_evaluations * (double)columns)
                : 0;
        for (size_t column = 0; column < length; column++) {
            fputs("▇", stderr);
        }
        terminal_set_style(stderr, STYLE_PLAIN);
        fprintf(stderr, " %s\n",
                has_reached_target ? number_format(standing->evaluations).text : "not reached");
    }
    putc('\n', stderr);
}
