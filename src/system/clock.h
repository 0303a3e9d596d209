// The clocks, each in seconds.
#pragma once

// For durations. It never jumps, and does not advance while the machine is suspended.
double clock_get_monotonic_time(void);

// Since 1970.
double clock_get_unix_time(void);

// The processor time that this thread has used.
double clock_get_thread_cpu_time(void);
