// gasurr check: validates and describes a config; --try also evaluates one point.
#include "cli/display.h"
#include "cli/interrupt.h"

static void print_point(const gasurr_problem *problem, const double *x) {
    printf("\nTrying");
    for (size_t i = 0; i < problem->variable_count; i++) {
        const gasurr_variable *variable = &problem->variables[i];
        const char *text = display_format_value(variable, x[i], &(NumberText){});
        printf("%s %s %s", i ? "," : "", variable->name, *text ? "= " : "absent");
        text_write_escaped(stdout, text);
    }
    putchar('\n');
    fflush(stdout);
}

static gasurr_status try_midpoint(const Invocation *invocation, const gasurr_checked *checked,
                                  gasurr_error *error) {
    gasurr_study *study = invocation->study;
    if (!invocation->json) {
        print_point(gasurr_study_problem(study), checked->middle);
    }
    interrupt_install_handlers(study);
    gasurr_attempt attempt;
    TRY(gasurr_study_try(study, checked->middle, &attempt, error));
    if (gasurr_record_is_open(&attempt.trial)) { // interrupted
        return GASURR_OK;
    }
    if (invocation->json) {
        gasurr_write_checked(study, checked, &attempt, stdout);
    } else {
        fputs(attempt.details, stdout);
    }
    if (attempt.trial.state == GASURR_RECORD_FAILED) {
        return error_failed(error, "the trial failed: %s", attempt.trial.reason);
    }
    if (!invocation->json) {
        printf("It took %.2g s. The study does not count it.\n", attempt.seconds);
    }
    return GASURR_OK;
}

static gasurr_status run_check(const Invocation *invocation, gasurr_error *error) {
    const gasurr_plan *plan = gasurr_study_plan(invocation->study);
    if (invocation->try_point && !plan->has_objective) {
        return error_invalid(error, "%s has no objective to try", plan->path);
    }
    gasurr_checked checked;
    TRY(gasurr_study_check(invocation->study, &checked, error));
    if (!invocation->quiet && !invocation->json) {
        printf("%s is valid.\n\n%s", plan->path, checked.description);
    }
    if (invocation->try_point) {
        return try_midpoint(invocation, &checked, error);
    }
    if (invocation->json) {
        gasurr_write_checked(invocation->study, &checked, nullptr, stdout);
    }
    return GASURR_OK;
}

const Command check_command = {
    .name = "check",
    .arguments = "CONFIG",
    .summary = "Validate and describe a config; --try evaluates one point",
    .options = OPTIONS_CONFIG | OPTION_JSON | OPTION_TRY,
    .run = run_check,
};
