"""Small ONNX tests of MatMul and Attention."""

import numpy as np
from onnx.helper import make_node as node

from onnx_samples import Sample, f32, one, reals


def attend(query, key, value, bias=0):
    """At rank 4, with the usual scale. A query that sees no key gives 0."""
    key, value = (np.repeat(x, query.shape[1] // x.shape[1], 1) for x in (key, value))
    powers = np.exp(np.float64(query) @ key.swapaxes(2, 3) / np.sqrt(query.shape[3]) + bias)
    return np.float32(powers / np.maximum(powers.sum(3, keepdims=True), 1e-300) @ value)


def hiding(visible):
    return np.where(visible, 0, -np.inf)


def folded(x):
    return x.swapaxes(1, 2).reshape(x.shape[0], x.shape[2], -1)


def attention(expected, x, y, constants, **attributes):
    """`constants` are the inputs after the query, with None for one that is left out."""
    names = ["" if value is None else f"c{index}" for index, value in enumerate(constants)]
    return Sample(expected, [node("Attention", ["x", *names], ["y"], **attributes)], x, [y],
                  {name: value for name, value in zip(names, constants) if name}, 25)


query, key, value = reals(2, 4, 3, 2), reals(2, 2, 5, 2), reals(2, 2, 5, 3)
bias, square, stack = reals(3, 4), reals(3, 3), reals(2, 3, 4)
small = np.uint8(abs(stack))
place, position = np.arange(3)[:, None], np.arange(5)
lengths = np.int64([2, 5])
ends = lengths.reshape(2, 1, 1, 1)
RANK_4 = "attention type=f32 shape=2x4x3x2 shape1=2x2x5x2 shape2=2x2x5x3"

SUPPORTED = {
    "matmul_of_activations": Sample("matmul type=f32 shape=3x3 shape1=3x3",
                                    [node("MatMul", "xx", "y")], square, [square @ square]),
    "matmul_of_a_vector": one("matmul type=f32 shape=3 shape1=2x3x4", "MatMul", square[0],
                              square[0] @ stack, stack),
    "matmul_of_bytes": one(
        "matmul type=qu8 shape=2x3x4 in_q=0.5,3 shape1=2x4x3 in1_q=0.25,9 out_q=0.125,128",
        "QLinearMatMul", small + 3, small @ small.swapaxes(1, 2) + 128, f32(0.5), np.uint8(3),
        small.swapaxes(1, 2) + 9, f32(0.25), np.uint8(9), f32(0.125), np.uint8(128)),
    "attention_short_mask": attention(
        f"{RANK_4} bias=yes shape3=3x5", query, attend(query, key[:, :, :4], value[:, :, :4], bias),
        [key, value, bias]),
    "attention_past": attention(
        "attention type=f32 shape=2x3x8 shape1=2x5x4 shape2=2x5x6 heads=4 causal=bottom_right",
        folded(query), folded(attend(query, key, value, hiding(position <= place + 2))),
        [folded(key[:, :, 2:]), folded(value[:, :, 2:]), None, key[:, :, :2], value[:, :, :2]],
        is_causal=1, q_num_heads=4, kv_num_heads=2),
    "attention_padded_cache": attention(
        f"{RANK_4} mask=yes shape4=2x1x3x5", query,
        attend(query, key, value, hiding(position <= place + ends - 3)),
        [key, value, None, None, None, lengths], is_causal=1),
    "attention_window": attention(
        f"{RANK_4} mask=yes shape4=3x5", query,
        attend(query, key, value, hiding((abs(position - place) <= 1) & (position != 1))),
        [key, value, position != 1], left_window_size=1, right_window_size=1),
}

DECLINED = {
    "attention_integer_mask": attention("mask is int32", query, query,
                                        [key, value, np.zeros(5, np.int32)]),
    "attention_other_depth": attention("do not fit", query, query, [value, value]),
    "matmul_of_integers": one("plain int32", "MatMul", np.int32(stack), stack, np.int32([1] * 4)),
}
