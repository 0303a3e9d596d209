#include "report/plot/axis.h"

#include "report/plot/markup.h"

#include <float.h>

constexpr double PADDING = 0.04;
constexpr double PIXELS_PER_TICK = 34;
constexpr double MIN_LABEL_GAP = 22;

Axis axis_create_empty(const char *name) {
    return (Axis){.name = name, .low = INFINITY, .high = -INFINITY};
}

void axis_include(Axis *axis, double value) {
    if (isfinite(value) && (!axis->log || value > 0)) {
        axis->low = fmin(axis->low, value);
        axis->high = fmax(axis->high, value);
    }
}

void axis_include_all(Axis *axis, size_t count, const double *values) {
    for (size_t i = 0; i < count; i++) {
        axis_include(axis, values[i]);
    }
}

Axis axis_create_categorical(const char *name, size_t count, const char *const *labels) {
    return (Axis){name, -0.5, (double)count - 0.5, .label_count = count, .labels = labels};
}

gasurr_status axis_init_from_grid(Axis *axis, const Space *space, const SliceGrid *grid,
                                  Arena *arena, gasurr_error *error) {
    const Variable *variable = &space->variables[grid->variable];
    if (!grid->is_categorical) {
        *axis = (Axis){variable->name, variable->min, variable->max, variable->log,
                       .is_integer = variable->type == GASURR_INTEGER};
        return GASURR_OK;
    }
    const char **labels = NEW(arena, const char *, grid->count);
    for (size_t i = 0; labels && i < grid->count; i++) {
        labels[i] =
            arena_strdup(arena, variable_format(variable, grid->values[i], &(NumberText){}));
    }
    *axis = axis_create_categorical(variable->name, grid->count, labels);
    return arena_check(arena, error);
}

Axis axis_pad(Axis axis) {
    if (axis.labels) {
        return axis;
    }
    if (axis.low > axis.high) {
        axis.low = axis.high = 1;
    }
    double magnitude = fmax(fabs(axis.low), fabs(axis.high));
    double margin = PADDING * axis.high - PADDING * axis.low;
    if (axis.log && axis.low < axis.high) {
        double factor = exp(PADDING * (log(axis.high) - log(axis.low)));
        axis.low = fmax(axis.low / factor, DBL_TRUE_MIN);
        axis.high = fmin(axis.high * factor, DBL_MAX);
        return axis;
    }
    if (margin <= 1e-14 * magnitude || margin < 1e-300) {
        margin = magnitude > 1e-290 ? magnitude / 10 : 1;
    }
    axis.low = fmax(axis.low - margin, -DBL_MAX);
    axis.high = fmin(axis.high + margin, DBL_MAX);
    axis.log &= axis.low > 0;
    return axis;
}

double axis_normalize(const Axis *axis, double value) {
    return compute_scale_fraction(axis->low, axis->high, axis->log, value);
}

static void add_tick(Ticks *ticks, const Axis *axis, double value) {
    double fraction = axis_normalize(axis, value);
    if (fraction >= -1e-9 && fraction <= 1 + 1e-9 && ticks->count < MAX_TICKS) {
        NumberText text = format_rounded(value, count_display_digits(axis->low, axis->high, 5));
        ticks->values[ticks->count] = value;
        ticks->texts[ticks->count++] = text;
        ticks->max_width = fmax(ticks->max_width, markup_estimate_width(text.text));
    }
}

// The smallest of 1, 2 and 5 times a power of ten that is at least `min_step`.
static double round_step_up(double min_step) {
    double power = pow(10, floor(log10(min_step)));
    return power * (min_step <= power       ? 1
                    : min_step <= 2 * power ? 2
                    : min_step <= 5 * power ? 5
                                            : 10);
}

static Ticks compute_linear_ticks(const Axis *axis, double max_count) {
    Ticks ticks = {};
    double step =
        fmax(round_step_up(axis->high / max_count - axis->low / max_count), axis->is_integer);
    for (size_t i = 0; i <= MAX_TICKS; i++) {
        add_tick(&ticks, axis, (floor(axis->low / step) + (double)i) * step);
    }
    return ticks;
}

static Ticks compute_log_ticks(const Axis *axis, double max_count) {
    Ticks ticks = {};
    double decades = log10(axis->high) - log10(axis->low);
    double stride = fmax(1, round_step_up(decades / max_count));
    for (size_t i = 0; i <= MAX_TICKS; i++) {
        double power = pow(10, (floor(log10(axis->low) / stride) + (double)i) * stride);
        add_tick(&ticks, axis, power);
        if (3 * decades <= max_count) {
            add_tick(&ticks, axis, 2 * power);
            add_tick(&ticks, axis, 5 * power);
        }
    }
    return ticks;
}

static bool labels_fit(const Ticks *ticks, const Axis *axis, double length, double min_spacing) {
    for (size_t i = 1; i < ticks->count; i++) {
        double spacing =
            axis_normalize(axis, ticks->values[i]) - axis_normalize(axis, ticks->values[i - 1]);
        if (spacing * length < min_spacing) {
            return false;
        }
    }
    return true;
}

Ticks axis_compute_ticks(const Axis *axis, double length, bool horizontal) {
    Ticks ticks = {};
    size_t max_count = min_size(MAX_TICKS - 2, (size_t)(length / PIXELS_PER_TICK) + 1);
    for (; max_count > 0 && !axis->labels; max_count--) {
        bool spans_decade = axis->log && axis->high >= 10 * axis->low;
        ticks = (spans_decade ? compute_log_ticks : compute_linear_ticks)(axis, (double)max_count);
        if (labels_fit(&ticks, axis, length,
                       MIN_LABEL_GAP + (horizontal ? ticks.max_width - 6 : 0))) {
            break;
        }
    }
    return ticks;
}
