// Controls access to OpenBLAS, which the host program may use too.
#pragma once

#include "base/arena.h"

// Lets this thread call BLAS and LAPACK until it frees the arena, which it must do before control
// returns to the host. Meanwhile each call stays on one thread, so that no result depends on the
// number of cores. It may wait for other threads to finish.
[[nodiscard]] gasurr_status blas_acquire(Arena *arena, gasurr_error *error);
