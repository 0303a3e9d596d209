// What each command prints with --json.
#include "study/json/document.h"

static void write_line(const gasurr_study *study, JsonDocument document, FILE *stream) {
    json_write_document(&(JsonWriter){.file = stream}, study ? study_get_config(study) : nullptr,
                        document);
    putc('\n', stream);
}

void gasurr_write_result(const gasurr_study *study, const gasurr_result *result, FILE *stream) {
    write_line(study, (JsonDocument){DOCUMENT_RESULT, .result = result}, stream);
}

void gasurr_write_comparison(const gasurr_study *study, const gasurr_comparison *comparison,
                             FILE *stream) {
    write_line(study, (JsonDocument){DOCUMENT_COMPARISON, .comparison = comparison}, stream);
}

void gasurr_write_asked(const gasurr_study *study, const gasurr_asked *asked, FILE *stream) {
    write_line(study, (JsonDocument){DOCUMENT_ASKED, .asked = asked}, stream);
}

void gasurr_write_told(const gasurr_study *study, const gasurr_told *told, FILE *stream) {
    write_line(study, (JsonDocument){DOCUMENT_TOLD, .told = told}, stream);
}

void gasurr_write_checked(const gasurr_study *study, const gasurr_checked *checked,
                          const gasurr_attempt *attempt, FILE *stream) {
    write_line(study, (JsonDocument){DOCUMENT_CHECKED, .checked = checked, .attempt = attempt},
               stream);
}

void gasurr_write_rankings(size_t count, gasurr_ranking *const *rankings, FILE *stream) {
    write_line(nullptr, (JsonDocument){DOCUMENT_RANKINGS, .rankings = rankings, .count = count},
               stream);
}
