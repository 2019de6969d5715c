// Puts coverage into a report: by function, and by line where there is debug information.
#pragma once

#include "coverage.h"
#include "report/report.h"

// No runner may be under watch.
bool tw_summarize_coverage(tw_coverage *coverage, tw_report *report, tw_error *error);
