// One long-lived process for each slot, which writes one response line for each request line.
//
// A request is sent in two parts: its opening brace, and the rest once the worker has read that.
// Output that precedes the second part cannot be this request's response, so it reveals that an
// earlier line may have been mistaken for one.
#include "evaluate/driver.h"
#include "evaluate/files.h"
#include "evaluate/journal.h"
#include "evaluate/placeholders.h"
#include "evaluate/process.h"
#include "evaluate/program.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

constexpr double EXIT_POLL_SECONDS = 0.5;    // a child may hold the pipes open after the exit
constexpr double OUTPUT_POLL_SECONDS = 0.02; // stdout is not polled while stdin is
constexpr double DEFAULT_EXIT_TIMEOUT_SECONDS = 60;
constexpr double MIN_EXIT_TIMEOUT_SECONDS = 5;
constexpr int HANDSHAKE_TIMEOUT_MS = 2;

typedef struct {
    pid_t pid;         // 0 while there is no process
    int stdin_pipe[2]; // the read end stays open, so that no write can raise SIGPIPE
    int stdout_fd, stderr_fd;
    bool has_responded; // this process has
    Text request, response;
    size_t sent_size;
    double deadline;
    TrialNumbers unconfirmed; // responded to since the process was last seen idle
    Journal journal;
    bool is_recovering; // the trial is that of a killed runner's worker
} Worker;

typedef struct {
    const char **argv;
    Worker *workers; // for each slot
    bool has_extra_response;
} WorkerPool;

static Worker *get_worker(const Evaluator *evaluator, size_t slot) {
    return &((WorkerPool *)evaluator->state)->workers[slot];
}

static gasurr_status worker_open(Evaluator *evaluator, gasurr_error *error) {
    const Config *config = evaluator->config;
    Arena *arena = &evaluator->arena;
    StringList arguments = config->objective.arguments;
    WorkerPool *pool = NEW(arena, WorkerPool, 1);
    const char **argv = NEW(arena, const char *, arguments.count + 1);
    Worker *workers = NEW(arena, Worker, evaluator->options.jobs);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < evaluator->options.jobs; i++) {
        workers[i] = (Worker){.stdin_pipe = {-1, -1},
                              .stdout_fd = -1,
                              .stderr_fd = -1,
                              .request.arena = arena,
                              .response.arena = arena,
                              .journal = {.fd = -1, .relay_pipe = -1}};
    }
    for (size_t i = 0; i < arguments.count; i++) {
        argv[i] = placeholders_expand_argument(arguments.items[i],
                                               &(TemplateContext){.config = config}, arena);
    }
    TRY(arena_check(arena, error));
    *pool = (WorkerPool){.argv = argv, .workers = workers};
    evaluator->state = pool;
    return program_resolve(config, argv, (StringList){}, arena, error);
}

// Returns the process's exit status.
static int stop_process(Worker *worker) {
    int status = worker->pid ? process_kill_and_reap(worker->pid) : 0;
    journal_close(&worker->journal, false);
    fd_close(&worker->stdin_pipe[0]);
    fd_close(&worker->stdin_pipe[1]);
    fd_close(&worker->stdout_fd);
    worker->pid = 0;
    worker->has_responded = worker->is_recovering = false;
    return status;
}

static int open_stderr_file(const char *directory, Job *job) {
    if (!directory) {
        return open(P_tmpdir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    }
    const char *path = arena_format(&job->arena, "%s/worker-%zu.stderr", directory, job->slot + 1);
    return path && file_make_directories(directory)
               ? open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666)
               : -1;
}

// False if the trial is not a stored one, and so has no journal.
static bool get_journal_path(const Evaluator *evaluator, const Job *job, char path[PATH_MAX]) {
    bool is_stored = evaluator->options.directory && job->outcome.number;
    if (is_stored) {
        journal_format_path(path, evaluator->options.directory, job->outcome.number);
    }
    return is_stored;
}

static gasurr_status start_process(const Evaluator *evaluator, Worker *worker, Job *job,
                                   gasurr_error *error) {
    if (worker->stderr_fd < 0) {
        worker->stderr_fd = open_stderr_file(evaluator->options.directory, job);
    }
    if (worker->stderr_fd < 0) {
        return error_failed(error, "cannot create the worker's stderr file: %s", strerror(errno));
    }
    int stdout_pipe[2];
    if (pipe2(worker->stdin_pipe, O_CLOEXEC) != 0 || pipe2(stdout_pipe, O_CLOEXEC) != 0) {
        return error_failed(error, "cannot start a worker: %s", strerror(errno));
    }
    worker->stdout_fd = stdout_pipe[0];
    worker->unconfirmed.count = 0;
    SCOPED_FD write_end = stdout_pipe[1];
    // A pipe of one page is writable only when it is empty.
    fcntl(worker->stdin_pipe[1], F_SETPIPE_SZ, 1);
    fcntl(worker->stdin_pipe[1], F_SETFL, O_NONBLOCK);
    ProcessOptions options = {.argv = ((const WorkerPool *)evaluator->state)->argv,
                              .directory = evaluator->config->directory,
                              .fd_count = 3,
                              .fds = {worker->stdin_pipe[0], write_end, worker->stderr_fd}};
    TRY(process_start(&options, &worker->pid, error));
    char path[PATH_MAX];
    return get_journal_path(evaluator, job, path)
               ? journal_open(&worker->journal, path, worker->pid, worker->stdout_fd,
                              evaluator->config->objective.timeout, error)
               : GASURR_OK;
}

// Sends the request up to offset `end`. The timeout restarts, so start-up has one of its own.
static void send_request(const Evaluator *evaluator, Worker *worker, size_t end) {
    double timeout = evaluator->config->objective.timeout;
    ssize_t written = write(worker->stdin_pipe[1], worker->request.data + worker->sent_size,
                            end - worker->sent_size);
    if (written > 0) {
        worker->sent_size += (size_t)written;
        worker->deadline = timeout > 0 ? clock_get_monotonic_time() + timeout : INFINITY;
    }
}

static bool is_pipe_empty(int fd) {
    int unread_size = 0;
    ioctl(fd, FIONREAD, &unread_size);
    return unread_size == 0;
}

// Reads the available output, up to slightly more than MAX_RESPONSE_BYTES. False at end of file.
static bool receive_output(Worker *worker) {
    char block[4096];
    ssize_t read_size = sizeof block;
    struct pollfd output = {.fd = worker->stdout_fd, .events = POLLIN};
    for (size_t total = 0;
         read_size == sizeof block && total <= MAX_RESPONSE_BYTES && poll(&output, 1, 0) > 0;
         total += sizeof block) {
        read_size = read(worker->stdout_fd, block, sizeof block);
        size_t size = read_size > 0 ? (size_t)read_size : 0;
        journal_append(&worker->journal, block, size);
        size_t skipped = 0;
        while (!worker->response.size && skipped < size && strchr(BLANKS, block[skipped])) {
            skipped++;
        }
        text_append_without_nul(&worker->response, block + skipped, size - skipped);
    }
    return read_size != 0;
}

// A worker that is idle with no unread output owes no response, so none so far was shifted.
static void confirm_responses(Worker *worker) {
    if (worker->pid && worker->unconfirmed.count && process_is_idle(worker->pid) &&
        is_pipe_empty(worker->stdout_fd)) {
        worker->unconfirmed.count = 0;
    }
}

// Reports the last `count` unconfirmed trials as possibly shifted, and forgets the others.
static void mark_shifted(Evaluator *evaluator, Worker *worker, size_t count) {
    TrialNumbers *unconfirmed = &worker->unconfirmed;
    for (size_t i = unconfirmed->count - min_size(count, unconfirmed->count);
         i < unconfirmed->count; i++) {
        trial_numbers_append(&evaluator->shifted, unconfirmed->items[i], &evaluator->arena);
    }
    unconfirmed->count = 0;
}

// If `output` has a valid response, every unconfirmed one may be shifted; else only the latest.
static gasurr_status report_extra_output(Evaluator *evaluator, Worker *worker, const char *output,
                                         bool follows_stored_response, gasurr_error *error) {
    bool has_response = response_count_valid_lines(output, &evaluator->config->outputs);
    ((WorkerPool *)evaluator->state)->has_extra_response |= has_response;
    mark_shifted(evaluator, worker, has_response ? SIZE_MAX : follows_stored_response);
    char line[200];
    snprintf(line, sizeof line, "%.*s", (int)strcspn(output, "\r\n"), output);
    text_replace_control_characters(line, false);
    stop_process(worker);
    return error_failed(error,
                        "the worker wrote an unexpected line: `%s`; expected one line on stdout "
                        "for each point, and all other output on stderr",
                        line);
}

static gasurr_status handle_response(Evaluator *evaluator, Worker *worker, Job *job,
                                     gasurr_error *error) {
    char *rest = strchrnul(worker->response.data, '\n');
    if (*rest) {
        *rest++ = '\0';
    }
    rest += strspn(rest, BLANKS);
    if (!job_parse_response(evaluator, job, worker->response.data)) {
        stop_process(worker);
        return GASURR_OK;
    }
    if (*rest) {
        job->outcome.kind = OUTCOME_NONE;
        return report_extra_output(evaluator, worker, rest, false, error);
    }
    worker->has_responded = true;
    trial_numbers_append(&worker->unconfirmed, job->outcome.number, &evaluator->arena);
    return arena_check(&evaluator->arena, error);
}

static gasurr_status begin_request(const Evaluator *evaluator, Worker *worker, Job *job,
                                   gasurr_error *error) {
    confirm_responses(worker);
    if (!worker->pid) {
        stop_process(worker); // deletes a recovered journal
        gasurr_status status = start_process(evaluator, worker, job, error);
        if (status != GASURR_OK) {
            stop_process(worker);
            return status;
        }
    }
    worker->sent_size = worker->response.size = 0;
    send_request(evaluator, worker, 1);
    return GASURR_OK;
}

static gasurr_status handle_exit(Evaluator *evaluator, Worker *worker, Job *job,
                                 gasurr_error *error) {
    bool exited_between_requests = worker->has_responded && worker->sent_size == 1;
    process_wait_until(worker->pid, clock_get_monotonic_time() + 1);
    int status = stop_process(worker);
    if (exited_between_requests) {
        job->wake_time = 0;
        return begin_request(evaluator, worker, job, error);
    }
    if (status == 0 && worker->response.size) { // a response without its newline
        return handle_response(evaluator, worker, job, error);
    }
    job_fail(job, OUTCOME_FAILED, "the worker exited without a response: %s%s",
             process_describe_status(status, &job->arena),
             file_format_stderr_suffix(worker->stderr_fd, &job->arena));
    return GASURR_OK;
}

static void schedule_poll(const Evaluator *evaluator, Worker *worker, Job *job) {
    double now = clock_get_monotonic_time();
    if (now >= worker->deadline) {
        stop_process(worker);
        job_fail(job, OUTCOME_FAILED, "timed out after %s s",
                 number_format(evaluator->config->objective.timeout).text);
        return;
    }
    bool is_sending = worker->sent_size < worker->request.size;
    job->fd = is_sending ? worker->stdin_pipe[1] : worker->stdout_fd;
    job->events = is_sending ? POLLOUT : POLLIN;
    job->wake_time =
        fmin(worker->deadline, now + (is_sending ? OUTPUT_POLL_SECONDS : EXIT_POLL_SECONDS));
}

// Waits for a killed runner's worker to exit, since a second response would invalidate the first.
// If it leaves no response, the point is evaluated again.
static gasurr_status poll_journal(Evaluator *evaluator, Worker *worker, Job *job,
                                  gasurr_error *error) {
    SCRATCH(scratch);
    JournalEntry entry = journal_read(worker->journal.path, evaluator->config, job->x, &scratch);
    TRY(arena_check(&scratch, error));
    double now = clock_get_monotonic_time();
    worker->deadline =
        entry.response ? fmin(worker->deadline, now + MIN_EXIT_TIMEOUT_SECONDS) : INFINITY;
    job->wake_time = now + OUTPUT_POLL_SECONDS;
    if (entry.is_running && now < worker->deadline) {
        return GASURR_OK;
    }
    worker->is_recovering = false;
    if (!entry.response) {
        return begin_request(evaluator, worker, job, error);
    }
    job_parse_response(evaluator, job, entry.response);
    return GASURR_OK;
}

static gasurr_status worker_advance(Evaluator *evaluator, Job *job, gasurr_error *error) {
    Worker *worker = get_worker(evaluator, job->slot);
    if (worker->is_recovering) {
        return poll_journal(evaluator, worker, job, error);
    }
    const Text *response = &worker->response;
    // Both states are sampled before reading, so that no earlier output can be missed.
    bool has_exited = process_has_exited(worker->pid);
    bool is_sending = worker->sent_size < worker->request.size;
    bool can_send = is_sending && is_pipe_empty(worker->stdin_pipe[0]);
    has_exited |= !receive_output(worker);
    TRY(arena_check(&evaluator->arena, error));
    if (response->size && is_sending) {
        return report_extra_output(evaluator, worker, response->data, true, error);
    }
    if (response->size > MAX_RESPONSE_BYTES &&
        !memchr(response->data, '\n', MAX_RESPONSE_BYTES + 1)) {
        stop_process(worker);
        job_fail(job, OUTCOME_FAILED, "the response is too long; expected at most %zu MB",
                 MAX_RESPONSE_BYTES >> 20);
        return GASURR_OK;
    }
    if (response->size && memchr(response->data, '\n', response->size)) {
        return handle_response(evaluator, worker, job, error);
    }
    if (has_exited) {
        return handle_exit(evaluator, worker, job, error);
    }
    char path[PATH_MAX];
    if (can_send && worker->sent_size == 1 && get_journal_path(evaluator, job, path)) {
        journal_begin_trial(&worker->journal, path, &worker->request);
    }
    if (can_send) {
        send_request(evaluator, worker, worker->request.size);
    }
    schedule_poll(evaluator, worker, job);
    return GASURR_OK;
}

static gasurr_status worker_start(Evaluator *evaluator, Job *job, gasurr_error *error) {
    Worker *worker = get_worker(evaluator, job->slot);
    worker->request.size = 0;
    response_append_request(&worker->request, &evaluator->config->space, job->x);
    TRY(arena_check(&evaluator->arena, error));
    char path[PATH_MAX];
    if (get_journal_path(evaluator, job, path) && strcmp(path, worker->journal.path) != 0 &&
        file_exists(AT_FDCWD, path)) {
        stop_process(worker);
        memcpy(worker->journal.path, path, sizeof path);
        worker->is_recovering = true;
        worker->deadline = INFINITY;
        return GASURR_OK;
    }
    TRY(begin_request(evaluator, worker, job, error));
    // An idle worker gets its whole request now, and evaluates while the next point is chosen.
    struct pollfd handshake = {.fd = worker->stdin_pipe[1], .events = POLLOUT};
    if (worker->has_responded && poll(&handshake, 1, HANDSHAKE_TIMEOUT_MS) > 0) {
        return worker_advance(evaluator, job, error);
    }
    return GASURR_OK;
}

static void cancel_job(const Evaluator *evaluator, Job *job) {
    Worker *worker = get_worker(evaluator, job->slot);
    pid_t orphan =
        worker->is_recovering
            ? journal_read(worker->journal.path, evaluator->config, job->x, &job->arena).worker_pid
            : 0;
    if (orphan) {
        kill(-orphan, SIGKILL);
    }
    stop_process(worker);
}

static void worker_cancel(Evaluator *evaluator) {
    for (size_t i = 0; i < evaluator->options.jobs; i++) {
        if (job_is_running(&evaluator->jobs[i])) {
            cancel_job(evaluator, &evaluator->jobs[i]);
        }
    }
}

static void worker_describe(const Evaluator *evaluator, const Job *job, Text *text) {
    const Worker *worker = get_worker(evaluator, job->slot);
    const Config *config = evaluator->config;
    const WorkerPool *pool = evaluator->state;
    text_format(text, "worker:");
    text_append_quoted(text, (StringList){config->objective.arguments.count, pool->argv});
    text_format(text, "\ndirectory: %s\nsent: %s", config->directory,
                text_get_string(&worker->request));
    file_append_stderr_tail(worker->stderr_fd, text);
}

// Output at the exit is allowed, unless it may be the real response to the last request.
static gasurr_status check_final_output(Evaluator *evaluator, Worker *worker, gasurr_error *error) {
    if (!worker->pid || !worker->unconfirmed.count) {
        return GASURR_OK;
    }
    worker->response.size = 0;
    receive_output(worker);
    return worker->response.size &&
                   response_count_valid_lines(worker->response.data, &evaluator->config->outputs)
               ? report_extra_output(evaluator, worker, worker->response.data, true, error)
               : GASURR_OK;
}

static gasurr_status worker_finish(Evaluator *evaluator, bool is_stored, gasurr_error *error) {
    const WorkerPool *pool = evaluator->state;
    size_t count = evaluator->options.jobs;
    for (size_t i = 0; i < count; i++) {
        Worker *worker = &pool->workers[i];
        bool is_running = job_is_running(&evaluator->jobs[i]);
        journal_close(&worker->journal, worker->is_recovering || (!is_stored && !is_running));
        if (is_running) {
            stop_process(worker);
        }
        confirm_responses(worker);
        fd_close(&worker->stdin_pipe[1]);
    }
    double timeout = evaluator->config->objective.timeout;
    double deadline =
        clock_get_monotonic_time() +
        (timeout > 0 ? fmax(timeout, MIN_EXIT_TIMEOUT_SECONDS) : DEFAULT_EXIT_TIMEOUT_SECONDS);
    gasurr_status status = GASURR_OK;
    for (Worker *worker = pool->workers; worker < pool->workers + count; worker++) {
        if (worker->pid && !process_wait_until(worker->pid, deadline)) {
            deadline = 0;
        }
        status = check_final_output(evaluator, worker, error) == GASURR_OK ? status : GASURR_FAILED;
        stop_process(worker);
    }
    // All slots run the same program.
    for (size_t i = 0; i < count && pool->has_extra_response; i++) {
        mark_shifted(evaluator, &pool->workers[i], SIZE_MAX);
    }
    return status;
}

static void worker_close(Evaluator *evaluator) {
    (void)worker_finish(evaluator, true, nullptr);
    for (size_t i = 0; i < evaluator->options.jobs; i++) {
        fd_close(&get_worker(evaluator, i)->stderr_fd);
    }
}

const Driver worker_driver = {
    .open = worker_open,
    .start = worker_start,
    .advance = worker_advance,
    .cancel = worker_cancel,
    .describe = worker_describe,
    .finish = worker_finish,
    .close = worker_close,
};
