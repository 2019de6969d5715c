// How the members of a report are stored in JSON, joined over CPUs and shards, and ordered.
#include "cases/registry.h"
#include "report.h"

#include <string.h>

static int compare_ranks(size_t a, size_t b, const char *name_a, const char *name_b) {
    return a != b ? (a < b ? -1 : 1) : strcmp(name_a, name_b);
}

static size_t rank_of_op(const char *name) {
    const tw_op *op = tw_op_named(name);
    return op != NULL ? tw_op_index(op) : SIZE_MAX;
}

static size_t rank_of_type(const char *name) {
    size_t type = 0;
    while (type < TW_TYPE_COUNT && strcmp(tw_type_names[type], name) != 0) {
        type++;
    }
    return type;
}

int tw_compare_types(const void *a, const void *b) {
    return compare_ranks(rank_of_type(a), rank_of_type(b), a, b);
}

// Of rows whose first member is their op.
static int compare_ops(const void *a, const void *b) {
    const char *op_a = *(const char *const *)a;
    const char *op_b = *(const char *const *)b;
    return compare_ranks(rank_of_op(op_a), rank_of_op(op_b), op_a, op_b);
}

static int compare_cells(const void *a, const void *b) {
    const tw_grid_row *first = a;
    const tw_grid_row *second = b;
    const int by_op = compare_ops(a, b);
    const int by_type = tw_compare_types(first->type, second->type);
    return by_op != 0 ? by_op : by_type != 0 ? by_type : strcmp(first->cpu, second->cpu);
}

static int compare_reasons(const void *a, const void *b) {
    const int by_op = compare_ops(a, b);
    return by_op != 0
               ? by_op
               : strcmp(((const tw_declined_row *)a)->reason, ((const tw_declined_row *)b)->reason);
}

static const tw_member steps[] = {
    TW_MEMBER(tw_steps, negative_low, TW_ADDED | TW_JOINED),
    TW_MEMBER(tw_steps, negative_high, TW_ADDED | TW_JOINED),
    TW_MEMBER(tw_steps, positive_low, TW_ADDED | TW_JOINED),
    TW_MEMBER(tw_steps, positive_high, TW_ADDED | TW_JOINED),
    {0},
};
static const tw_schema steps_schema = {sizeof(tw_steps), steps, NULL};

static const tw_member finding[] = {
    TW_MEMBER(tw_finding, kind, TW_KEY),
    TW_MEMBER(tw_finding, kernel, TW_KEY),
    TW_MEMBER(tw_finding, count, TW_JOINED),
    TW_MEMBER(tw_finding, cpus, TW_OPTIONAL | TW_JOINED),
    TW_MEMBER(tw_finding, op, TW_OPTIONAL),
    TW_NAMED("case", tw_finding, line, TW_REQUIRED),
    TW_MEMBER(tw_finding, cause, TW_OPTIONAL | TW_KEY),
    TW_MEMBER(tw_finding, group, TW_OPTIONAL),
    TW_MEMBER(tw_finding, replay, TW_OPTIONAL),
    TW_MEMBER(tw_finding, known_entry, TW_OPTIONAL),
    TW_MEMBER(tw_finding, reproduces, TW_OPTIONAL, TW_IF(tw_finding, retried)),
    TW_MEMBER(tw_finding, after, TW_OPTIONAL),
    TW_MEMBER(tw_finding, after_other_kernel, TW_OPTIONAL),
    TW_MEMBER(tw_finding, stopped_early, TW_OPTIONAL),
    TW_MEMBER(tw_finding, detail, TW_OPTIONAL),
    TW_MEMBER(tw_finding, first_case, TW_OPTIONAL),
    TW_RECORD(tw_finding, element, tw_element_schema, TW_OPTIONAL),
    TW_MEMBER(tw_finding, loose_passes, TW_OPTIONAL, TW_IF(tw_finding, is_quantized)),
    TW_MEMBER(tw_finding, pattern, TW_OPTIONAL),
    TW_MEMBER(tw_finding, map, TW_OPTIONAL),
    TW_RECORD(tw_finding, lean, steps_schema, TW_OPTIONAL | TW_JOINED, TW_IF(tw_finding, has_lean)),
    TW_MEMBER(tw_finding, vector, TW_OPTIONAL),
    TW_MEMBER(tw_finding, caught_at, TW_OPTIONAL),
    TW_MEMBER(tw_finding, input_elements, TW_OPTIONAL, TW_IF(tw_finding, planted)),
    TW_MEMBER(tw_finding, planted, TW_OPTIONAL),
    {0},
};
const tw_schema tw_finding_schema = {sizeof(tw_finding), finding, NULL};

static const tw_member grid[] = {
    TW_MEMBER(tw_grid_row, op, TW_KEY),
    TW_MEMBER(tw_grid_row, type, TW_KEY),
    TW_MEMBER(tw_grid_row, cpu, TW_KEY),
    TW_NAMED("passed", tw_grid_row, outcomes[TW_PASSED], TW_JOINED),
    TW_NAMED("skipped", tw_grid_row, outcomes[TW_SKIPPED], TW_JOINED),
    TW_NAMED("failed", tw_grid_row, outcomes[TW_FAILED], TW_JOINED),
    {0},
};
const tw_schema tw_grid_schema = {sizeof(tw_grid_row), grid, compare_cells};

static const tw_member op[] = {
    TW_MEMBER(tw_op_row, op, TW_KEY),
    TW_MEMBER(tw_op_row, elements, TW_JOINED),
    TW_MEMBER(tw_op_row, saturated, TW_JOINED),
    TW_MEMBER(tw_op_row, not_judged, TW_JOINED),
    TW_MEMBER(tw_op_row, too_wide, TW_OPTIONAL | TW_JOINED, TW_IF(tw_op_row, has_too_wide)),
    TW_MEMBER(tw_op_row, never_drawn, TW_OPTIONAL | TW_COMMON, TW_IF(tw_op_row, was_drawn)),
    {0},
};
const tw_schema tw_op_schema = {sizeof(tw_op_row), op, compare_ops};

static const tw_member cpu_cases[] = {
    TW_MEMBER(tw_cpu_cases, cpu, TW_KEY),
    TW_MEMBER(tw_cpu_cases, cases, TW_JOINED),
    {0},
};
const tw_schema tw_cpu_cases_schema = {sizeof(tw_cpu_cases), cpu_cases, NULL};

static int compare_lengths(const void *a, const void *b) {
    const tw_length_row *first = a;
    const tw_length_row *second = b;
    const int by_key = strcmp(second->key, first->key);
    return by_key != 0 ? by_key : strverscmp(first->value, second->value);
}

static const tw_member length[] = {
    TW_MEMBER(tw_length_row, key, TW_KEY),
    TW_MEMBER(tw_length_row, value, TW_KEY),
    TW_MEMBER(tw_length_row, checked, TW_JOINED),
    TW_MEMBER(tw_length_row, selected, TW_OPTIONAL | TW_JOINED),
    TW_MEMBER(tw_length_row, not_run, TW_OPTIONAL | TW_JOINED),
    {0},
};
const tw_schema tw_length_schema = {sizeof(tw_length_row), length, compare_lengths};

static const tw_member kernel[] = {
    TW_MEMBER(tw_kernel_row, kernel, TW_KEY),
    TW_MEMBER(tw_kernel_row, op, TW_KEY),
    TW_MEMBER(tw_kernel_row, cases, TW_JOINED),
    TW_MEMBER(tw_kernel_row, failed, TW_JOINED),
    TW_MEMBER(tw_kernel_row, needs, TW_JOINED),
    TW_MEMBER(tw_kernel_row, lacked, TW_OPTIONAL | TW_JOINED),
    TW_MEMBER(tw_kernel_row, errors, TW_JOINED, .length = TW_ERROR_BINS),
    TW_MEMBER(tw_kernel_row, checked, TW_OPTIONAL | TW_JOINED, TW_IF(tw_kernel_row, has_checked)),
    TW_MEMBER(tw_kernel_row, elements, TW_OPTIONAL | TW_JOINED, TW_IF(tw_kernel_row, has_checked)),
    TW_MEMBER(tw_kernel_row, not_judged, TW_OPTIONAL | TW_JOINED,
              TW_IF(tw_kernel_row, has_checked)),
    TW_MEMBER(tw_kernel_row, too_wide, TW_OPTIONAL | TW_JOINED, TW_IF(tw_kernel_row, has_checked)),
    TW_MEMBER(tw_kernel_row, stack, TW_OPTIONAL | TW_JOINED | TW_LARGEST),
    TW_ROWS(tw_kernel_row, checked_on, tw_cpu_cases_schema, TW_OPTIONAL | TW_JOINED),
    TW_ROWS(tw_kernel_row, lengths, tw_length_schema, TW_OPTIONAL | TW_JOINED),
    TW_MEMBER(tw_kernel_row, selected, TW_OPTIONAL | TW_JOINED),
    TW_MEMBER(tw_kernel_row, shortfall, TW_OPTIONAL | TW_JOINED),
    {0},
};
const tw_schema tw_kernel_schema = {sizeof(tw_kernel_row), kernel, compare_ops};

static const tw_member not_run[] = {
    TW_MEMBER(tw_not_run_row, kernel, TW_KEY),
    TW_MEMBER(tw_not_run_row, op, TW_KEY),
    TW_MEMBER(tw_not_run_row, reason, TW_REQUIRED),
    {0},
};
const tw_schema tw_not_run_schema = {sizeof(tw_not_run_row), not_run, compare_ops};

static const tw_member declined[] = {
    TW_MEMBER(tw_declined_row, op, TW_KEY),
    TW_MEMBER(tw_declined_row, reason, TW_KEY),
    TW_MEMBER(tw_declined_row, count, TW_JOINED),
    {0},
};
const tw_schema tw_declined_schema = {sizeof(tw_declined_row), declined, compare_reasons};

static const tw_member known[] = {
    TW_MEMBER(tw_known_row, line, TW_KEY),
    TW_MEMBER(tw_known_row, entry, TW_KEY),
    TW_MEMBER(tw_known_row, reason, TW_KEY),
    TW_MEMBER(tw_known_row, has_kernel, TW_JOINED),
    TW_MEMBER(tw_known_row, reached, TW_JOINED),
    TW_MEMBER(tw_known_row, excused, TW_JOINED),
    {0},
};
const tw_schema tw_known_schema = {sizeof(tw_known_row), known, NULL};

static const tw_member shard[] = {
    TW_MEMBER(tw_shard, index, TW_REQUIRED),
    TW_MEMBER(tw_shard, count, TW_REQUIRED),
    {0},
};
static const tw_schema shard_schema = {sizeof(tw_shard), shard, NULL};

static const tw_member summary[] = {
    TW_MEMBER(tw_summary, median, TW_REQUIRED),
    TW_MEMBER(tw_summary, most, TW_REQUIRED),
    {0},
};
static const tw_schema summary_schema = {sizeof(tw_summary), summary, NULL};

// Its keys are what the shards of a run have in common.
static const tw_member report[] = {
    TW_MEMBER(tw_report, product, TW_REQUIRED),
    TW_MEMBER(tw_report, version, TW_KEY),
    TW_MEMBER(tw_report, format, TW_REQUIRED),
    TW_MEMBER(tw_report, command, TW_REQUIRED),
    TW_NAMED("passed", tw_report, totals[TW_PASSED], TW_JOINED, TW_IF(tw_report, has_totals)),
    TW_NAMED("failed", tw_report, totals[TW_FAILED], TW_JOINED, TW_IF(tw_report, has_totals)),
    TW_NAMED("skipped", tw_report, totals[TW_SKIPPED], TW_JOINED, TW_IF(tw_report, has_totals)),
    TW_MEMBER(tw_report, complete, TW_REQUIRED),
    TW_ROWS(tw_report, findings, tw_finding_schema, TW_REQUIRED),
    TW_MEMBER(tw_report, errors, TW_OPTIONAL),
    TW_MEMBER(tw_report, notes, TW_OPTIONAL | TW_JOINED),
    TW_MEMBER(tw_report, emulators, TW_OPTIONAL | TW_JOINED),
    TW_MEMBER(tw_report, target, TW_OPTIONAL | TW_KEY),
    TW_MEMBER(tw_report, runner, TW_OPTIONAL | TW_KEY),
    TW_MEMBER(tw_report, seed, TW_OPTIONAL | TW_KEY),
    TW_MEMBER(tw_report, cases, TW_OPTIONAL | TW_KEY),
    TW_MEMBER(tw_report, only_ops, TW_OPTIONAL | TW_KEY),
    TW_MEMBER(tw_report, where, TW_OPTIONAL | TW_KEY),
    TW_MEMBER(tw_report, only_kernels, TW_OPTIONAL | TW_KEY),
    TW_MEMBER(tw_report, strict_known, TW_OPTIONAL | TW_KEY),
    TW_MEMBER(tw_report, require_all, TW_OPTIONAL | TW_JOINED),
    TW_RECORD(tw_report, shard, shard_schema, TW_OPTIONAL),
    TW_MEMBER(tw_report, excused, TW_OPTIONAL | TW_JOINED, TW_IF(tw_report, has_excused)),
    TW_ROWS(tw_report, grid, tw_grid_schema, TW_OPTIONAL | TW_JOINED),
    TW_ROWS(tw_report, ops, tw_op_schema, TW_OPTIONAL | TW_JOINED),
    TW_ROWS(tw_report, kernels, tw_kernel_schema, TW_OPTIONAL | TW_JOINED),
    TW_ROWS(tw_report, not_run, tw_not_run_schema, TW_OPTIONAL | TW_JOINED),
    TW_ROWS(tw_report, declined, tw_declined_schema, TW_OPTIONAL | TW_JOINED),
    TW_ROWS(tw_report, known, tw_known_schema, TW_OPTIONAL | TW_JOINED),
    TW_ROWS(tw_report, coverage, tw_object_schema, TW_OPTIONAL),
    TW_RECORD(tw_report, explored, tw_exploration_schema, TW_OPTIONAL | TW_JOINED,
              TW_IF(tw_report, has_explored)),
    TW_MEMBER(tw_report, right_kernel_cases, TW_OPTIONAL | TW_JOINED),
    TW_RECORD(tw_report, caught_at, summary_schema, TW_OPTIONAL, TW_IF(tw_report, has_caught)),
    TW_RECORD(tw_report, input_elements, summary_schema, TW_OPTIONAL, TW_IF(tw_report, has_caught)),
    {0},
};
const tw_schema tw_report_schema = {sizeof(tw_report), report, NULL};
