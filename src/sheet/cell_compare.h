// Comparisons that tolerate a value's round trip through a spreadsheet.
#pragma once

#include "base/arena.h"

#include <gasurr/problem.h>

// Spreadsheets keep 15 digits, and their arithmetic adds rounding error to the last ones.
constexpr double CELL_RELATIVE_TOLERANCE = 1e-13;

// Equality within that tolerance. NaN equals NaN.
bool cell_numbers_equal(double a, double b);

// A real or a result may have been rounded to its column's width; a rounded level may be another
// level. A result that is 1000 times larger may be a change of unit, so it does not match.
typedef enum { QUANTITY_LEVEL, QUANTITY_REAL, QUANTITY_RESULT } Quantity;

// Whether a cell shows the number that was written to it. With GASURR_PERCENT_AUTO, 85% shows both
// 85 and 0.85.
bool cell_matches_number(const char *cell, double written, Quantity quantity,
                         gasurr_percent percent);

// Whether `cell` displays `label`: as 7 for 007, as TRUE for true, or with extra spaces.
bool cell_matches_label(const char *cell, const char *label);

// Equality after text_normalize().
bool cell_texts_equal(const char *cell, const char *label);

// Trims spaces, applies NFKD, and lowers the case of TRUE and FALSE. nullptr if allocation fails.
[[nodiscard]] char *text_normalize(const char *text, Arena *arena);

// Such as 02-Jan, 1/2/2027 or 02.01.27.
bool cell_resembles_date(const char *cell);

// Equality that ignores ASCII letter case, and spaces, hyphens, underscores and periods outside
// numbers.
bool labels_differ_in_style(const char *a, const char *b);

// Whether one label may be a misspelling of the other: they differ only in style, or by one
// lower-case letter or one transposition within a word, as toluene and tolune. L1 and L2, Pd and
// Pt, and XPhos and SPhos do not.
bool labels_are_similar(const char *a, const char *b);
