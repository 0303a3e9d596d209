// An evaluator in a temporary directory. Check runs each test in a new process.
#pragma once

#include "evaluate/evaluator.h"
#include "support/suite.h"

#include <math.h>
#include <string.h>

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "expected \"%s\" in \"%s\"", part, text)

// One real `x`, whose value the tests' programs mostly return as the objective `y`.
#define X_TO_Y                                                                                     \
    "variables: [{name: x, type: real, min: 0, max: 100}]\n"                                       \
    "outputs: [{name: y, goal: maximize}]\n"

extern Config config;
extern Evaluator *evaluator;
extern gasurr_error last_error;

// Runs each test of the case in a new working directory, which is removed afterwards.
void use_fixture(TCase *tests);

// The file is executable.
void write_file(const char *path, const char *text);

// "" if it is missing. The text lasts until the end of the test.
const char *read_file(const char *path);

// Waits until the file ends with a line end, and gives the number at its start.
int wait_for_number(const char *path);

// Waits until the process has exited.
void wait_for_exit(int pid);

// Parses the config and opens the evaluator, closing the ones before. The study directory is
// "study".
void open_config(const char *text, size_t jobs);

// The message with which evaluator_check() rejects the config.
const char *get_check_error(const char *text);

// The trial's id is t1, t2, and so on.
void start_evaluation(size_t number, const double *x);
Outcome wait_for_outcome(void);
Outcome evaluate_point(size_t number, const double *x);

void assert_done(Outcome outcome, double first_output);
void assert_failed(Outcome outcome, const char *part_of_reason);
const char *describe_evaluator(void);

#define POINT(...) ((const double[]){__VA_ARGS__})
