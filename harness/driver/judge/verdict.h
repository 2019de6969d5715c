// What one kernel made of one case: what the runner saw, and how its outputs were judged.
#pragma once

#include "cases/case.h"
#include "explain.h"
#include "protocol/result.h"

// A failure that a known-failure entry covers.
typedef struct tw_excused {
    char kind[TW_KIND_SIZE];
    double error; // as tw_judgement's worst
} tw_excused;

enum { TW_MOST_EXCUSED = 12 };

// How much of a case's outputs can be judged.
typedef struct tw_extent {
    bool has_elements, judges_any; // of any output
    size_t not_judged, too_wide;   // elements of output 0
} tw_extent;

tw_extent tw_extent_of(const tw_expectation *expectation);

// A case can fail in several kinds at once. The verdict's kind is the first that is not excused,
// or else the first.
typedef struct tw_verdict {
    size_t kernel; // indexes the session's kernels
    tw_outcome outcome;
    char kind[TW_KIND_SIZE];
    char detail[TW_DETAIL_SIZE]; // what the runner saw, or why the kernel declined
    bool yields;                 // to a faster kernel
    size_t stack;                // as in the result
    bool judged;                 // outputs came back
    tw_judgement judgement;
    tw_extent extent;            // under this kernel's contract; all zeros unless judged
    tw_explanation *explanation; // of wrong outputs, if the trial asks for one
    tw_excused excused[TW_MOST_EXCUSED];
    size_t excused_count;
    bool all_excused; // it failed, but only in ways that are known
} tw_verdict;

// What a result is judged by.
typedef struct tw_criteria {
    const tw_expectation *expectation; // null unless the result holds run 0
    const void *const *inputs;
    bool explains;
    const struct tw_known *known; // or null; it is asked about this kernel and case
    const char *kernel;
    const tw_case *c;
} tw_criteria;

// Takes over the runner's outcome, without judging.
void tw_record_result(tw_verdict *verdict, const tw_result *result);
tw_verdict tw_judge_result(const tw_result *result, const tw_criteria *criteria);

// Whether the result holds all the outputs of run 0 or 1.
bool tw_result_has_run(const tw_result *result, const tw_problem *problem, size_t run);

// Whether it failed in a way that is not excused.
static inline bool tw_verdict_counts_as_failed(const tw_verdict *verdict) {
    return verdict->outcome == TW_FAILED && !verdict->all_excused;
}

bool tw_verdict_excuses(const tw_verdict *verdict, const char *kind);
void tw_verdict_add_excused(tw_verdict *verdict, const char *kind, double error);
