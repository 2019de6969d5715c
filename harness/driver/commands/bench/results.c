#include "results.h"

static const tw_member change[] = {
    TW_MEMBER(tw_bench_change, instructions, TW_OPTIONAL),
    TW_MEMBER(tw_bench_change, modelled_cycles, TW_OPTIONAL),
    TW_MEMBER(tw_bench_change, seconds, TW_OPTIONAL),
    {0},
};
static const tw_schema change_schema = {sizeof(tw_bench_change), change, NULL};

static const tw_member result[] = {
    TW_NAMED("case", tw_bench_result, line, TW_REQUIRED),
    TW_MEMBER(tw_bench_result, runner, TW_OPTIONAL),
    TW_MEMBER(tw_bench_result, cpu, TW_OPTIONAL),
    TW_MEMBER(tw_bench_result, compiler, TW_OPTIONAL),
    TW_MEMBER(tw_bench_result, kernel, TW_OR_NULL | TW_ADDED),
    TW_MEMBER(tw_bench_result, instructions, TW_OR_NULL | TW_WHOLE),
    TW_MEMBER(tw_bench_result, elements, TW_ADDED),
    TW_MEMBER(tw_bench_result, failed, TW_OPTIONAL),
    TW_MEMBER(tw_bench_result, skipped, TW_OPTIONAL),
    TW_MEMBER(tw_bench_result, excused, TW_OPTIONAL),
    TW_MEMBER(tw_bench_result, configure_instructions, TW_OPTIONAL | TW_WHOLE),
    TW_MEMBER(tw_bench_result, prepare_instructions, TW_OPTIONAL | TW_WHOLE),
    TW_MEMBER(tw_bench_result, modelled_cycles, TW_OPTIONAL | TW_WHOLE),
    TW_MEMBER(tw_bench_result, cycle_model, TW_OPTIONAL),
    TW_MEMBER(tw_bench_result, seconds, TW_OPTIONAL),
    TW_MEMBER(tw_bench_result, seconds_spread, TW_OPTIONAL),
    TW_MEMBER(tw_bench_result, samples, TW_OPTIONAL),
    TW_MEMBER(tw_bench_result, timed_kernel, TW_OPTIONAL),
    TW_MEMBER(tw_bench_result, timed_on, TW_OPTIONAL),
    TW_RECORD(tw_bench_result, change_percent, change_schema, TW_OPTIONAL,
              TW_IF(tw_bench_result, compared)),
    {0},
};
const tw_schema tw_bench_result_schema = {sizeof(tw_bench_result), result, NULL};

static const tw_member results[] = {
    TW_ROWS(tw_bench_results, results, tw_bench_result_schema, TW_OPTIONAL),
    {0},
};
const tw_schema tw_bench_results_schema = {sizeof(tw_bench_results), results, NULL};
