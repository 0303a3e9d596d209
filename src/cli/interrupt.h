// Ctrl-C and SIGTERM.
#pragma once

#include <gasurr/study.h>

// From now on SIGINT and SIGTERM ask the study to stop, and set the exit status.
// nullptr detaches the study.
void interrupt_install_handlers(gasurr_study *study);

// The signal that was caught, or 0.
int interrupt_get_signal(void);
