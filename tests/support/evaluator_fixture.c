#include "support/evaluator_fixture.h"

#include "evaluate/files.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

Config config;
Evaluator *evaluator;
gasurr_error last_error;

static Arena arena;
static char *directory;

static void set_up(void) {
    directory = arena_strdup(&arena, P_tmpdir "/gasurr test {x}-XXXXXX");
    ck_assert(mkdtemp(directory) && chdir(directory) == 0);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    return remove(path);
}

static void close_config(void) {
    evaluator_close(evaluator);
    evaluator = nullptr;
    config_free(&config);
}

static void tear_down(void) {
    close_config();
    nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    arena_free(&arena);
}

void use_fixture(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
}

void write_file(const char *path, const char *text) {
    Text content = {.arena = &arena};
    text_format(&content, "%s", text);
    ck_assert(file_write(AT_FDCWD, path, &content, 0777));
}

const char *read_file(const char *path) {
    return file_read_text(AT_FDCWD, path, &arena);
}

int wait_for_number(const char *path) {
    while (!strchr(read_file(path), '\n')) {
        usleep(2000);
    }
    return (int)strtol(read_file(path), nullptr, 10);
}

void wait_for_exit(int pid) {
    // A zombie has no program, and may stay long where nothing collects orphans.
    const char *program = arena_format(&arena, "/proc/%d/exe", pid);
    for (int tries = 0; file_exists(AT_FDCWD, program); tries++) {
        ck_assert_msg(tries < 10000, "process %d has not exited", pid);
        usleep(2000);
    }
}

static void parse(const char *text) {
    close_config();
    ck_assert_msg(config_parse(&config, text, (StringList){}, &last_error) == GASURR_OK, "%s",
                  last_error.message);
}

void open_config(const char *text, size_t jobs) {
    parse(text);
    EvaluatorOptions options = {.directory = "study", .jobs = jobs, .seed = 1};
    ck_assert_msg(evaluator_open(&config, &options, &evaluator, &last_error) == GASURR_OK, "%s",
                  last_error.message);
}

const char *get_check_error(const char *text) {
    parse(text);
    ck_assert_int_eq(evaluator_check(&config, &last_error), GASURR_INVALID);
    return last_error.message;
}

void start_evaluation(size_t number, const double *x) {
    const char *id = arena_format(&arena, "t%zu", number);
    ck_assert_msg(evaluator_start(evaluator, number, id, x, &last_error) == GASURR_OK, "%s",
                  last_error.message);
}

Outcome wait_for_outcome(void) {
    Outcome outcome;
    ck_assert_msg(evaluator_wait(evaluator, 60, &outcome, &last_error) == GASURR_OK, "%s",
                  last_error.message);
    ck_assert_int_ne(outcome.kind, OUTCOME_NONE);
    return outcome;
}

Outcome evaluate_point(size_t number, const double *x) {
    start_evaluation(number, x);
    Outcome outcome = wait_for_outcome();
    ck_assert_uint_eq(outcome.number, number);
    return outcome;
}

void assert_done(Outcome outcome, double first_output) {
    ck_assert_msg(outcome.kind == OUTCOME_DONE, "%s", outcome.reason);
    ck_assert_double_eq(outcome.outputs[0], first_output);
}

void assert_failed(Outcome outcome, const char *part_of_reason) {
    ck_assert_int_eq(outcome.kind, OUTCOME_FAILED);
    assert_contains(outcome.reason, part_of_reason);
}

const char *describe_evaluator(void) {
    return evaluator_describe(evaluator, &arena);
}
