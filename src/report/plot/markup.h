// Text for HTML and SVG. Users' text reaches a page only through these functions.
#pragma once

#include "base/number_format.h"

#include <stdio.h>

// Escapes UTF-8 text for an element or a quoted attribute.
void markup_write_text(FILE *file, const char *text);

// The width of a text in a plot, in pixels. It errs on the wide side.
double markup_estimate_width(const char *text);

// The content of an SVG text element. Above `max_width` pixels, its middle is elided, since labels
// often differ only at one end, and the full text becomes a tooltip.
void markup_write_truncated(FILE *file, const char *text, double max_width);
