// What one kernel made of one case: what the runner saw, and how its outputs were judged.
#pragma once

#include "judge.h"
#include "protocol/result.h"

#include <jansson.h>

typedef struct tw_verdict {
    size_t kernel; // indexes the session's kernels
    tw_outcome outcome;
    char kind[TW_KIND_SIZE];
    char detail[TW_DETAIL_SIZE]; // what the runner saw, or why the kernel declined
    bool judged;                 // outputs came back
    tw_judgement judgement;
    json_t *explanation; // of wrong outputs, if the trial asks for one
} tw_verdict;

// Takes over the runner's outcome.
void tw_record_result(tw_verdict *verdict, const tw_result *result);

// Whether the result holds all the outputs of run 0 or 1.
bool tw_result_has_run(const tw_result *result, const tw_problem *problem, size_t run);

// Fails a recorded verdict if the outputs are wrong or unwritten. The result must hold run 0.
void tw_judge_result(tw_verdict *verdict, const tw_result *result,
                     const tw_expectation *expectation, const void *const *inputs, bool explains);
