#include "sheet/text_rule.h"

#include "sheet/localized_number.h"

#include <math.h>

const gasurr_alias *text_rule_find_alias(AliasList aliases, const char *text) {
    if (aliases.count == 0) {
        return nullptr;
    }
    size_t length;
    text = text_trim(text, &length);
    return aliases_find(aliases, text, length, true);
}

// The stored text is parsed again without its sheet, so a limit such as 1.234, whose value depends
// on the decimal separator, is refused.
static bool parse_limit(const char *text, gasurr_percent percent, double *limit) {
    LocalizedNumber number;
    if (!localized_number_scan_unambiguous(text, &number)) {
        return false;
    }
    *limit = number.percent && percent == GASURR_PERCENT_FRACTION
                 ? localized_number_get_fraction(&number)
                 : localized_number_get_value(&number);
    return isfinite(*limit);
}

bool text_rule_apply(const gasurr_output *output, const char *text, double *value) {
    const gasurr_alias *alias =
        text_rule_find_alias((AliasList){output->alias_count, output->aliases}, text);
    if (alias) {
        *value = alias_get_number(alias);
        return true;
    }
    if (output->censored == GASURR_CENSORED_REFUSE) {
        return false;
    }
    text = text_trim(text, &(size_t){});
    bool is_below = text_skip_prefix(&text, "<") || text_skip_prefix(&text, "≤");
    if (!is_below && !text_skip_prefix(&text, ">") && !text_skip_prefix(&text, "≥")) {
        return false;
    }
    text_skip_prefix(&text, "=");
    double limit;
    if (!parse_limit(text, output->percent, &limit)) {
        return false;
    }
    *value = !is_below || limit <= 0 || output->censored == GASURR_CENSORED_LIMIT ? limit
             : output->censored == GASURR_CENSORED_HALF                           ? limit / 2
                                                                                  : 0;
    return true;
}
