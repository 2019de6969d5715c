// Measures cases on one or more runners, into the `results` of a report. See docs/bench.md.
#pragma once

#include "cases/line.h"
#include "findings/findings.h"
#include "model.h"
#include "results.h"

typedef struct tw_bench {
    const tw_case_list *cases;
    const tw_launch *launches; // the columns
    size_t launch_count;
    const char *kernels; // as for tw_checker_open
    const tw_known *known;
    size_t jobs;
    const tw_model *model;            // or null
    const tw_bench_results *baseline; // from tw_load_baseline, or null
    double threshold;                 // percent
    tw_bench_results *out;
} tw_bench;

// Results go by case, then by launch. A wrong or slower kernel is a finding too.
bool tw_run_bench(const tw_bench *bench, tw_findings *findings, tw_error *error);

// Prints the results, if there are any, with `group` of them for each case.
void tw_write_bench_table(const tw_bench_results *all, size_t group, FILE *stream);

// 1,234,567
void tw_add_grouped(tw_text *out, uint64_t number);
