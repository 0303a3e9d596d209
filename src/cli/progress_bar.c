#include "cli/progress_bar.h"

#include "cli/display.h"
#include "cli/interrupt.h"
#include "system/clock.h"

#include <math.h>

constexpr size_t BAR_WIDTH = 20;
constexpr double BAR_INTERVAL_SECONDS = 0.1;
constexpr double LINE_INTERVAL_SECONDS = 5;

static void write_remaining_time(FILE *line, const ProgressBar *bar,
                                 const gasurr_progress *progress) {
    double elapsed = clock_get_monotonic_time() - bar->start_time;
    if (progress->evaluations <= bar->initial_count || progress->evaluations >= progress->budget ||
        elapsed < 1) {
        return;
    }
    double remaining = elapsed * (double)(progress->budget - progress->evaluations) /
                       (double)(progress->evaluations - bar->initial_count);
    if (remaining < 90) {
        fprintf(line, ", %.0f s left", ceil(remaining));
    } else if (remaining < 90 * 60) {
        fprintf(line, ", %.0f min left", remaining / 60);
    } else {
        fprintf(line, ", %.1f h left", remaining / 3600);
    }
}

static void write_progress(FILE *line, const ProgressBar *bar, const gasurr_progress *progress) {
    if (bar->is_interactive && progress->budget) {
        putc('[', line);
        for (size_t i = 0; i < BAR_WIDTH; i++) {
            putc((i + 1) * progress->budget <= progress->evaluations * BAR_WIDTH ? '#' : '.', line);
        }
        fputs("] ", line);
    }
    fprintf(line, "%zu", progress->evaluations);
    if (progress->budget) {
        fprintf(line, "/%zu", progress->budget);
    }
    fputs(bar->is_interactive && progress->budget ? "" : " evaluations", line);
    if (progress->cost_budget > 0) {
        fprintf(line, ", cost %.4g/%g", progress->cost, progress->cost_budget);
    }
    if (!isnan(progress->best)) {
        fprintf(line, ", best %.6g", progress->best);
    }
    if (progress->failed) {
        fprintf(line, ", %zu failed", progress->failed);
    }
    if (progress->running) {
        fprintf(line, ", %zu running", progress->running);
    }
    write_remaining_time(line, bar, progress);
}

static void draw_progress(ProgressBar *bar, const gasurr_progress *progress) {
    char text[256] = {};
    FILE *line = fmemopen(text, sizeof text - 1, "w");
    if (!line) {
        return;
    }
    write_progress(line, bar, progress);
    fclose(line);
    if (bar->is_interactive) {
        // A line that wraps cannot be overwritten.
        terminal_clear_line();
        fprintf(stderr, "%.*s", (int)terminal_get_width() - 1, text);
        bar->is_drawn = true;
    } else {
        fprintf(stderr, "%s\n", text);
    }
}

static void print_start_message(const ProgressBar *bar, const gasurr_progress *progress) {
    if (bar->directory && progress->evaluations) {
        fprintf(stderr, "Resuming %s after %zu evaluation%s.\n", bar->directory,
                progress->evaluations, get_plural_suffix(progress->evaluations));
    } else if (bar->directory) {
        fprintf(stderr, "Starting %s.\n", bar->directory);
    }
    if (!progress->budget && progress->cost_budget == 0) {
        fputs("There is no budget; Ctrl-C stops the run.\n", stderr);
    }
}

static void handle_progress(const gasurr_progress *progress, void *user) {
    ProgressBar *bar = user;
    double now = clock_get_monotonic_time();
    if (!bar->has_started) {
        bar->has_started = true;
        bar->start_time = bar->draw_time = now;
        bar->initial_count = bar->drawn_count = progress->evaluations;
        print_start_message(bar, progress);
    }
    if (progress->stopping && progress->running && !bar->stopping && interrupt_get_signal()) {
        progress_bar_clear(bar);
        bar->stopping = true;
        fprintf(stderr, "Stopping: waiting for %zu running. Press Ctrl-C again to cancel %s.\n",
                progress->running, progress->running == 1 ? "it" : "them");
    }
    if (bar->is_interactive ? now - bar->draw_time >= BAR_INTERVAL_SECONDS
                            : now - bar->draw_time >= LINE_INTERVAL_SECONDS &&
                                  progress->evaluations != bar->drawn_count) {
        bar->draw_time = now;
        bar->drawn_count = progress->evaluations;
        draw_progress(bar, progress);
    }
}

gasurr_callbacks progress_bar_start(ProgressBar *bar, bool quiet) {
    *bar = (ProgressBar){.is_interactive = terminal_is_interactive(stderr)};
    return (gasurr_callbacks){.progress = quiet ? nullptr : handle_progress, .user = bar};
}

void progress_bar_clear(ProgressBar *bar) {
    if (bar->is_drawn) {
        terminal_clear_line();
    }
    bar->is_drawn = false;
}
