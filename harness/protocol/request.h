// A case for some of a runner's kernels. The runner answers with one result for each, in order.
#pragma once

#include "placement.h"
#include "wire.h"

#include <twincheck/problem.h>

// Never renumber.
typedef enum tw_action {
    TW_ACTION_CHECK = 0,    // run with every check, and return the outputs
    TW_ACTION_VALIDATE = 1, // do nothing; only a driver of 0.1.0 sends it, and without data
    TW_ACTION_PROBE = 2,    // run nothing, and return a tw_probe
    TW_ACTION_TRACE = 3,    // make the calls of tw_traced_call through the marker
    TW_ACTION_TIME = 4,     // time run
    // Like a check, but with nothing read-only and with the slack after working memory too, so that
    // a kernel that writes there still gets as far as its outputs.
    TW_ACTION_CHECK_LENIENTLY = 5,
    TW_ACTION_COUNT,
} tw_action;

// The calls that TW_ACTION_TRACE marks, in order. Each was made once before, unmarked.
typedef enum tw_traced_call {
    TW_TRACED_CONFIGURE,
    TW_TRACED_PREPARE,
    TW_TRACED_RUN,
    TW_TRACED_CALLS,
} tw_traced_call;

typedef struct tw_request {
    const uint32_t *kernels; // indices into the hello's list
    size_t kernel_count;
    tw_action action;
    double timeout; // CPU seconds for each kernel
    uint64_t seed;  // orders the pieces of a split window
    tw_problem problem;
    const void *inputs[TW_INPUT_LIMIT]; // dense, whatever the strides
    tw_placement placement;
    bool overrides_slack;
    size_t slack;
} tw_request;

// The bytes of a tensor's data on the wire.
static inline size_t tw_dense_size(const tw_tensor *tensor) {
    return tw_tensor_count(tensor) * tw_type_size(tensor->type);
}

void tw_put_request(tw_bytes *out, const tw_request *request);

// `ops` ends with a null. The request points into the frame. TW_DECLINED if it holds an op, key or
// value that is unknown here: the kernels are then still set. TW_INVALID if the frame is damaged.
tw_status tw_read_request(tw_span records, const tw_op *const ops[], tw_request *request);
