// A fitness function in this process: a library user's callback, or a plugin's.
#include "evaluate/driver.h"
#include "evaluate/plugin.h"
#include "sheet/curve_text.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

// One call on its own thread. It is reference counted, because a cancelled call may outlive the
// evaluator.
typedef struct {
    Arena arena;
    atomic_int reference_count;
    pthread_t thread;
    int event_fd; // signalled when the call returns
    gasurr_plugin_info function;
    double *x, *outputs;
    int result;
} ThreadCall;

typedef struct {
    gasurr_plugin_info function;
    bool is_threaded;
    ThreadCall **calls; // for each slot
} FunctionState;

static void release_call(ThreadCall *call) {
    if (--call->reference_count == 0) {
        close(call->event_fd);
        arena_free(&call->arena);
    }
}

static void *run_call(void *argument) {
    ThreadCall *call = argument;
    call->result = call->function.fitness(call->x, call->outputs, call->function.user);
    eventfd_write(call->event_fd, 1);
    release_call(call);
    return nullptr;
}

static gasurr_status function_open(Evaluator *evaluator, gasurr_error *error) {
    const EvaluatorOptions *options = &evaluator->options;
    FunctionState *state = NEW(&evaluator->arena, FunctionState, 1);
    ThreadCall **calls = NEW(&evaluator->arena, ThreadCall *, options->jobs);
    TRY(arena_check(&evaluator->arena, error));
    // A plugin always gets a thread, so that the first Ctrl-C interrupts nothing in it.
    *state = (FunctionState){.function = {.fitness = options->fitness, .user = options->user},
                             .is_threaded = !options->fitness || options->jobs > 1,
                             .calls = calls};
    evaluator->state = state;
    return options->fitness ? GASURR_OK
                            : plugin_load(&evaluator->config->objective, &state->function, error);
}

static gasurr_status start_thread(ThreadCall *call, gasurr_error *error) {
    call->event_fd = eventfd(0, EFD_CLOEXEC);
    if (call->event_fd < 0) {
        return error_failed(error, "cannot start a thread: %s", strerror(errno));
    }
    sigset_t interrupts, saved_mask;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &interrupts, &saved_mask);
    int error_number = pthread_create(&call->thread, nullptr, run_call, call);
    pthread_sigmask(SIG_SETMASK, &saved_mask, nullptr);
    if (error_number) {
        close(call->event_fd);
        return error_failed(error, "cannot start a thread: %s", strerror(error_number));
    }
    return GASURR_OK;
}

static gasurr_status function_start(Evaluator *evaluator, Job *job, gasurr_error *error) {
    FunctionState *state = evaluator->state;
    if (!state->is_threaded) {
        return GASURR_OK;
    }
    SCRATCH(arena);
    ThreadCall *call = NEW(&arena, ThreadCall, 1);
    double *x = COPY(&arena, job->x, evaluator->config->space.variable_count);
    double *outputs = COPY(&arena, job->outputs, evaluator->config->outputs.value_count);
    TRY(arena_check(&arena, error));
    *call = (ThreadCall){.arena = arena,
                         .reference_count = 2,
                         .function = state->function,
                         .x = x,
                         .outputs = outputs};
    TRY(start_thread(call, error));
    arena = (Arena){};
    state->calls[job->slot] = call;
    job->fd = call->event_fd;
    job->events = POLLIN;
    job->wake_time = INFINITY;
    return GASURR_OK;
}

static gasurr_status function_advance(Evaluator *evaluator, Job *job, gasurr_error *) {
    FunctionState *state = evaluator->state;
    ThreadCall *call = state->calls[job->slot];
    int result;
    if (call) {
        pthread_join(call->thread, nullptr);
        result = call->result;
        memcpy(job->outputs, call->outputs,
               evaluator->config->outputs.value_count * sizeof(double));
        release_call(call);
        state->calls[job->slot] = nullptr;
    } else {
        result = state->function.fitness(job->x, job->outputs, state->function.user);
    }
    job->outcome.binding = BINDING_ALL_INDICES;
    if (result) {
        job_fail(job, OUTCOME_FAILED, "the fitness function returned %d", result);
    } else {
        curve_text_convert_all(&evaluator->config->outputs, job->outputs, job->texts, &job->arena);
        job_complete(evaluator, job);
    }
    return GASURR_OK;
}

// A call cannot be aborted. A callback's thread is joined, since its user data may be freed next.
static void function_cancel(Evaluator *evaluator) {
    FunctionState *state = evaluator->state;
    for (size_t i = 0; i < evaluator->options.jobs; i++) {
        ThreadCall *call = state->calls[i];
        if (!call) {
            continue;
        }
        if (evaluator->options.fitness) {
            pthread_join(call->thread, nullptr);
        } else {
            pthread_detach(call->thread);
        }
        release_call(call);
        state->calls[i] = nullptr;
    }
}

const Driver function_driver = {
    .open = function_open,
    .start = function_start,
    .advance = function_advance,
    .cancel = function_cancel,
    .close = function_cancel,
};
