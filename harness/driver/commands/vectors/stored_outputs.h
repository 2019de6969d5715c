// Judges the outputs that a vector folder holds.
#pragma once

#include "folder.h"
#include "report/report.h"
#include "search.h"

// Stands for the kernel in findings, and for the CPU in counts.
#define TW_STORED "stored"

// Applies `KEY=VALUE ...`, which may hold only contract keys, to a case.
bool tw_apply_contract(const char *words, tw_case *c, tw_error *error);

typedef struct tw_inspection {
    tw_report *report;
    const char *contract; // for tw_apply_contract; or null
    bool counts_passes;   // no kernel will count them later
    size_t unreadable;
} tw_inspection;

// Whether the reference accepts the stored outputs. A vector that fails is counted in the report,
// with a finding.
bool tw_inspect(tw_inspection *inspection, const tw_found *found);
