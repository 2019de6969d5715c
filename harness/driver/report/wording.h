// The words that the text, JUnit and the web page have in common.
#pragma once

#include "report.h"

// `N passed, N failed, N skipped`.
void tw_describe_counts(tw_text *out, const tw_outcomes counts);
// What became of an op's output elements.
void tw_describe_elements(tw_text *out, const tw_op_row *op);
// The cases that checked it; in a report of release 0.1.0, those that it took.
size_t tw_kernel_checked(const tw_kernel_row *kernel);
// The percentage of its elements whose interval is too wide to tell.
double tw_kernel_too_wide(const tw_kernel_row *kernel);
// `NAME CASES`, and what qualifies that.
void tw_describe_kernel(tw_text *out, const tw_kernel_row *kernel);
// Such as " at vl=128|256": those that were not run for that reason, or for null those that were.
void tw_describe_lengths(tw_text *out, const tw_kernel_row *kernel, const char *not_run);
// Adds nothing, and returns false, for a row that neither excused nor is stale.
bool tw_describe_known(tw_text *out, const tw_report *report, const tw_known_row *row);

// Texts with a label each, in the order to show them.
typedef struct tw_labelled {
    tw_strings labels, texts;
} tw_labelled;

// Leaves an empty text out. Text from a runner or a file cannot start a line of its own.
void tw_add_fact(tw_labelled *facts, const char *label, const char *text);
void tw_labelled_free(tw_labelled *list);

// What was run.
tw_labelled tw_report_settings(const tw_report *report);
// Kernels that were not run, declined cases, known failures and notes.
tw_labelled tw_report_remarks(const tw_report *report);
tw_labelled tw_finding_facts(const tw_finding *finding);

// `KERNEL: KIND, ` and the extent.
void tw_finding_title(tw_text *out, const tw_finding *finding);
// `in N cases on CPU`.
void tw_finding_extent(tw_text *out, const tw_finding *finding);
// A line for each. Frees them.
void tw_describe_facts(tw_text *out, tw_labelled facts);
