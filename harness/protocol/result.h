// What one kernel did with a request.
#pragma once

#include "wire.h"

#include <twincheck/op.h>

// Never renumber.
typedef enum tw_outcome { TW_PASSED = 0, TW_SKIPPED = 1, TW_FAILED = 2 } tw_outcome;

// Kinds of failure that a runner reports. They travel by name, so a later runner may add more.
#define TW_KIND_OVERREAD "overread"
#define TW_KIND_OVERWRITE "overwrite"
#define TW_KIND_INPUT_WRITE "input_write"
#define TW_KIND_POISON "poison"
#define TW_KIND_ABI "abi"
#define TW_KIND_CRASH "crash"
#define TW_KIND_ILLEGAL "illegal_instruction"
#define TW_KIND_HANG "hang"
#define TW_KIND_SHAPE "shape"

enum { TW_KIND_SIZE = 24, TW_DETAIL_SIZE = 200, TW_MOST_VIOLATIONS = 6 };

// Something wrong that the runner saw.
typedef struct tw_violation {
    char kind[TW_KIND_SIZE];
    char detail[TW_DETAIL_SIZE];
} tw_violation;

// What the driver must know before it measures a runner. It travels as it lies in memory.
typedef struct tw_probe {
    uint64_t marker; // the address of the instruction that makes each marked call; 0 if absent
    uint32_t emulated;
    uint32_t core; // MIDR_EL1, or 0
} tw_probe;

typedef struct tw_result {
    uint32_t kernel;
    tw_outcome outcome;          // passed means only that the runner saw nothing wrong
    bool runner_exits;           // it no longer trusts its own state
    bool has_other_rules;        // its op refuses the problem, or makes other outputs of it
    bool yields;                 // as the kernel's function of that name says
    char reason[TW_DETAIL_SIZE]; // why the kernel declined
    // The first of each kind, in order. A runner of 0.1.0 stops at the first of all.
    tw_violation violations[TW_MOST_VIOLATIONS];
    size_t violation_count;
    // Dense outputs of the first run, and of the second where they differ; null data if absent.
    tw_span outputs[2][TW_OUTPUT_LIMIT];
    uint32_t stack; // the most bytes of stack that a call of run used; 0 if it was not measured
    tw_probe probe;
    tw_span times; // doubles: samples of the seconds that one call of run takes
} tw_result;

// Cheaper than zeroing it all, which a runner would do for each kernel that declines.
static inline void tw_start_result(tw_result *result, uint32_t kernel) {
    memset(result, 0, offsetof(tw_result, reason) + 1);
    memset(&result->violation_count, 0, sizeof *result - offsetof(tw_result, violation_count));
    result->kernel = kernel;
}

__attribute__((format(printf, 3, 4))) void tw_result_fail(tw_result *result, const char *kind,
                                                          const char *format, ...);
// A result that has failed stays failed.
void tw_result_skip(tw_result *result, const char *reason);
bool tw_result_shows(const tw_result *result, const char *kind);

void tw_put_result(tw_bytes *out, const tw_result *result);
// The outputs point into the frame.
bool tw_read_result(tw_span records, tw_result *result);
