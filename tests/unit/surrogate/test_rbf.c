// The components of the RBF models, against analytic values and naive implementations.
#include "support/suite.h"
#include "support/surrogate_fixture.h"
#include "surrogate/rbf/cluster.h"
#include "surrogate/rbf/order_selection.h"

static SyntheticData data, holdout;
static Arena arena;

static DesignMatrix build_design(const FeatureEncoding *encoding, size_t count,
                                 const double *rows) {
    static double columns[1024];
    GlmTerms terms;
    ck_assert_int_eq(glm_init_terms(&terms, encoding, count, rows, &arena, nullptr), GASURR_OK);
    return glm_build_design(&terms, count, rows, nullptr, columns);
}

START_TEST(test_jacobian_matches_finite_differences) {
    constexpr double STEP = 1e-6;
    static double parameters[32], basis_values[3 * 16], jacobian[32 * 16], above[16], below[16];
    synthetic_data_sample(&data, (FeatureCounts){.numeric = 3, .categorical = 1}, 13, 0, _i);
    DesignMatrix design = build_design(&data.encoding, data.row_count, data.rows);
    RbfNetwork network = {3, parameters};
    size_t count = network_get_component_offset(&design, network.order);
    Random random = random_create_stream(_i, 1);
    for (size_t p = 0; p < count; p++) {
        parameters[p] = 0.7 * random_normal(&random) - 0.3;
    }
    size_t first = _i % 2 ? design.term_count - 1 : 0;
    network_evaluate(&network, &design, basis_values, above);
    network_compute_jacobian(&network, &design, basis_values, first, jacobian);
    for (size_t p = first; p < count; p++) {
        parameters[p] += STEP;
        network_evaluate(&network, &design, basis_values, above);
        parameters[p] -= 2 * STEP;
        network_evaluate(&network, &design, basis_values, below);
        parameters[p] += STEP;
        for (size_t i = 0; i < design.stride; i++) {
            ck_assert_double_eq_tol(jacobian[(p - first) * design.stride + i],
                                    (above[i] - below[i]) / (2 * STEP), 1e-7);
        }
    }
}

// In a balanced table the least-squares fit is row mean + column mean - grand mean.
START_TEST(test_glm_matches_two_way_anova) {
    const FeatureEncoding encoding = {.feature_count = 2, .level_counts = (size_t[]){2, 3}};
    const double rows[] = {0, 0, 0, 1, 0, 2, 1, 0, 1, 1, 1, 2};
    const double y[] = {1, 4, 7, 5, 6, 13};
    const double expected[] = {1, 3, 8, 5, 7, 12};
    double coefficients[6], workspace[36], values[8];
    DesignMatrix design = build_design(&encoding, 6, rows);
    ck_assert_uint_eq(design.term_count, 6);
    glm_fit(&design, y, 1e-8, coefficients, workspace);
    glm_evaluate(&design, coefficients, 0, design.term_count, values);
    ck_assert_double_lt(compute_rmse(6, values, expected), 1e-6);
}

// With n rows per category, a ridge r shrinks each effect by n / (n + r).
START_TEST(test_ridge_does_not_shrink_intercept) {
    const FeatureEncoding encoding = {.feature_count = 1, .level_counts = (size_t[]){3}};
    double coefficients[3], workspace[9];
    DesignMatrix design = build_design(&encoding, 4, (double[]){0, 0, 2, 2});
    glm_fit(&design, (double[]){6, 8, 12, 14}, 1, coefficients, workspace);
    ck_assert_double_lt(compute_rmse(3, coefficients, (double[]){-2, 2, 10}), 1e-12);
}

START_TEST(test_glm_limits_indicator_count) {
    static double rows[3000];
    const FeatureEncoding encoding = {.feature_count = 1, .level_counts = (size_t[]){2000}};
    for (size_t i = 0; i < 3000; i++) {
        rows[i] = (double)(i < 2000 ? i : i % 10);
    }
    GlmTerms terms;
    ck_assert_int_eq(glm_init_terms(&terms, &encoding, 3000, rows, &arena, nullptr), GASURR_OK);
    ck_assert_uint_eq(terms.indicator_count, 10);
}

static Clusters run_clustering(size_t count, size_t width, const double *items, size_t s_min,
                               size_t *cluster_indices) {
    Clusters clusters;
    ck_assert_int_eq(
        cluster_by_ward(count, width, items, s_min, &clusters, cluster_indices, &arena, nullptr),
        GASURR_OK);
    return clusters;
}

START_TEST(test_clustering_finds_separated_groups) {
    const double items[] = {0, 10, 30, 1, 11, 31, 2, 12, 35, 99};
    size_t cluster_indices[10];
    Clusters clusters = run_clustering(10, 1, items, 3, cluster_indices);
    ck_assert_uint_eq(clusters.count, 3);
    ck_assert_double_eq_tol(clusters.centroids[cluster_indices[0]], 1, 1e-12);
    ck_assert_double_eq_tol(clusters.centroids[cluster_indices[1]], 11, 1e-12);
    ck_assert_double_eq_tol(clusters.centroids[cluster_indices[9]], 48.75, 1e-12);
    ck_assert_uint_eq(run_clustering(10, 1, items, 11, cluster_indices).count, 1);
}

START_TEST(test_nearest_cluster_breaks_ties_by_cost) {
    const Clusters clusters = {.count = 2, .dimension = 1, .centroids = (double[]){1, 3}};
    ck_assert_uint_eq(cluster_find_nearest(&clusters, (double[]){2}, (double[]){0.5, 0.1}), 1);
    ck_assert_uint_eq(cluster_find_nearest(&clusters, (double[]){2}, (double[]){0.1, 0.5}), 0);
    ck_assert_uint_eq(cluster_find_nearest(&clusters, (double[]){1.9}, (double[]){0.5, 0.1}), 0);
}

constexpr size_t ITEM_COUNT = 40;

// One step of naive Ward clustering on scalars. False if no pair may merge.
static bool merge_closest_pair(double *sums, double *sizes, size_t *group, double s_min) {
    double min_cost = INFINITY;
    size_t into = 0, from = 0;
    for (size_t a = 0; a < ITEM_COUNT; a++) {
        for (size_t b = 0; b < a; b++) {
            if (sizes[a] == 0 || sizes[b] == 0 || fmin(sizes[a], sizes[b]) >= s_min) {
                continue;
            }
            double difference = sums[a] / sizes[a] - sums[b] / sizes[b];
            double cost = difference * difference / (1 / sizes[a] + 1 / sizes[b]);
            into = cost < min_cost ? a : into;
            from = cost < min_cost ? b : from;
            min_cost = fmin(min_cost, cost);
        }
    }
    if (isinf(min_cost)) {
        return false;
    }
    sums[into] += sums[from];
    sizes[into] += sizes[from];
    sizes[from] = 0;
    for (size_t i = 0; i < ITEM_COUNT; i++) {
        group[i] = group[i] == from ? into : group[i];
    }
    return true;
}

START_TEST(test_clustering_matches_naive_ward) {
    double items[ITEM_COUNT], sums[ITEM_COUNT], sizes[ITEM_COUNT];
    size_t cluster_indices[ITEM_COUNT], group[ITEM_COUNT], s_min = 2 + _i;
    Random random = random_create_stream(_i, 0);
    for (size_t i = 0; i < ITEM_COUNT; i++) {
        sums[i] = items[i] = random_normal(&random);
        sizes[i] = 1;
        group[i] = i;
    }
    while (merge_closest_pair(sums, sizes, group, s_min)) {
    }
    run_clustering(ITEM_COUNT, 1, items, s_min, cluster_indices);
    for (size_t i = 1; i < ITEM_COUNT * ITEM_COUNT; i++) {
        size_t a = i / ITEM_COUNT, b = i % ITEM_COUNT;
        ck_assert((cluster_indices[a] == cluster_indices[b]) == (group[a] == group[b]));
    }
}

START_TEST(test_sampled_clustering_keeps_minimum_size) {
    static double items[5000];
    static size_t cluster_indices[5000], sizes[5000];
    Random random = random_create_stream(1, 0);
    for (size_t i = 0; i < 5000; i++) {
        items[i] = round(20 * random_normal(&random));
    }
    Clusters clusters = run_clustering(5000, 1, items, 100, cluster_indices);
    for (size_t i = 0; i < 5000; i++) {
        sizes[cluster_indices[i]]++;
    }
    ck_assert_uint_gt(clusters.count, 5);
    for (size_t k = 0; k < clusters.count; k++) {
        ck_assert_uint_ge(sizes[k], 100);
    }
}

START_TEST(test_order_selection_finds_two_gaussians) {
    static size_t fold[200];
    static double residuals[200][4];
    synthetic_data_sample(&data, (FeatureCounts){.numeric = 1}, 200, 0.02, 1);
    for (size_t i = 0; i < data.row_count; i++) {
        double x = data.rows[i];
        double y = exp(-200 * (x - 0.25) * (x - 0.25)) - 2 * exp(-50 * (x - 0.7) * (x - 0.7));
        fold[i] = i % 3;
        for (size_t m = 0; m < 4; m++) {
            residuals[i][m] = y + data.y[i] - data.y_true[i];
        }
    }
    ResidualDataset dataset = {&data.encoding, data.row_count, 3,
                               data.rows,      fold,           (double *)residuals};
    OrderSelection selection = {
        .criterion = _i, .fold_count = 3, .max_order = 20, .max_iterations = 30};
    FittedNetwork fitted;
    ck_assert_int_eq(network_select_order(&dataset, &selection, &fitted, &arena, nullptr),
                     GASURR_OK);
    ck_assert_uint_ge(fitted.network.order, 2);
    ck_assert_uint_le(fitted.network.order, _i == CRITERION_BIC ? 2 : 4);
    ck_assert_double_eq_tol(sqrt(fitted.mse), 0.02, 0.004);
}

// The RMSE on a function whose slope changes sign with the category, which is not additive.
static double compute_interaction_rmse(const SurrogateType *type, const gasurr_option settings[3]) {
    double mean[200];
    SyntheticData *fixtures[] = {&data, &holdout};
    for (size_t k = 0; k < 2; k++) {
        synthetic_data_sample(fixtures[k], (FeatureCounts){.numeric = 1, .categorical = 1}, 200, 0,
                              k);
        for (size_t i = 0; i < 200; i++) {
            const double *row = fixtures[k]->rows + 2 * i;
            fixtures[k]->y[i] = 3 * row[1] + (row[0] - 0.5) * ((size_t)row[1] % 2 ? 2 : -2);
        }
    }
    Surrogate model = {.type = type};
    FitOptions options = synthetic_data_get_fit_options(&data);
    options.surrogate_options = &(Options){3, .items = settings};
    ck_assert_int_eq(surrogate_fit(&model, &options, nullptr), GASURR_OK);
    surrogate_predict(&model, holdout.row_count, holdout.rows, mean, nullptr);
    surrogate_free(&model);
    return compute_rmse(holdout.row_count, mean, holdout.y);
}

START_TEST(test_clusters_model_interaction) {
    const SurrogateType *type = _i % 2 ? &RBF_GLM_TYPE : &RBF_DSCL_TYPE;
    const char *criterion = (const char *[]){"mse", "aic", "bic"}[_i / 2];
    gasurr_option settings[] = {{"s_min", "30"}, {"criterion", criterion}, {"folds", "4"}};
    ck_assert_double_lt(compute_interaction_rmse(type, settings), 0.05);
    settings[0].value = "200";
    ck_assert_double_gt(compute_interaction_rmse(type, settings), 0.5);
}

static void free_arena() {
    arena_free(&arena);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, nullptr, free_arena);
    tcase_add_loop_test(tests, test_jacobian_matches_finite_differences, 0, 4);
    tcase_add_test(tests, test_glm_matches_two_way_anova);
    tcase_add_test(tests, test_ridge_does_not_shrink_intercept);
    tcase_add_test(tests, test_glm_limits_indicator_count);
    tcase_add_test(tests, test_clustering_finds_separated_groups);
    tcase_add_test(tests, test_nearest_cluster_breaks_ties_by_cost);
    tcase_add_loop_test(tests, test_clustering_matches_naive_ward, 0, 10);
    tcase_add_test(tests, test_sampled_clustering_keeps_minimum_size);
    tcase_add_loop_test(tests, test_order_selection_finds_two_gaussians, 0, 3);
    tcase_add_loop_test(tests, test_clusters_model_interaction, 0, 6);
}
