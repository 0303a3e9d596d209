// The initial design: a Latin hypercube that depends on the seed alone, so it is the same whenever
// its points are asked for. Points already tried count towards its size, and towards the balance of
// its discrete variables.
#include "proposer/balance.h"
#include "proposer/design.h"
#include "proposer/tuning.h"

#include <math.h>
#include <string.h>

// A larger design is a single hypercube, since comparing several would be slow.
constexpr size_t MAX_COMPARED_SIZE = 100;

constexpr size_t MAX_HYPERCUBE_ROUNDS = 4;

static const char PROPOSER_NAME[] = "initial_design";

static size_t count_shuffled_labels(const Variable *domain) {
    return domain->type == GASURR_CATEGORICAL && domain->level_count > 1 ? domain->level_count : 0;
}

// Gives each variable one value from each of `size` equal strata. Labels are shuffled, since their
// order means nothing. `order` has capacity for `size` indices and then for any variable's labels.
static void sample_latin_hypercube(const Space *space, size_t size, Random *random, size_t *order,
                                   double *points) {
    for (size_t v = 0; v < space->variable_count; v++) {
        random_permutation(random, size, order);
        size_t label_count = count_shuffled_labels(&space->domains[v]), *labels = &order[size];
        random_permutation(random, label_count, labels);
        double offset = random_uniform(random);
        for (size_t i = 0; i < size; i++) {
            // Equally spaced codes would give permutations that end alike.
            offset = space->domains[v].item_count ? random_uniform(random) : offset;
            double uniform = ((double)order[i] + offset) / (double)size;
            double value = variable_sample(&space->domains[v], uniform);
            points[i * space->variable_count + v] =
                label_count ? (double)labels[(size_t)value] : value;
        }
    }
    for (size_t i = 0; i < size; i++) {
        double *x = &points[i * space->variable_count];
        for (size_t m = 0; m < space->mixture_count; m++) {
            mixture_sample(&space->mixtures[m], space->domains, random, x);
        }
        space_apply_conditions(space, x);
        // Repair would concentrate the points on the constraints' boundaries.
        if (!space->is_simple && !space_is_valid_point(space, x)) {
            space_sample(space, random, x);
        }
    }
}

// The Morris-Mitchell criterion with p = 4. Lower is more space-filling.
static double compute_phi_p(const FeatureEncoding *encoding, size_t size, const double *rows) {
    size_t stride = encoding->feature_count;
    double sum = 0;
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < i; j++) {
            sum += 1 / square(1e-6 + encoding_compute_distance2(encoding, &rows[i * stride],
                                                                &rows[j * stride]));
        }
    }
    return sum;
}

static gasurr_status generate_design(const SearchContext *search, Random *random, size_t size,
                                     double *best, gasurr_error *error) {
    const History *history = search->history;
    size_t value_count = size * history->space->variable_count;
    double *points = NEW(search->arena, double, value_count);
    double *rows = NEW(search->arena, double, (size * history->encoding.feature_count));
    size_t max_label_count = 0;
    for (size_t v = 0; v < history->space->variable_count; v++) {
        max_label_count =
            max_size(max_label_count, count_shuffled_labels(&history->space->domains[v]));
    }
    size_t *order = NEW(search->arena, size_t, size + max_label_count);
    TRY(arena_check(search->arena, error));
    double min_phi_p = INFINITY;
    for (size_t i = 0; i < (size <= MAX_COMPARED_SIZE ? TUNING.design.hypercube_count : 1); i++) {
        sample_latin_hypercube(history->space, size, random, order, points);
        encoding_encode_points(&history->encoding, history->space, size, points, rows);
        double phi_p = compute_phi_p(&history->encoding, min_size(size, MAX_COMPARED_SIZE), rows);
        if (phi_p < min_phi_p) {
            min_phi_p = phi_p;
            memcpy(best, points, value_count * sizeof *best);
        }
    }
    return GASURR_OK;
}

static bool is_balanced_design(const SearchContext *search) {
    return options_has_value(search->options, "design", "latin") &&
           balance_has_factors(search->history->space);
}

// Without results no model can take over, so a balanced design continues.
static bool is_due(const ProposalContext *context) {
    const History *history = context->search.history;
    return history->points.count < context->parameters.initial_size ||
           (!history_has_observations(history) && is_balanced_design(&context->search));
}

// Whether every result so far is historical data or that of a start point.
static bool is_first_batch(const History *history) {
    for (size_t id = 0; id < history->trial_count; id++) {
        const gasurr_trial *trial = &history->trials[id]->public_view;
        if (trial->state == GASURR_TRIAL_DONE && trial->proposer &&
            strcmp(trial->proposer, PROPOSER_NAME) == 0) {
            return false;
        }
    }
    return true;
}

// The requested points are balanced first, since the rest may never be asked for.
static gasurr_status add_design_points(ProposalContext *context, size_t count, double *points,
                                       gasurr_error *error) {
    size_t dimension = context->proposed.dimension;
    size_t requested_count =
        context->requested_count - min_size(context->proposed.count, context->requested_count);
    for (size_t first = 0, end; first < count; first = end) {
        end = first < requested_count ? min_size(requested_count, count) : count;
        if (is_balanced_design(&context->search)) {
            TRY(balance_optimize_points(context, end - first, &points[first * dimension], error));
        }
        for (size_t i = first; i < end; i++) {
            TRY(proposal_add_point(context, &points[i * dimension], error));
        }
    }
    return GASURR_OK;
}

// Proposes the rows `first` to `first + count` of a hypercube of `size` rows.
static gasurr_status add_hypercube_rows(ProposalContext *context, Random *random, size_t size,
                                        size_t first, size_t count, gasurr_error *error) {
    size_t dimension = context->proposed.dimension;
    double *points = NEW(context->search.arena, double, (size * dimension));
    TRY(arena_check(context->search.arena, error));
    TRY(generate_design(&context->search, random, size, points, error));
    return add_design_points(context, count, &points[first * dimension], error);
}

static gasurr_status propose(ProposalContext *context, State, gasurr_error *error) {
    SearchContext *search = &context->search;
    size_t size = context->parameters.initial_size, requested_count = context->requested_count;
    size_t tried_count = search->history->points.count;
    size_t remaining_count = size - min_size(tried_count, size);
    size_t total =
        min_size(max_size(requested_count, context->parameters.generation_size), remaining_count);
    if (requested_count > remaining_count && is_first_batch(search->history)) {
        total = requested_count;
    }
    bool is_latin = options_has_value(search->options, "design", "latin");
    if (is_latin && total <= remaining_count) {
        Random random = random_create_stream(search->settings->seed, UINT64_MAX);
        TRY(add_hypercube_rows(context, &random, size, tried_count, total, error));
    }
    // A larger batch is a hypercube of its own, and so are the replacements of rejected points.
    for (size_t i = 0; is_latin && i < MAX_HYPERCUBE_ROUNDS && context->proposed.count < total;
         i++) {
        size_t count = total - context->proposed.count;
        TRY(add_hypercube_rows(context, &search->random, count, 0, count, error));
    }
    return design_add_random_points(context, total, error);
}

static const OptionSpec OPTIONS[] = {
    {"initial", OPTION_INTEGER, .min = 1, .max = 10'000},
    {"design", .words = {"latin", "random"}, .default_value = "latin"},
    {},
};

const ProposerType INITIAL_DESIGN_PROPOSER = {.name = PROPOSER_NAME,
                                              .options = OPTIONS,
                                              .is_generational = true,
                                              .is_due = is_due,
                                              .propose = propose};
