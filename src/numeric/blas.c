#include "numeric/blas.h"

#include <cblas.h>
#include <lapacke.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// OpenBLAS maps one buffer for each thread that is inside it. Without address space for that it
// retries for ever, and with too many threads it terminates the process.
constexpr size_t BUFFER_BYTES = 129 << 20;
constexpr size_t MAX_CALLERS = 64;

// A counting semaphore. It is global because OpenBLAS keeps its state for the whole process.
static struct {
    pthread_mutex_t mutex;
    pthread_cond_t slot_available;
    size_t caller_count, slot_count;
    int host_thread_count; // the setting to restore after the last release
} semaphore = {.mutex = PTHREAD_MUTEX_INITIALIZER, .slot_available = PTHREAD_COND_INITIALIZER};
static thread_local size_t acquire_count;

#ifdef __x86_64__
[[gnu::weak]] extern void gotoblas_dynamic_init(void), gotoblas_dynamic_quit(void);

// On a processor that is newer than itself, OpenBLAS 0.3.21 selects its SSE3 kernels, which make a
// search up to a third slower. Its only override is an environment variable.
[[gnu::constructor]] static void select_avx2_kernels(void) {
    static const char NAME[] = "OPENBLAS_CORETYPE";
    __builtin_cpu_init();
    if (!gotoblas_dynamic_init || !__builtin_cpu_supports("x86-64-v3") || getenv(NAME)) {
        return;
    }
    gotoblas_dynamic_init(); // in a static link, its own constructor may not have run yet
    if (strcmp(openblas_get_corename(), "Prescott") == 0 && setenv(NAME, "Haswell", 1) == 0) {
        gotoblas_dynamic_quit();
        gotoblas_dynamic_init();
        unsetenv(NAME);
    }
}
#endif

static bool can_map(size_t bytes) {
    void *mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return mapping != MAP_FAILED && munmap(mapping, bytes) == 0;
}

// How many may call at once under a limit such as `ulimit -v`. The buffers of several callers
// are mapped late, so they are allowed only a quarter of the address space.
static size_t count_slots(void) {
    size_t slot_count = MAX_CALLERS;
    while (slot_count > 1 && !can_map(4 * slot_count * BUFFER_BYTES)) {
        slot_count /= 2;
    }
    if (!can_map(BUFFER_BYTES)) {
        return 0;
    }
    LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', 1, &(double){1}, 1); // maps the first buffer now
    return slot_count;
}

static bool acquire_slot(void) {
    pthread_mutex_lock(&semaphore.mutex);
    semaphore.slot_count = semaphore.slot_count ? semaphore.slot_count : count_slots();
    bool has_slots = semaphore.slot_count > 0;
    while (has_slots && semaphore.caller_count == semaphore.slot_count) {
        pthread_cond_wait(&semaphore.slot_available, &semaphore.mutex);
    }
    if (has_slots && semaphore.caller_count++ == 0) {
        semaphore.host_thread_count = openblas_get_num_threads();
        openblas_set_num_threads(1);
    }
    pthread_mutex_unlock(&semaphore.mutex);
    return has_slots;
}

static void release_slot(void *) {
    if (--acquire_count > 0) {
        return;
    }
    pthread_mutex_lock(&semaphore.mutex);
    if (--semaphore.caller_count == 0) {
        openblas_set_num_threads(semaphore.host_thread_count);
    }
    pthread_cond_signal(&semaphore.slot_available);
    pthread_mutex_unlock(&semaphore.mutex);
}

gasurr_status blas_acquire(Arena *arena, gasurr_error *error) {
    if (acquire_count == 0 && !acquire_slot()) {
        return error_no_memory(error);
    }
    acquire_count++;
    return arena_adopt(arena, nullptr, release_slot) ? GASURR_OK : error_no_memory(error);
}
