#include "system/clock.h"

#include <time.h>

static double read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double clock_get_monotonic_time(void) {
    return read_clock(CLOCK_MONOTONIC);
}

double clock_get_unix_time(void) {
    return read_clock(CLOCK_REALTIME);
}

double clock_get_thread_cpu_time(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}
