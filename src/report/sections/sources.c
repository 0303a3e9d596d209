// How far each earlier task, and each lower fidelity, resembles the target.
#include "report/advice.h"
#include "report/sections/sections.h"
#include "space/roles.h"

void section_write_sources(Html *page, const ReportData *data) {
    const gasurr_result *result = data->result;
    const Space *space = &data->config->space;
    if (result->similarity_count == 0) {
        return;
    }
    html_put(page, "h2", "Which %s helped?",
             !result->other_task_count ? "fidelities"
             : space->fidelity.count   ? "tasks and fidelities"
                                       : "tasks");
    html_begin_table(page, 5,
                     (const char *[]){"Source", "Relation to the target", "#Results",
                                      "#Probability of a relation", "#Correlation"});
    for (size_t i = 0; i < result->similarity_count; i++) {
        const gasurr_similarity *similarity = &result->similarities[i];
        const char *name = roles_format_source(space, similarity->x, &page->arena);
        html_begin_row(page, name ? name : "");
        html_put_text_cell(page, advice_get_verdict(similarity));
        html_put_number_cell(page, number_format((double)similarity->result_count));
        html_put_number_cell(page, format_percent(clamp(similarity->probability, 0.01, 0.99)));
        html_put_number_cell(page, number_format(round(100 * similarity->correlation) / 100 + 0.0));
    }
    html_end_table(page);
    html_put(page, "p class=note",
             "A similar or inverse source guides the models, whatever its offset and scale. An "
             "undecided one is presumed similar until the target's results contradict it.");
}
