// Writes coverage as an lcov tracefile.
#pragma once

#include "report.h"

// How the file begins, by which it is known again.
#define TW_LCOV_START "TN:twincheck\n"

void tw_write_lcov(const tw_report *report, FILE *stream);
// Without any, the file is empty.
bool tw_has_source_lines(const tw_report *report);
