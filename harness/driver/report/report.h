// A report is a JSON object, and every other format is a view of it. See docs/reports.md.
#pragma once

#include "base/json.h"
#include "protocol/result.h"

enum { TW_REPORT_FORMAT = 1 };

// Worst errors in tenths of what is allowed, then those beyond it.
enum { TW_ERROR_BINS = 11 };

// Every reader of JSON holds numbers up to this exactly.
#define TW_LARGEST_COUNT ((json_int_t)1 << 53)

#define TW_NOTHING_CHECKED "nothing was checked"

typedef enum tw_exit { TW_EXIT_PASSED = 0, TW_EXIT_FAILED = 1, TW_EXIT_BROKEN = 2 } tw_exit;

json_t *tw_report_new(const char *command);

// The row of a table that has all the members of `key`, or null.
json_t *tw_report_find(const json_t *report, const char *table, json_t *key);
// Likewise, but `key` becomes that row if there is none. Takes the reference to `key`.
json_t *tw_report_row(json_t *report, const char *table, json_t *key);

// Adds to the totals and to the grid of op by type by CPU.
void tw_report_count(json_t *report, const char *op, tw_type type, const char *cpu,
                     tw_outcome outcome, size_t cases);
// The member of the totals and of a grid row that counts an outcome.
const char *tw_outcome_name(tw_outcome outcome);

TW_PRINTF(2) void tw_report_note(json_t *report, const char *format, ...);
// Marks the report as incomplete, with the cause. It can then never be a pass.
void tw_report_break(json_t *report, const char *message);
// Keeps what is missing from both, or all of `missing` the first time. Takes the reference to it.
void tw_report_never_drawn(json_t *report, const char *op, json_t *missing);

// A fault that `selftest` has caught, which is a pass.
bool tw_finding_is_planted(const json_t *finding);

// A row of `known` whose failures are gone: its cases ran and passed, or its kernel is no more.
bool tw_known_row_is_stale(const json_t *report, const json_t *row);

// Puts the tables in an order that does not depend on how the work was divided.
void tw_report_sort(json_t *report);

tw_exit tw_report_status(const json_t *report);
