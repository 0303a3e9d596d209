#include "config/escapes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The value of the escape \uXXXX at `text`, or 0.
static unsigned long parse_code_unit(const char *text) {
    char digits[5] = "";
    if (strncmp(text, "\\u", 2) == 0) {
        strncat(digits, text + 2, 4);
    }
    return strtoul(digits, nullptr, 16);
}

size_t config_join_surrogate_pairs(char *text, size_t size) {
    char *to = text;
    for (const char *from = text; from < text + size;) {
        unsigned long high = parse_code_unit(from) - 0xD800;
        unsigned long low = high < 0x400 ? parse_code_unit(from + 6) - 0xDC00 : 0x400;
        if (low < 0x400) {
            to += sprintf(to, "\\U%08lX", 0x10000 + (high << 10) + low);
            from += 12;
            continue;
        }
        if (from[0] == '\\' && from[1] == '\\') {
            *to++ = *from++;
        }
        *to++ = *from++;
    }
    return to - text;
}
