// Shows which code ran.
#pragma once

#include "report.h"

// A few lines for each of the functions that have missed most.
void tw_write_coverage_text(const tw_report *report, FILE *stream);
void tw_write_coverage_html(const tw_report *report, FILE *stream);
