#include "report/plot/markup.h"

#include <string.h>
#include <unistr.h>
#include <uniwidth.h>

constexpr double FONT_SIZE = 13; // as in plot.css

static void write_escaped(FILE *file, const char *text, const char *end) {
    static const char *const ENTITIES[] = {
        ['"'] = "&quot;", ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;"};
    for (; text < end; text++) {
        unsigned char byte = *text;
        if (byte < COUNT_OF(ENTITIES) && ENTITIES[byte]) {
            fputs(ENTITIES[byte], file);
        } else {
            putc(byte < ' ' ? ' ' : byte, file); // XML cannot represent most control characters
        }
    }
}

void markup_write_text(FILE *file, const char *text) {
    write_escaped(file, text, text + strlen(text));
}

static double estimate_character_width(ucs4_t character) {
    if (character > '~') {
        int columns = uc_width(character, "UTF-8");
        return FONT_SIZE * (columns == 2 ? 1.1 : columns == 0 ? 0 : 0.72);
    }
    int ascii = (int)character;
    return FONT_SIZE * (strchr("iljtfrI.,:;!' ()[]/-", ascii) ? 0.35
                        : strchr("mwMW@%", ascii)             ? 0.95
                        : ascii >= 'A' && ascii <= 'Z'        ? 0.74
                                                              : 0.58);
}

// Skips the characters that fit in `*remaining_width`, and subtracts their width from it.
static const char *skip_characters(const char *text, double *remaining_width) {
    for (const char *end = text + strlen(text); text < end;) {
        ucs4_t character;
        int size = u8_mbtouc(&character, (const uint8_t *)text, end - text);
        if (estimate_character_width(character) > *remaining_width) {
            break;
        }
        *remaining_width -= estimate_character_width(character);
        text += size;
    }
    return text;
}

double markup_estimate_width(const char *text) {
    constexpr double UNLIMITED_WIDTH = 1e9;
    double remaining_width = UNLIMITED_WIDTH;
    skip_characters(text, &remaining_width);
    return UNLIMITED_WIDTH - remaining_width;
}

void markup_write_truncated(FILE *file, const char *text, double max_width) {
    double width = markup_estimate_width(text);
    if (width <= max_width) {
        markup_write_text(file, text);
        return;
    }
    double kept_width = max_width - 2 * FONT_SIZE; // minus the ellipsis and one split character
    write_escaped(file, text, skip_characters(text, &(double){0.6 * kept_width}));
    fputs("…", file);
    markup_write_text(file, skip_characters(text, &(double){width - 0.4 * kept_width}));
    fputs("<title>", file);
    markup_write_text(file, text);
    fputs("</title>", file);
}
