// The one list of built-in ops: the description, reference and generator of each. Every library
// takes the column that it holds.
#pragma once

#define TW_BUILT_IN_OPS(OP)                                                                        \
    OP(tw_op_pool2d, tw_ref_pool2d, tw_pool2d_generator)                                           \
    OP(tw_op_activation, tw_ref_activation, tw_activation_generator)                               \
    OP(tw_op_floor, tw_ref_floor, tw_floor_generator)                                              \
    OP(tw_op_copy, tw_ref_copy, tw_copy_generator)                                                 \
    OP(tw_op_pad, tw_ref_pad, tw_pad_generator)                                                    \
    OP(tw_op_fill, tw_ref_fill, tw_fill_generator)                                                 \
    OP(tw_op_permute, tw_ref_permute, tw_permute_generator)                                        \
    OP(tw_op_reshape, tw_ref_reshape, tw_reshape_generator)                                        \
    OP(tw_op_convert, tw_ref_convert, tw_convert_generator)                                        \
    OP(tw_op_add, tw_ref_add, tw_add_generator)                                                    \
    OP(tw_op_mul, tw_ref_mul, tw_mul_generator)                                                    \
    OP(tw_op_softmax, tw_ref_softmax, tw_softmax_generator)                                        \
    OP(tw_op_fully_connected, tw_ref_fully_connected, tw_fully_connected_generator)                \
    OP(tw_op_conv2d, tw_ref_conv2d, tw_conv2d_generator)                                           \
    OP(tw_op_block_matmul, tw_ref_block_matmul, tw_block_matmul_generator)                         \
    OP(tw_op_norm, tw_ref_norm, tw_norm_generator)                                                 \
    OP(tw_op_rope, tw_ref_rope, tw_rope_generator)                                                 \
    OP(tw_op_reduce, tw_ref_reduce, tw_reduce_generator)                                           \
    OP(tw_op_matmul, tw_ref_matmul, tw_matmul_generator)                                           \
    OP(tw_op_attention, tw_ref_attention, tw_attention_generator)
