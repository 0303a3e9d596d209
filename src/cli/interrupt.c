#include "cli/interrupt.h"

#include <signal.h>
#include <stdatomic.h>

static gasurr_study *_Atomic active_study;
static atomic_int caught_signal;

static void handle_signal(int number) {
    gasurr_study *study = active_study;
    if (study) {
        gasurr_study_stop(study);
    }
    // After the second, a third terminates even a plugin that never returns.
    if (atomic_exchange(&caught_signal, number)) {
        signal(number, SIG_DFL);
    }
}

void interrupt_install_handlers(gasurr_study *study) {
    active_study = study;
    if (study) {
        struct sigaction action = {.sa_handler = handle_signal, .sa_flags = SA_RESTART};
        sigaction(SIGINT, &action, nullptr);
        sigaction(SIGTERM, &action, nullptr);
    }
}

int interrupt_get_signal(void) {
    return caught_signal;
}
