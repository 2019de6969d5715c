// A report for people to read.
#pragma once

#include "report.h"

// What was reached, the findings, and the closing line of counts.
void tw_write_text(const json_t *report, FILE *stream);

void tw_write_finding(const json_t *finding, FILE *stream);

// The parts of a finding, for other formats too. The body has a line for each fact.
void tw_finding_title(tw_text *out, const json_t *finding);
void tw_finding_body(tw_text *out, const json_t *finding);
