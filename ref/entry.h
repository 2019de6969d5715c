// What the reference needs from each op, and what it hands to one.
#pragma once

#include <twincheck/ref.h>

// The arithmetic that a contract promises.
typedef struct tw_ref_precision {
    double unit;      // the relative error of one rounding
    double underflow; // the absolute error of one rounding among the subnormals
    double least_normal, largest;
    // Below these, an intermediate result and a stored input may become zero. 0 without `flush`.
    double flushed, flushed_input;
    bool narrows; // it is half precision, and the inputs are not
} tw_ref_precision;

// One call of tw_ref_run.
typedef struct tw_ref_job {
    const tw_problem *problem;
    const tw_contract *contract;
    tw_ref_precision precision;
    const void *const *stored;           // the inputs as given
    const double *inputs[TW_MAX_INPUTS]; // as real numbers, a quantized op's bias too; or null
    const tw_ref_output *outputs;
    size_t count; // of the elements of output 0; never 0
} tw_ref_job;

// Only op and compute are required. The defaults describe an op that maps element to element.
typedef struct tw_ref_entry {
    const tw_op *op;
    // outputs[0] starts as the problem's subject, and the other outputs start empty.
    void (*shapes)(const tw_problem *problem, tw_tensor outputs[TW_MAX_OUTPUTS]);
    double (*work)(const tw_problem *problem);
    // Calls tw_ref_set for each element of each output; the results are encoded afterwards. An op
    // that moves bits gets no decoded input, and writes `stored` itself.
    void (*compute)(const tw_ref_job *job);
    // `input` exists. `region` starts as the one element at `position`.
    bool (*sources)(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region);
} tw_ref_entry;

extern const tw_ref_entry tw_ref_pool2d;
extern const tw_ref_entry tw_ref_activation;
extern const tw_ref_entry tw_ref_floor;
extern const tw_ref_entry tw_ref_copy;
extern const tw_ref_entry tw_ref_pad;
extern const tw_ref_entry tw_ref_fill;
extern const tw_ref_entry tw_ref_permute;
extern const tw_ref_entry tw_ref_reshape;
extern const tw_ref_entry tw_ref_convert;
extern const tw_ref_entry tw_ref_add;
extern const tw_ref_entry tw_ref_mul;
extern const tw_ref_entry tw_ref_softmax;
extern const tw_ref_entry tw_ref_fully_connected;
extern const tw_ref_entry tw_ref_conv2d;
