// A report for CI servers.
#pragma once

#include "report.h"

// It has an error if the exit status is 2, and otherwise a failure if that is 1.
void tw_write_junit(const tw_report *report, FILE *stream);
