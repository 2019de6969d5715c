// What a command found. Text, JSON, JUnit and HTML are views of it. The members are named as in
// JSON, and docs/reports.md describes them; schema.c says how each is stored and joined.
#pragma once

#include "base/record.h"
#include "coverage.h"
#include "explored.h"
#include "judge/explain.h"
#include "protocol/result.h"

enum { TW_REPORT_FORMAT = 1 };

// Worst errors in tenths of what is allowed, then those beyond it.
enum { TW_ERROR_BINS = 11 };

#define TW_NOTHING_CHECKED "nothing was checked"

typedef enum tw_exit { TW_EXIT_PASSED = 0, TW_EXIT_FAILED = 1, TW_EXIT_BROKEN = 2 } tw_exit;

// Cases, indexed by tw_outcome.
typedef size_t tw_outcomes[3];

// Net steps by which results were too low or too high.
typedef struct tw_steps {
    size_t negative_low, negative_high, positive_low, positive_high;
} tw_steps;

typedef struct tw_finding {
    const char *kind, *kernel, *op;
    size_t count;
    tw_strings cpus;
    const char *line, *first_case; // the case after shrinking, and before
    const char *cause, *replay, *known_entry, *detail, *vector;
    const char *group; // the same in findings that seem to share a cause; null for one alone
    bool retried, reproduces;
    tw_strings after; // the lines of the cases that must come first
    bool after_other_kernel, stopped_early;
    tw_element element;
    const char *pattern;
    tw_strings map;
    bool is_quantized, loose_passes;
    bool has_lean;
    tw_steps lean;
    bool planted; // a fault that `selftest` has caught, which is a pass
    size_t caught_at, input_elements;
} tw_finding;

// Whether its replay shows the failure, by its case alone or after others.
static inline bool tw_finding_replays(const tw_finding *finding) {
    return finding->reproduces || finding->after.count > 0 || finding->after_other_kernel;
}

typedef struct tw_grid_row {
    const char *op, *type, *cpu;
    tw_outcomes outcomes;
} tw_grid_row;

typedef struct tw_op_row {
    const char *op;
    size_t elements, saturated, not_judged;
    bool has_too_wide; // false from release 0.1.0
    size_t too_wide;
    bool was_drawn; // its cases were random
    tw_strings never_drawn;
} tw_op_row;

typedef struct tw_cpu_cases {
    const char *cpu;
    size_t cases;
} tw_cpu_cases;

typedef struct tw_length_row {
    const char *key, *value;
    size_t checked;
    bool selected;       // a pass needs enough cases here, unless it was not run
    const char *not_run; // why, as a clause
} tw_length_row;

typedef struct tw_kernel_row {
    const char *op, *kernel;
    size_t cases, failed;
    tw_strings needs, lacked; // CPU features
    tw_numbers errors;        // TW_ERROR_BINS of them
    bool has_checked;         // false from release 0.1.0, which has none of the rest
    size_t checked;
    TW_LIST(tw_cpu_cases) checked_on;
    TW_LIST(tw_length_row) lengths;
    size_t elements, not_judged, too_wide;
    size_t stack;  // the most bytes that a call of run used; 0 if the runner does not measure it
    bool selected; // a pass needs it to be checked
    const char *shortfall; // why too few cases checked it
} tw_kernel_row;

typedef struct tw_not_run_row {
    const char *op, *kernel, *reason;
} tw_not_run_row;

typedef struct tw_declined_row {
    const char *op, *reason;
    size_t count;
} tw_declined_row;

typedef struct tw_known_row {
    size_t line;
    const char *entry, *reason;
    bool has_kernel;
    size_t reached, excused;
} tw_known_row;

typedef struct tw_shard {
    size_t index, count; // both 0 in a run that was not divided
} tw_shard;

typedef struct tw_summary {
    size_t median, most;
} tw_summary;

typedef struct tw_report {
    const char *product, *version, *command;
    size_t format;
    bool complete;
    tw_strings errors, notes;
    tw_strings emulators; // such as "QEMU 7.2.19"; several only in a merged report

    // The options that say which run this is.
    const char *target, *runner, *seed, *only_ops, *where, *only_kernels;
    size_t cases;
    bool strict_known, require_all;
    tw_shard shard;

    bool has_totals;
    tw_outcomes totals;
    bool has_excused;
    size_t excused;

    TW_LIST(tw_finding) findings;
    TW_LIST(tw_grid_row) grid;
    TW_LIST(tw_op_row) ops;
    TW_LIST(tw_kernel_row) kernels;
    TW_LIST(tw_not_run_row) not_run;
    TW_LIST(tw_declined_row) declined;
    TW_LIST(tw_known_row) known;
    TW_LIST(tw_object_row) coverage;
    bool has_explored;
    tw_exploration explored;

    // Of `selftest`.
    bool has_caught;
    tw_summary caught_at, input_elements;
    size_t right_kernel_cases;

    // A record that only one command has, such as the results of `bench`. Borrowed, and may be
    // null.
    const void *more;
    const tw_schema *more_schema;
} tw_report;

extern const tw_schema tw_report_schema, tw_finding_schema, tw_grid_schema, tw_op_schema,
    tw_kernel_schema, tw_cpu_cases_schema, tw_length_schema, tw_not_run_schema, tw_declined_schema,
    tw_known_schema;

tw_report *tw_report_new(const char *command);
void tw_report_free(tw_report *report);
void tw_report_set_seed(tw_report *report, uint64_t seed);

// Adds to the totals and to the grid of op by type by CPU.
void tw_report_count(tw_report *report, const char *op, const char *type, const char *cpu,
                     tw_outcome outcome, size_t cases);
// Adds a copy, and returns it.
tw_finding *tw_report_add_finding(tw_report *report, const tw_finding *finding);
TW_PRINTF(2) void tw_report_note(tw_report *report, const char *format, ...);
// Marks the report as incomplete, with the cause. It can then never be a pass.
void tw_report_break(tw_report *report, const char *message);

// Its failures are gone: its cases ran and passed, or its kernel is no more.
bool tw_known_row_is_stale(const tw_report *report, const tw_known_row *row);

// Puts the tables in an order that does not depend on how the work was divided.
void tw_report_sort(tw_report *report);
// Of two types' names: those of this release in their order, then others.
int tw_compare_types(const void *a, const void *b);

tw_exit tw_report_status(const tw_report *report);

void tw_write_json(const tw_report *report, FILE *stream);
