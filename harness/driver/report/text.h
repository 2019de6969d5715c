// A report for people to read.
#pragma once

#include "wording.h"

// What was reached, the findings, and the closing line of counts.
void tw_write_text(const tw_report *report, FILE *stream);

void tw_write_finding(const tw_finding *finding, FILE *stream);
