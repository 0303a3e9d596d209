// Schedules: the order of proposers, the record of who proposed a trial, and feedback.
#include "proposer/design.h"
#include "support/search_fixture.h"

typedef struct {
    double observed_count, id_sum;
} CounterState;

static gasurr_status propose_one(ProposalContext *context, State, gasurr_error *error) {
    return design_add_random_points(context, context->proposed.count + 1, error);
}

static bool is_even_step(const ProposalContext *context) {
    return proposal_get_step(context) % 2 == 0;
}

static gasurr_status count_trial(const SearchContext *, State node, const Trial *trial,
                                 gasurr_error *) {
    CounterState *state = STATE_GET(node, CounterState, 0);
    state->observed_count++;
    state->id_sum += (double)trial->public_view.id;
    return GASURR_OK;
}

static const ProposerType EVEN = {
    .name = "even", .is_due = is_even_step, .propose = propose_one, .observe = count_trial};
static const ProposerType OTHER = {.name = "other", .propose = propose_one};
static const StrategyType ALTERNATING = {
    .name = "alternating", .schedule = (const ProposerType *const[]){&EVEN, &OTHER, nullptr}};

static CounterState ask_and_get_state(gasurr_optimizer *optimizer) {
    assert_ok(gasurr_ask(optimizer, &(const gasurr_trial *){}, nullptr));
    return *STATE_GET(state_get_child((State){.store = optimizer->state}, "even", 0), CounterState,
                      0);
}

START_TEST(test_proposer_observes_each_own_trial_once) {
    gasurr_optimizer *optimizer = create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){});
    optimizer->strategy.type = &ALTERNATING;
    const gasurr_trial *trials[6];
    assert_ok(gasurr_ask_batch(optimizer, 6, trials, &(size_t){0}, nullptr));
    for (size_t id = 0; id < 6; id++) {
        ck_assert_str_eq(trials[id]->proposer, id % 2 ? "other" : "even");
    }
    assert_ok(gasurr_tell(optimizer, 4, (double[]){1}, nullptr));
    assert_ok(gasurr_tell(optimizer, 1, (double[]){1}, nullptr));
    ck_assert_double_eq(ask_and_get_state(optimizer).id_sum, 4);
    assert_ok(gasurr_tell(optimizer, 2, nullptr, nullptr));
    assert_ok(gasurr_tell(optimizer, 6, (double[]){1}, nullptr));
    ask_and_get_state(optimizer);
    CounterState state = ask_and_get_state(optimizer);
    ck_assert(state.observed_count == 3 && state.id_sum == 4 + 2 + 6);
    gasurr_free(optimizer);
}

START_TEST(test_trial_records_its_proposer) {
    gasurr_problem problem = SQUARE_PROBLEM;
    problem.start_count = 1;
    problem.start = (double[]){0.5, 0.5};
    gasurr_optimizer *optimizer =
        create_optimizer(&problem, (gasurr_settings){.strategy.initial = 3, .replicates = 2});
    run_evaluations(optimizer, sphere, 7);
    add_result(optimizer, (double[]){0.1, 0.1}, (double[]){1});
    const char *expected[] = {"start",          "replicate", "initial_design", "replicate",
                              "initial_design", "replicate", "acquisition",    nullptr};
    for (size_t id = 0; id < COUNT_OF(expected); id++) {
        ck_assert_pstr_eq(gasurr_trial_at(optimizer, id)->proposer, expected[id]);
    }
    gasurr_free(optimizer);
}

// Nearly duplicate results and pending points make the covariance matrix nearly singular.
START_TEST(test_bayes_fills_large_batch_near_optimum) {
    gasurr_optimizer *optimizer =
        create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){.strategy.name = "bayes"});
    run_evaluations(optimizer, sphere, 14);
    const gasurr_trial *trials[32];
    for (size_t i = 1; i <= 32; i++) {
        add_result(optimizer, (double[]){0.3 + 1e-7 * (double)i, 0.6}, (double[]){0});
        assert_ok(gasurr_add(optimizer, (double[]){0.3, 0.6 + 1e-8 * (double)i}, trials, nullptr));
    }
    size_t count;
    assert_ok(gasurr_ask_batch(optimizer, 32, trials, &count, nullptr));
    ck_assert_uint_eq(count, 32);
    for (size_t i = 0; i < count; i++) {
        ck_assert_str_eq(trials[i]->proposer, "acquisition");
    }
    gasurr_free(optimizer);
}

static gasurr_status propose_one_and_fail(ProposalContext *context, State state,
                                          gasurr_error *error) {
    TRY(propose_one(context, state, error));
    return error_failed(error, "singular matrix");
}

START_TEST(test_failed_model_falls_back_to_counted_random_points) {
    static const ProposerType FAILING = {
        .name = "failing", .uses_models = true, .propose = propose_one_and_fail};
    gasurr_optimizer *optimizer = create_optimizer(&SQUARE_PROBLEM, (gasurr_settings){});
    run_evaluations(optimizer, sphere, 6);
    const StrategyType *original = optimizer->strategy.type;
    StrategyType failing = *original;
    failing.schedule = (const ProposerType *const[]){&FAILING, nullptr};
    optimizer->strategy.type = &failing;
    const gasurr_trial *trials[4];
    size_t count;
    assert_ok(gasurr_ask_batch(optimizer, 4, trials, &count, nullptr));
    ck_assert_uint_eq(count, 4);
    for (size_t i = 0; i < count; i++) {
        ck_assert_str_eq(trials[i]->proposer, i ? "random_fallback: singular matrix" : "failing");
    }
    optimizer->strategy.type = original;
    assert_ok(gasurr_ask(optimizer, trials, nullptr));
    ck_assert_str_eq(trials[0]->proposer, "acquisition");
    gasurr_free(optimizer);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, test_proposer_observes_each_own_trial_once);
    tcase_add_test(tests, test_failed_model_falls_back_to_counted_random_points);
    tcase_add_test(tests, test_trial_records_its_proposer);
    tcase_add_test(tests, test_bayes_fills_large_batch_near_optimum);
}
