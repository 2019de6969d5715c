// The built-in ops.
#pragma once

#include <twincheck/ops/activation.h>
#include <twincheck/ops/attention.h>
#include <twincheck/ops/binary.h>
#include <twincheck/ops/block_matmul.h>
#include <twincheck/ops/conv2d.h>
#include <twincheck/ops/convert.h>
#include <twincheck/ops/floor.h>
#include <twincheck/ops/fully_connected.h>
#include <twincheck/ops/matmul.h>
#include <twincheck/ops/movement.h>
#include <twincheck/ops/norm.h>
#include <twincheck/ops/pool2d.h>
#include <twincheck/ops/reduce.h>
#include <twincheck/ops/rope.h>
#include <twincheck/ops/softmax.h>

TW_BEGIN_C

// Room for any op's struct of parameters: see tw_params_of. Those of the first ops can also be
// reached by name.
typedef union tw_params {
    tw_pool2d_params pool2d;
    tw_activation_params activation;
    tw_pad_params pad;
    tw_fill_params fill;
    tw_permute_params permute;
    tw_reshape_params reshape;
    tw_convert_params convert;
    tw_binary_params binary; // add and mul
    tw_softmax_params softmax;
    tw_fully_connected_params fully_connected;
    tw_conv2d_params conv2d;
    unsigned char room[TW_PARAMS_LIMIT];
} tw_params;

extern const tw_op *const tw_ops[]; // ended by a null
extern const size_t tw_op_count;

// Null if no op has that name.
const tw_op *tw_op_find(const char *name);

TW_END_C
