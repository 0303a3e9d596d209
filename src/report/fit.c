// The report of `fit`: scores and a parity plot for each surrogate.
#include "report/plot/parity.h"
#include "report/report.h"

static void write_scores(Html *page, const gasurr_ranking *ranking) {
    static const char *const COLUMNS[] = {"Model",         "#RMSE",     "#R²", "#Rank correlation",
                                          "#95% coverage", "#Test RMSE"};
    html_begin_table(page, COUNT_OF(COLUMNS) - !ranking->test_rows, COLUMNS);
    for (size_t i = 0; i < ranking->count && !ranking->scores[i].failure; i++) {
        const gasurr_model_score *score = &ranking->scores[i];
        html_begin_row(page, score->name);
        html_put_number_cell(page, format_rounded(score->cv_rmse, 4));
        html_put_number_cell(page, format_rounded(score->r2, 3));
        html_put_number_cell(page, format_rounded(score->rank_correlation, 3));
        html_put_number_cell(page, format_percent(score->coverage));
        if (ranking->test_rows) {
            html_put_number_cell(page, format_rounded(score->test_rmse, 4));
        }
    }
    html_end_table(page);
}

static void write_conclusion(Html *page, const gasurr_ranking *ranking) {
    const gasurr_model_score *best = ranking->scores;
    if (ranking->flat) {
        html_put(page, "p class=warning", "The response is constant: every row has the same %s.",
                 ranking->output);
    } else if (best->r2 <= 0) {
        html_put(page, "p class=warning", "No model here predicts %s better than its mean.",
                 ranking->output);
    } else {
        html_put(page, "p class=conclusion",
                 "%s: on rows left out of training, its typical error (RMSE) in %s is %s.",
                 best->name, ranking->output, format_rounded(best->cv_rmse, 3).text);
    }
    html_put(page, "p class=note", "From %zu rows, cross-validated in %zu folds%s.", ranking->rows,
             ranking->folds,
             ranking->test_rows ? html_format(page, " and tested on %zu more", ranking->test_rows)
                                : "");
}

void report_write_fit(Html *page, const gasurr_ranking *ranking, const char *file_suffix) {
    html_put(page, "h2", "Which model predicts %s best?", ranking->output);
    write_conclusion(page, ranking);
    write_scores(page, ranking);
    html_begin_gallery(page);
    for (size_t i = 0; i < ranking->count; i++) {
        const gasurr_model_score *score = &ranking->scores[i];
        if (score->failure) {
            html_put(page, "p class=warning", "%s was not fitted: %s", score->name, score->failure);
            continue;
        }
        ParityData data = {ranking->output,        false,
                           ranking->rows,          ranking->measured,
                           score->predicted,       ranking->test_rows,
                           ranking->test_measured, .test_predicted = score->test_predicted};
        fputs("<div>", page->file);
        html_put(page, "h3", "%s", score->name);
        parity_put_figure(
            page,
            (Figure){html_format(page, "fit%s-%s", file_suffix, score->name),
                     .title = html_format(page, "Predicted by %s against measured", score->name)},
            &data);
        fputs("</div>", page->file);
    }
    html_end_gallery(page);
}
