// Progress on stderr: a bar on a terminal, else a periodic plain line.
#pragma once

#include <gasurr/study.h>

typedef struct {
    const char *directory; // if set, the first line says that the study starts or resumes there
    bool is_interactive;
    bool has_started, is_drawn, stopping;
    double start_time, draw_time;      // seconds
    size_t initial_count, drawn_count; // evaluations at the start, and when last shown
} ProgressBar;

// Callbacks that update the bar, unless `quiet` is set.
gasurr_callbacks progress_bar_start(ProgressBar *bar, bool quiet);
void progress_bar_clear(ProgressBar *bar);
