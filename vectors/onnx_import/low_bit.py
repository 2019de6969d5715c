"""Converters from ONNX Runtime's low-bit products to block_matmul."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import TensorProto

from .case import Case, type_name
from .layer import Layer
from .tensor import FLOATS, Array, Declined, Malformed, Shape, Tensor, shape_text
from .weighted import bias_per_channel

BIAS_INPUT = 2
# MatMulNBits' accuracy_level names the least precise type in which it may take the activations.
IN_FLOAT16, IN_BFLOAT16, IN_INT8 = 2, 3, 4


def derived(element: int, shape: Shape, compute: Callable[..., Any], *sources: Tensor) -> Tensor:
    """A tensor whose values are known if those of its sources are."""
    if any(source.values is None for source in sources):
        return Tensor(element, shape)
    values = compute(*(source.values for source in sources))
    return Tensor(element, shape, np.ascontiguousarray(np.broadcast_to(values, shape)))


def unpacked(packed: Array, bits: int, shape: Shape) -> Array:
    """Each row's integers lie end to end, from the low bits of each byte up."""
    rows = packed.reshape(shape[0], -1, 1) >> np.arange(0, 8, bits, dtype=np.uint8)
    return np.asarray(rows.reshape(shape[0], -1)[:, :shape[1]] & (2**bits - 1), np.uint8)


def centred(integers: Tensor, bits: int) -> Tensor:
    """Unsigned integers less the middle of their range."""
    return derived(TensorProto.INT8, integers.shape,
                   lambda values: (values.astype(np.int16) - 2**(bits - 1)).astype(np.int8),
                   integers)


def block_case(layer: Layer, keys: dict[str, str], integers: Tensor, bits: int, scales: Tensor,
               zero_points: Tensor | None, bias: Tensor | None) -> Case:
    """A weight is scale * (integer - zero point). The leading axes of input 0 count as rows."""
    source = layer.input()
    channels, depth = integers.shape
    if source.element not in FLOATS or source.shape[-1:] != (depth,):
        raise Malformed("its first input is not floats of the weights' depth")
    known = None if zero_points is None else zero_points.values
    is_unsigned = integers.element == TensorProto.UINT8
    if known is not None and is_unsigned and np.all(known == 2**(bits - 1)):
        integers, zero_points, is_unsigned = centred(integers, bits), None, False
    elif known is not None and not np.any(known):
        zero_points = None
    rows = math.prod(source.shape[:-1])
    inputs = [source.reshaped((rows, depth)), integers]
    if bias is not None:
        inputs.append(bias_per_channel(bias, channels))
    inputs.append(derived(TensorProto.FLOAT, scales.shape, np.float32, scales))
    keys = {"shape1": shape_text(integers.shape), "weights": f"{'su'[is_unsigned]}{bits}"} | keys
    if zero_points is not None:
        keys["offsets"] = "yes"
        inputs.append(derived(TensorProto.FLOAT, scales.shape,
                              lambda scale, zero: -np.float32(scale) * np.float32(zero),
                              scales, zero_points))
    elif scales.element != TensorProto.FLOAT:
        keys["scales"] = type_name(scales)
    keys["bias"] = "no" if bias is None else "yes"
    return Case("block_matmul", keys, inputs, layer.result((*source.shape[:-1], channels)),
                [lambda values: values.reshape(rows, channels)], terms=depth, shaped_inputs=1,
                absent_inputs=[BIAS_INPUT] if bias is None else [])


def block_zero_points(given: Tensor | None, bits: int, shape: Shape) -> Tensor:
    if given is None:
        return Tensor(TensorProto.UINT8, (), np.array(2**(bits - 1)))
    if given.element != TensorProto.UINT8:
        return given.reshaped(shape)
    if math.prod(given.shape) != shape[0] * math.ceil(shape[1] * bits / 8):
        raise Malformed("its zero points do not fit its blocks")
    return derived(TensorProto.UINT8, shape, lambda packed: unpacked(packed, bits, shape), given)


def matmul_n_bits(layer: Layer) -> Case:
    attributes = layer.attributes
    shape, block = (attributes["N"], attributes["K"]), attributes["block_size"]
    bits, level = attributes.get("bits", 4), attributes.get("accuracy_level", 0)
    if layer.optional(4) is not None:
        raise Declined("block_matmul has no g_idx: its blocks are consecutive")
    if bits not in (2, 4, 8):
        raise Declined(f"weights of {bits} bits are not imported")
    if level == IN_BFLOAT16:
        raise Declined("no contract rounds the activations to bfloat16, as accuracy_level 3 may")
    if attributes.get("weight_prepacked", 0):
        raise Declined("its weights are packed for one device")
    packed, scales = layer.input(1), layer.input(2)
    blocks = (shape[0], math.ceil(shape[1] / block))
    if (min(block, *shape) < 1 or packed.element != TensorProto.UINT8
            or math.prod(packed.shape) * 8 != math.prod(blocks) * block * bits
            or math.prod(scales.shape) != math.prod(blocks)):
        raise Malformed("its weights and scales do not fit N, K and block_size")
    keys = {"block": str(block)}
    if level == IN_INT8:
        keys |= {"dynamic": "symmetric", "dynamic_block": str(block)}
    integers = derived(TensorProto.UINT8, shape, lambda bytes_: unpacked(bytes_, bits, shape),
                       packed)
    case = block_case(layer, keys, integers, bits, scales.reshaped(blocks),
                      block_zero_points(layer.optional(3), bits, blocks), layer.optional(5))
    if level == IN_FLOAT16:
        case.stored_contract = {"math": "f16"}
    return case


def per_channel(tensor: Tensor, channels: int) -> Tensor:
    if math.prod(tensor.shape) not in (1, channels):
        raise Malformed("its scales or zero points are not one, or one per column")
    return derived(tensor.element, (channels, 1), lambda values: values.reshape(-1, 1), tensor)


def dynamic_quantize_matmul(layer: Layer) -> Case:
    weights, zero_points = layer.input(1), layer.optional(3)
    if len(weights.shape) != 2:
        raise Declined(f"block_matmul takes weights of rank 2, not {len(weights.shape)}")
    if weights.element not in (TensorProto.INT8, TensorProto.UINT8):
        raise Malformed("its weights are not 8-bit integers")
    channels = weights.shape[1]
    return block_case(layer, {"dynamic": "asymmetric", "dynamic_block": "tensor"},
                      weights.transposed((1, 0)), 8, per_channel(layer.input(2), channels),
                      zero_points and per_channel(zero_points, channels), layer.optional(4))
