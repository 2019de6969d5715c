// The words that the text, JUnit and the web page have in common.
#pragma once

#include "report.h"

// `N passed, N failed, N skipped`, of a report or a row of its grid.
void tw_describe_counts(tw_text *out, const json_t *counts);
// What became of the output elements in a row of `ops`.
void tw_describe_elements(tw_text *out, const json_t *op);
// Adds nothing, and returns false, for a row of `known` that neither excused nor is stale.
bool tw_describe_known(tw_text *out, const json_t *report, const json_t *row);

// What was run, as a new object of strings.
json_t *tw_report_settings(const json_t *report);
// Declined cases, known failures and notes, as a new array of objects with `label` and `text`.
json_t *tw_report_remarks(const json_t *report);

// `KERNEL: KIND, ` and the extent.
void tw_finding_title(tw_text *out, const json_t *finding);
// `in N cases on CPU`.
void tw_finding_extent(tw_text *out, const json_t *finding);
// A new object of strings by label, in the order to show them.
json_t *tw_finding_facts(const json_t *finding);
// The facts, a line each.
void tw_finding_body(tw_text *out, const json_t *finding);
