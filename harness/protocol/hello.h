// The frame that a runner sends first: what it is, and which kernels it holds.
#pragma once

#include "lengths.h"
#include "wire.h"

#include <twincheck/kernel.h>

// Strings point into the frame.
typedef struct tw_kernel_info {
    const char *name;
    const char *op_name;
    const char *where; // empty if there is no constraint
    const char *also;  // likewise, if it asks for nothing
    uint32_t types, features, limits;
    tw_contract contract;
    tw_span description; // of a user's op, as records; only with its first kernel
} tw_kernel_info;

typedef struct tw_hello {
    uint32_t version;
    uint32_t features;  // of the CPU
    bool maps_far_gaps; // a runner of 0.1.0 would fill them with poison
    bool has_survey;    // false from release 0.1.0
    tw_vector_survey survey;
    // The bytes that the tensors of a case may span in all; 0 if the runner states no limit.
    uint64_t memory;
    const char *target; // as `--target` names it; empty from a runner that does not say
    const char *compiler;
    tw_kernel_info *kernels; // to be freed, whether reading succeeded or not
    size_t kernel_count;
} tw_hello;

void tw_put_hello(tw_bytes *out, const tw_kernel *const kernels[], size_t count,
                  const tw_vector_survey *survey, uint64_t memory);
bool tw_read_hello(tw_span records, tw_hello *hello);
